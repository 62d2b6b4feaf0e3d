// DeviceAccess for SwitchInfo and the tables.
#include "sm/smp/device_access.hpp"

#include "sm/discover/link_doubts.hpp"

namespace weft::sm {
namespace {

using wire::SwitchInfo;

PortId management_port_of(Guid switch_guid) {
    return {switch_guid, PortNumber{0}};
}

// Writing a 1 clears PortStateChange, so echoing a Get could erase a change that nobody has looked at.
SwitchInfo as_unchanged(SwitchInfo read) {
    read.port_state_change = false;
    return read;
}

// Some Mellanox switches boot with 0xffff, which OpenSM reads as 0 too.
SwitchInfo with_valid_top(Device& device, SwitchInfo shown) {
    if (shown.linear_fdb_top <= last_unicast_lid) return shown;
    device.workarounds.note(Workaround::invalid_lft_top, {},
                            fmt::format("it showed {:#x}", shown.linear_fdb_top.value()));
    shown.linear_fdb_top = {};
    return shown;
}

}  // namespace

// The answer to a Set may be an error, or show the old value, though the Set was carried out.
template <class Attribute>
Task<Result<Attribute>> DeviceAccess::set_and_confirm(PortId id, std::uint32_t modifier, Attribute value) {
    const Result<Attribute> answer = co_await requester_.set(id, modifier, value);
    if (answer ? *answer == value : !is_refusal(answer)) co_return answer;
    const Result<Attribute> shown = co_await requester_.get<Attribute>(id, modifier);
    if (shown != value) co_return (shown && answer) ? shown : answer;
    inventory_.note_workaround({id.node}, Workaround::set_answer,
                               answer ? "it showed another value" : answer.error().message);
    co_return shown;
}

template <class Attribute>
Task<Result<Attribute>> DeviceAccess::ask(PortId id, std::uint32_t modifier, std::optional<Attribute> value) {
    return value ? set_and_confirm(id, modifier, *value) : requester_.get<Attribute>(id, modifier);
}

template <class Block>
Task<Result<>> DeviceAccess::exchange_block(PortId id, ConfirmedBlocks<Block>& blocks, std::size_t block,
                                            std::uint32_t modifier, std::optional<Block> wanted) {
    if (block < blocks.size()) blocks[block].reset();
    const Result<Block> answer = co_await ask<Block>(id, modifier, wanted);
    if (!answer) co_return fail(answer.error());
    if (block >= blocks.size()) blocks.resize(block + 1);
    blocks[block] = *answer;
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::read_switch(Guid node) {
    const auto info = co_await requester_.get<SwitchInfo>(management_port_of(node));
    if (!info) co_return fail(info.error());
    // It could forward nothing, and what else it says cannot be believed. OpenSM leaves it out too.
    if (info->linear_fdb_cap == 0) co_return fail(ErrorCode::refused, "its SwitchInfo shows no LFT");
    if (inventory_[node].switch_info == *info) co_return Result<>{};
    Device& device = inventory_.edit(node);
    absorb_reading(device, with_valid_top(device, *info));
    co_return Result<>{};
}

// It succeeds if the field has the expected value afterwards, whatever the answer said.
template <class Field>
Task<Result<>> DeviceAccess::write_switch(Guid node, SwitchInfo wanted, Field SwitchInfo::* field,
                                          Field expected) {
    Device& device = inventory_.edit(node);
    const Result<SwitchInfo> answer = co_await requester_.set(management_port_of(node), 0, wanted);
    if (!answer && !is_refusal(answer)) co_return fail(answer.error());
    Result<SwitchInfo> shown = answer;
    if (!answer || (*answer).*field != expected)
        shown = co_await requester_.get<SwitchInfo>(management_port_of(node));
    if (!shown) co_return fail(ErrorCode::timeout, "{}", shown.error().message);

    const SwitchInfo now = with_valid_top(device, *shown);
    if (now.linear_fdb_top == wanted.linear_fdb_top) device.switch_info->linear_fdb_top = now.linear_fdb_top;
    absorb_reading(device, now);
    if (now.*field != expected)
        co_return answer ? fail(ErrorCode::refused, "Set(SwitchInfo) had no effect") : fail(answer.error());
    if (!answer) device.workarounds.note(Workaround::set_answer, {}, answer.error().message);
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::clear_port_state_change(Guid node) {
    constexpr unsigned most_tries = 3;  // a link may just have changed again
    Device& device = inventory_.edit(node);
    const bool is_known_to_stick = device.workarounds.has(Workaround::port_state_change);
    for (unsigned tries = 1;; ++tries) {
        SwitchInfo wanted = *device.switch_info;
        wanted.port_state_change = true;
        const Result<> cleared = co_await write_switch(node, wanted, &SwitchInfo::port_state_change, false);
        if (cleared) device.workarounds.forget(Workaround::port_state_change);
        if (!is_refusal(cleared)) co_return cleared;
        if (tries < most_tries && !is_known_to_stick) continue;
        device.workarounds.note(Workaround::port_state_change, {}, cleared.error().message);
        co_return Result<>{};
    }
}

// The same Set carries LifeTimeValue, unless the switch refuses that.
Task<Result<>> DeviceAccess::write_linear_fdb_top(Guid node, Lid top) {
    Device& device = inventory_.edit(node);
    // After this Set nothing shows any more that the switch is fresh from a reboot.
    if (!device.has_routes()) {
        device.mft = {
            .blocks = std::move(device.mft.blocks), .rest_is_empty = true, .in_use = device.mft.in_use};
    }
    SwitchInfo plain = as_unchanged(*device.switch_info);
    plain.linear_fdb_top = top;
    SwitchInfo wanted = plain;
    if (!device.workarounds.has(Workaround::packet_life)) wanted.packet_life = switch_life_time_value;
    const Result<> written = co_await write_switch(node, wanted, &SwitchInfo::linear_fdb_top, top);
    if (!is_refusal(written) || wanted == plain) co_return written;
    const Result<> written_alone = co_await write_switch(node, plain, &SwitchInfo::linear_fdb_top, top);
    if (written_alone) device.workarounds.note(Workaround::packet_life, {}, written.error().message);
    co_return written_alone;
}

// Some switches advertise MulticastFDBTop and refuse it (OpenSM's 8a9021d1), so it has a Set of its own.
Task<Result<>> DeviceAccess::write_multicast_fdb_top(Guid node, std::size_t blocks) {
    Device& device = inventory_.edit(node);
    SwitchInfo wanted = as_unchanged(*device.switch_info);
    wanted.multicast_fdb_top = device.multicast_fdb_top_for(blocks);
    const Result<> written =
        co_await write_switch(node, wanted, &SwitchInfo::multicast_fdb_top, wanted.multicast_fdb_top);
    if (!is_refusal(written)) co_return written;
    // A top that is in use goes on limiting the table.
    if (device.uses_multicast_fdb_top())
        co_return device.switch_info->multicast_fdb_top < wanted.multicast_fdb_top ? written : Result<>{};
    device.workarounds.note(Workaround::mft_top, {}, written.error().message);
    co_return Result<>{};
}

std::uint32_t DeviceAccess::key_modifier(PortId id, std::size_t block) const {
    return wire::PKeyBlock::modifier(inventory_[id.node].is_switch() ? id.number : PortNumber{0}, block);
}

Task<Result<>> DeviceAccess::read_unknown_pkeys(PortId id) {
    Device& device = inventory_.edit(id.node);
    ConfirmedBlocks<wire::PKeyBlock>& blocks = device[id.number].keys;
    blocks.resize(device.pkey_block_count(id.number));
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        if (blocks[block]) continue;
        const Result<> read = co_await exchange_block(id, blocks, block, key_modifier(id, block));
        if (is_refusal(read)) {
            device.workarounds.note(Workaround::pkey_read, id.number, read.error().message);
            device[id.number].keys_refused_in = inventory_.sweep_number();
        }
        if (!read) co_return read;
        if (block + 1 == blocks.size()) device.workarounds.forget(Workaround::pkey_read, id.number);
    }
    co_return Result<>{};
}

// SubnSet(P_KeyTable), for one block of 32 P_Keys.
Task<Result<>> DeviceAccess::write_pkey_block(PortId id, std::size_t block, wire::PKeyBlock wanted) {
    return exchange_block<wire::PKeyBlock>(id, inventory_.edit(id).keys, block, key_modifier(id, block),
                                           wanted);
}

Task<Result<wire::Sl2VlTable>> DeviceAccess::exchange_sl2vl(PortId id, std::uint32_t modifier,
                                                            std::optional<wire::Sl2VlTable> value) {
    if ((modifier & (wire::Sl2VlTable::all_inputs | wire::Sl2VlTable::all_outputs)) == 0)
        return ask(id, modifier, value);
    // No Get takes wildcards, so the answer alone confirms this one.
    return requester_.set(id, requester_.target_to_set(id, wire::Sl2VlTable::id), modifier, *value,
                          mad::Patience::slow);
}

Task<Result<wire::VlArbBlock>> DeviceAccess::exchange_vlarb(PortId id, wire::VlArbBlock::Part part,
                                                            std::optional<wire::VlArbBlock> value) {
    const PortNumber port = inventory_[id.node].is_switch() ? id.number : PortNumber{0};
    return ask(id, wire::VlArbBlock::modifier(port, part), value);
}

Task<Result<>> DeviceAccess::exchange_lft_block(Guid node, std::size_t block,
                                                std::optional<wire::LftBlock> value) {
    ConfirmedLft& lft = inventory_.lft_of(node);
    lft.doubt(block);
    const auto answer = co_await ask(management_port_of(node), static_cast<std::uint32_t>(block), value);
    if (!answer) co_return fail(answer.error());
    lft.confirm(block, *answer);
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::exchange_mft_block(Guid node, std::size_t index,
                                                std::optional<wire::MftBlock> value) {
    const Device& device = inventory_[node];
    ConfirmedMft& mft = inventory_.mft_of(node);
    const std::size_t positions = device.multicast_positions();
    mft.make_room_for(index);
    return exchange_block(management_port_of(node), mft.blocks, index,
                          wire::MftBlock::modifier(index / positions, index % positions), value);
}

Task<Result<>> DeviceAccess::exchange_guid_block(PortId id, std::size_t block,
                                                 std::optional<wire::GuidBlock> value) {
    return exchange_block(id, inventory_.edit(id).guids.edit().blocks, block,
                          static_cast<std::uint32_t>(block), value);
}

}  // namespace weft::sm
