#include "sm/discover/device.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace weft::sm {
namespace {

using wire::PKeyBlock;

// Zero for an entry that is empty or unknown.
PKey key_at(const ConfirmedBlocks<PKeyBlock>& blocks, std::size_t index) {
    const std::optional<PKeyBlock>& block = blocks[index / PKeyBlock::size];
    const PKey key = block ? block->entries[index % PKeyBlock::size] : PKey{};
    return key.is_valid() ? key : PKey{};
}

// Up to the last key. Most of a table is empty, so this goes back in long steps first.
std::size_t used_length(const ConfirmedBlocks<PKeyBlock>& blocks, std::size_t capacity) {
    constexpr std::size_t step = 8;
    constexpr std::array<PKey, step> nothing{};
    std::size_t length = blocks.size() * PKeyBlock::size;
    for (; length > 0; length -= step) {
        const std::optional<PKeyBlock>& block = blocks[(length - step) / PKeyBlock::size];
        if (block &&
            std::memcmp(&block->entries[(length - step) % PKeyBlock::size], &nothing, sizeof nothing) != 0)
            break;
    }
    length = std::min(length, capacity);
    while (length > 0 && key_at(blocks, length - 1) == PKey{}) --length;
    return length;
}

}  // namespace

wire::PortState PortRecord::state() const {
    if (!info || info->state == wire::PortState::no_change) return wire::PortState::down;
    return std::min(info->state, wire::PortState::active);
}

void PortRecord::forget_configuration() {
    keys.clear();
    acknowledged.reset();
    lanes.reset();
    guids.reset();
}

wire::Capabilities Device::capabilities_of(PortNumber number) const {
    const PortRecord& end_port = end_port_of(number);
    return end_port.info ? end_port.info->capabilities : wire::Capabilities{};
}

std::uint16_t Device::pkey_capacity_of(PortNumber number) const {
    if (!is_switch() || number == PortNumber{0}) return info.pkey_capacity;
    return switch_info ? switch_info->pkey_capacity : 0;
}

std::size_t Device::pkey_block_count(PortNumber number) const {
    return (pkey_capacity_of(number) + wire::PKeyBlock::size - 1) / wire::PKeyBlock::size;
}

bool Device::knows_keys_of(PortNumber number) const {
    const auto& blocks = (*this)[number].keys;
    return blocks.size() == pkey_block_count(number) &&
           std::ranges::all_of(blocks, [](const auto& block) { return block.has_value(); });
}

fabric::PKeyTable Device::keys_of(PortNumber number) const {
    const auto& blocks = (*this)[number].keys;
    std::vector<PKey> entries(used_length(blocks, pkey_capacity_of(number)));
    for (std::size_t index = 0; index < entries.size(); ++index) entries[index] = key_at(blocks, index);
    return fabric::PKeyTable{std::move(entries)};
}

bool Device::holds_keys(PortNumber number, const fabric::PKeyTable& table) const {
    const auto& blocks = (*this)[number].keys;
    const std::size_t length = table.entries().size();
    if (!knows_keys_of(number) || used_length(blocks, pkey_capacity_of(number)) != length) return false;
    for (std::size_t index = 0; index < length; ++index) {
        if (key_at(blocks, index) != table.at(index)) return false;
    }
    return true;
}

bool Device::has_idle_port0() const {
    const PortRecord& port = ports.front();
    return switch_info && switch_info->enhanced_port0 && port.info && is_unicast(port.info->lid) &&
           !port.is_active();
}

bool Device::has_multicast_fdb_top() const {
    return switch_info && capabilities_of(PortNumber{0}).has(wire::Capability::multicast_fdb_top) &&
           !workarounds.has(Workaround::mft_top);
}

bool Device::uses_multicast_fdb_top() const {
    return has_multicast_fdb_top() && switch_info->multicast_fdb_top >= multicast_fdb_top_for(0);
}

// With no group it is the LID before the first MLID.
Lid Device::multicast_fdb_top_for(std::size_t blocks) const {
    const std::size_t entries =
        std::min<std::size_t>(blocks * wire::MftBlock::size, switch_info->multicast_fdb_cap);
    return Lid{std::min<std::size_t>(last_unicast_lid.value() + entries, last_multicast_lid.value())};
}

std::size_t Device::live_multicast_blocks() const {
    if (!has_routes()) return 0;
    Lid top = multicast_fdb_top_for(fabric::MftBlockSet{}.size());
    if (uses_multicast_fdb_top()) top = std::min(top, switch_info->multicast_fdb_top);
    return fabric::blocks_for(top.value() - last_unicast_lid.value());
}

void Device::forget_configuration() {
    for (PortRecord& port : ports) port.forget_configuration();
    lft = {};
    // A Set may have reached it after its reboot, so the blocks that were written stay in doubt.
    mft = {.blocks = decltype(mft.blocks)(mft.blocks.size()), .in_use = mft.in_use};
}

void Device::suspect_reboot() {
    ConfirmedMft still_true = mft.empty_blocks();
    forget_configuration();
    mft = std::move(still_true);
}

}  // namespace weft::sm
