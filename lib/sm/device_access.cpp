#include "sm/device_access.hpp"

#include "sm/link_doubts.hpp"

namespace weft::sm {
namespace {

PortId management_port_of(Guid switch_guid) {
    return {switch_guid, PortNumber{0}};
}

Failure fail_as_unreachable() {
    return fail(ErrorCode::unavailable, "no way to it is left");
}

Failure fail_as_locked() {
    return fail(ErrorCode::permission_denied, "its M_Key is not known");
}

}  // namespace

std::optional<mad::Target> DeviceAccess::target_to_set(PortId id, wire::AttributeId attribute) const {
    std::optional<mad::Target> target = inventory_.target_of(id);
    if (!target || permit_ == nullptr) return std::nullopt;
    // No other switch takes a Set with this one's M_Key, and a trunk gives no host anything.
    const bool is_keyed_trunk = target->m_key != 0 && inventory_[id.node].is_switch() &&
                                inventory_[id].far.peer && inventory_[id].far.is_switch &&
                                inventory_[id].state() < wire::PortState::active;
    const bool bears_on_access =
        attribute == wire::PKeyBlock::id || (attribute == wire::PortInfo::id && !is_keyed_trunk);
    target->condition = bears_on_access ? permit_->for_set_through(target->gate) : permit_->for_any_set();
    return target;
}

template <class Attribute>
Task<Result<Attribute>> DeviceAccess::ask(PortId id, std::uint32_t modifier, std::optional<Attribute> value) {
    std::optional<mad::Target> target = value ? target_to_set(id, Attribute::id) : inventory_.target_of(id);
    if (!target) co_return fail_as_unreachable();
    if (value && inventory_[id.node].end_port_of(id.number).is_locked()) co_return fail_as_locked();
    if (permit_ == nullptr) target->m_key = 0;
    Task<Result<Attribute>> exchange = value ? smp_.set(*target, modifier, *value, patience_)
                                             : smp_.get<Attribute>(*target, modifier, patience_);
    Result<Attribute> answer = co_await exchange;
    if (!answer && answer.error().code == ErrorCode::timeout) inventory_.note_silence(id);
    co_return answer;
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

Task<Result<wire::NodeInfo>> DeviceAccess::identify_local_port() {
    return smp_.get<wire::NodeInfo>(mad::Target{});
}

Task<Result<wire::NodeInfo>> DeviceAccess::identify_far_end(PortId id, mad::Patience patience) {
    const std::optional<mad::Target> relay = inventory_.target_of(id);
    if (!relay) co_return fail_as_unreachable();
    const std::optional<wire::DirectedRoute> route = relay->route.then(id.number);
    if (!route) co_return fail(ErrorCode::limit_exceeded, "more than {} hops away", wire::most_hops);
    const mad::Target target{*route, id.node};
    co_return co_await smp_.get<wire::NodeInfo>(target, 0, patience);
}

Task<Result<>> DeviceAccess::confirm_way_to(Guid relay) {
    if (relay == inventory_.local_port()->node) co_return Result<>{};
    const auto answer = co_await ask<wire::NodeInfo>(management_port_of(relay), 0);
    if (!answer) co_return fail(answer.error());
    if (answer->node_guid == relay) co_return Result<>{};
    inventory_.note_silence(management_port_of(relay));
    inventory_.distrust();
    co_return fail(ErrorCode::unavailable, "a cable on the way to it has been moved");
}

Task<Result<>> DeviceAccess::read_description(PortId id) {
    const auto description = co_await ask<wire::NodeDescription>(id, 0);
    if (!description) co_return fail(description.error());
    inventory_[id.node].describe(*description);
    co_return Result<>{};
}

// A name can grant keys for good, so it must not be that of a host which has just taken this one's cable.
Task<Result<>> DeviceAccess::read_host_port(PortId id) {
    const auto description = co_await ask<wire::NodeDescription>(id, 0);
    if (!description) co_return fail(description.error());
    const Result<> read = co_await read_port(id);
    if (!read) co_return read;
    if (!inventory_[id].is_active() && *description != inventory_[id.node].raw_description) {
        const auto identity = co_await ask<wire::NodeInfo>(id, 0);
        if (!identity) co_return fail(identity.error());
        if (identity->node_guid != id.node) {
            if (const auto relay = inventory_[id].far.peer)
                doubt_link(inventory_, *relay, Probe::from_this_end);
            co_return fail(ErrorCode::unavailable, "another node has taken its cable");
        }
    }
    inventory_[id.node].describe(*description);
    co_return Result<>{};
}

std::uint32_t DeviceAccess::port_modifier(PortId id) const {
    const bool capable =
        inventory_[id.node].capabilities_of(id.number).has(wire::Capability::extended_speeds);
    return id.number.value() | (capable ? wire::PortInfo::knows_extended_speeds : 0);
}

Task<Result<>> DeviceAccess::read_port(PortId id) {
    const std::uint32_t modifier = port_modifier(id);
    Result<wire::PortInfo> info = co_await ask<wire::PortInfo>(id, modifier);
    // Only now is it known that a host has extended speeds, and some show them only when asked to.
    if (info && id.number != PortNumber{0} && modifier == id.number.value() &&
        !inventory_[id.node].is_switch() && info->capabilities.has(wire::Capability::extended_speeds) &&
        info->extended_speed_active == 0) {
        info = co_await ask<wire::PortInfo>(id, modifier | wire::PortInfo::knows_extended_speeds);
    }
    if (!info) co_return fail(info.error());

    const bool was_active = inventory_[id].is_active();
    absorb_reading(inventory_, id, *info);
    if (inventory_[id].is_up() && !(was_active && inventory_[id].is_active()))
        co_await tell_fdr10_from_qdr(id);
    co_return Result<>{};
}

Task<> DeviceAccess::tell_fdr10_from_qdr(PortId id) {
    const Device& device = inventory_[id.node];
    const std::optional<mad::Target> target = inventory_.target_of(id);
    inventory_[id].runs_fdr10 = false;
    if (!target || id.number == PortNumber{0} || device.info.vendor_id != wire::MellanoxPortInfo::vendor ||
        active_rate(*device[id.number].info, device.capabilities_of(id.number)).speed != wire::Speed::qdr) {
        co_return;
    }
    // Devices older than FDR10 refuse the attribute, and are QDR.
    const auto vendor_info = co_await smp_.get<wire::MellanoxPortInfo>(*target, id.number.value());
    inventory_[id].runs_fdr10 = vendor_info && vendor_info->fdr10_active;
}

Task<Result<>> DeviceAccess::write_port(PortId id, wire::PortInfo wanted) {
    const bool changes_m_key = inventory_[id].info && wanted.m_key != inventory_[id].info->m_key;
    Task<Result<wire::PortInfo>> exchange =
        changes_m_key ? change_m_key(id, wanted) : ask<wire::PortInfo>(id, port_modifier(id), wanted);
    Result<wire::PortInfo> answer = co_await exchange;
    PortRecord& port = inventory_[id];
    if (!answer) {
        // Even a Set that was refused may have applied its other fields.
        port.acknowledged.reset();
        port.read_in = {};
        co_return fail(answer.error());
    }
    // An agent may hide even the key that it has just been given.
    if (answer->m_key == 0 && answer->m_key_protection == hidden_m_key) answer->m_key = wanted.m_key;
    port.info = *answer;
    port.read_in = inventory_.pass();
    if (wanted.client_reregister) port.must_reregister = false;
    port.acknowledged = {PortSettings::of(wanted), PortSettings::of(*answer)};
    co_return Result<>{};
}

// A port without a key takes any, so a Set that gives one or removes it can be repeated. One that replaces a
// key cannot: if only its answer was lost, the repeat is a violation.
Task<Result<wire::PortInfo>> DeviceAccess::change_m_key(PortId id, wire::PortInfo wanted) {
    inventory_.note_m_key();
    std::optional<mad::Target> target = target_to_set(id, wire::PortInfo::id);
    if (!target) co_return fail_as_unreachable();
    if (inventory_[id].is_locked()) co_return fail_as_locked();
    const mad::Patience patience =
        target->m_key != 0 && wanted.m_key != 0 ? mad::Patience::lenient : patience_;
    if (target->m_key == 0) target->m_key = wanted.m_key;
    if (!inventory_.relays(id)) inventory_[*inventory_[id].far.peer].m_key_in_doubt = wanted.m_key;
    const Result<wire::PortInfo> answer = co_await smp_.set(*target, port_modifier(id), wanted, patience);
    if (answer || !inventory_[id].info) co_return answer;
    // It may hold either key now, so it counts as locked until it shows which.
    MKey{.level = hidden_m_key}.put_in(*inventory_[id].info);
    inventory_.note_silence(id);
    co_return answer;
}

Task<Result<>> DeviceAccess::try_m_key(PortId id, std::uint64_t m_key) {
    std::optional<mad::Target> target = inventory_.target_of(id);
    if (!target) co_return fail_as_unreachable();
    target->m_key = m_key;
    const Result<wire::PortInfo> shown = co_await smp_.get<wire::PortInfo>(*target, port_modifier(id));
    if (!shown) {
        inventory_.note_silence(id);
        co_return fail(shown.error());
    }
    MKey{shown->m_key, shown->m_key_protection, shown->m_key_lease_seconds}.put_in(*inventory_[id].info);
    co_return Result<>{};
}

Task<> DeviceAccess::start_m_key_lease(PortId id) {
    const std::optional<mad::Target> target = target_to_set(id, wire::PortInfo::id);
    if (!target) co_return;
    wire::PortInfo wanted = as_unchanged(*inventory_[id].info);
    MKey{}.put_in(wanted);
    const Result<wire::PortInfo> answer =
        co_await smp_.set(*target, port_modifier(id), wanted, mad::Patience::brief);
    // Any answer shows that it had a level but no key.
    if (answer || answer.error().code == ErrorCode::refused) MKey{}.put_in(*inventory_[id].info);
}

Task<> DeviceAccess::write_port_blindly(PortId id, wire::PortInfo wanted) {
    const std::optional<mad::Target> target = target_to_set(id, wire::PortInfo::id);
    if (target) co_await smp_.set(*target, port_modifier(id), wanted, mad::Patience::brief);
}

Task<Result<>> DeviceAccess::read_switch(Guid node) {
    const auto info = co_await ask<wire::SwitchInfo>(management_port_of(node), 0);
    if (!info) co_return fail(info.error());
    absorb_reading(inventory_[node], *info);
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::clear_change_flag(Guid node) {
    return write_switch(node, *inventory_[node].switch_info, true);
}

Task<Result<>> DeviceAccess::write_forwarding_top(Guid node, Lid top) {
    Device& device = inventory_[node];
    wire::SwitchInfo wanted = *device.switch_info;
    wanted.linear_top = top;
    // After this Set nothing shows any more that the switch is fresh from a reboot, unless it has a top.
    if (!device.has_routes()) {
        device.multicast = {.blocks = std::move(device.multicast.blocks),
                            .rest_is_empty = true,
                            .in_use = device.multicast.in_use};
        if (device.has_multicast_top()) wanted.multicast_top = device.multicast_top_for(0);
    }
    return write_switch(node, wanted, false);
}

Task<Result<>> DeviceAccess::write_multicast_top(Guid node, std::size_t blocks) {
    const Device& device = inventory_[node];
    wire::SwitchInfo wanted = *device.switch_info;
    wanted.multicast_top = device.multicast_top_for(blocks);
    const Result<> written = co_await write_switch(node, wanted, false);
    if (written && device.uses_multicast_top() && device.switch_info->multicast_top < wanted.multicast_top)
        co_return fail(ErrorCode::refused, "it did not keep the top of its multicast table");
    co_return written;
}

Task<Result<>> DeviceAccess::write_switch(Guid node, wire::SwitchInfo wanted, bool clear_change_flag) {
    wanted.packet_life = switch_packet_life;
    // Writing a 1 clears the flag, so echoing a Get could erase a change that nobody has looked at.
    wanted.port_state_changed = clear_change_flag;
    const auto answer = co_await ask<wire::SwitchInfo>(management_port_of(node), 0, wanted);
    // Even a Set that was refused may have been applied.
    if (!answer && answer.error().code != ErrorCode::timeout) std::ignore = co_await read_switch(node);
    if (!answer) co_return fail(answer.error());
    inventory_[node].switch_info = *answer;
    co_return Result<>{};
}

std::uint32_t DeviceAccess::key_modifier(PortId id, std::size_t block) const {
    return wire::PKeyBlock::modifier(inventory_[id.node].is_switch() ? id.number : PortNumber{0}, block);
}

Task<Result<>> DeviceAccess::read_unknown_keys(PortId id) {
    ConfirmedBlocks<wire::PKeyBlock>& blocks = inventory_[id].keys;
    blocks.resize(inventory_[id.node].pkey_block_count(id.number));
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        if (blocks[block]) continue;
        const Result<> read = co_await exchange_block(id, blocks, block, key_modifier(id, block));
        if (!read) co_return read;
    }
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::write_key_block(PortId id, std::size_t block, wire::PKeyBlock wanted) {
    return exchange_block<wire::PKeyBlock>(id, inventory_[id].keys, block, key_modifier(id, block), wanted);
}

Task<Result<wire::LaneMap>> DeviceAccess::exchange_lane_map(PortId id, std::uint32_t modifier,
                                                            std::optional<wire::LaneMap> value) {
    return ask(id, modifier, value);
}

Task<Result<wire::ArbitrationBlock>> DeviceAccess::exchange_arbitration(
    PortId id, wire::ArbitrationBlock::Part part, std::optional<wire::ArbitrationBlock> value) {
    const PortNumber port = inventory_[id.node].is_switch() ? id.number : PortNumber{0};
    return ask(id, wire::ArbitrationBlock::modifier(port, part), value);
}

Task<Result<>> DeviceAccess::exchange_forwarding_block(Guid node, std::size_t block,
                                                       std::optional<wire::ForwardingBlock> value) {
    HeldRoutes& routes = inventory_[node].routes;
    routes.doubt(block);
    const auto answer = co_await ask(management_port_of(node), static_cast<std::uint32_t>(block), value);
    if (!answer) co_return fail(answer.error());
    routes.confirm(block, *answer);
    co_return Result<>{};
}

Task<Result<>> DeviceAccess::exchange_multicast_block(Guid node, std::size_t index,
                                                      std::optional<wire::MulticastBlock> value) {
    Device& device = inventory_[node];
    const std::size_t positions = device.multicast_positions();
    device.multicast.make_room_for(index);
    return exchange_block(management_port_of(node), device.multicast.blocks, index,
                          wire::MulticastBlock::modifier(index / positions, index % positions), value);
}

Task<Result<>> DeviceAccess::exchange_guid_block(PortId id, std::size_t block,
                                                 std::optional<wire::GuidBlock> value) {
    return exchange_block(id, inventory_[id].guids, block, static_cast<std::uint32_t>(block), value);
}

}  // namespace weft::sm
