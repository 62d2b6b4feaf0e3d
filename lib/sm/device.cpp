#include "sm/device.hpp"

#include <algorithm>

namespace weft::sm {

wire::PortState PortRecord::state() const {
    if (!info || info->state == wire::PortState::no_change) return wire::PortState::down;
    return std::min(info->state, wire::PortState::active);
}

void PortRecord::forget_configuration() {
    keys.clear();
    acknowledged.reset();
    lanes = {};
    guids.clear();
    refused_guids.clear();
}

wire::Capabilities Device::capabilities_of(PortNumber number) const {
    const PortRecord& end_port = is_switch() ? ports.front() : (*this)[number];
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
    std::vector<PKey> entries;
    for (const auto& block : (*this)[number].keys) {
        const wire::PKeyBlock known = block.value_or(wire::PKeyBlock{});
        entries.insert(entries.end(), known.entries.begin(), known.entries.end());
    }
    entries.resize(std::min<std::size_t>(entries.size(), pkey_capacity_of(number)));
    return fabric::PKeyTable{std::move(entries)};
}

bool Device::has_multicast_top() const {
    return switch_info && capabilities_of(PortNumber{0}).has(wire::Capability::multicast_top);
}

bool Device::uses_multicast_top() const {
    return has_multicast_top() && switch_info->multicast_top >= multicast_top_for(0);
}

// With no group it is the LID before the first MLID.
Lid Device::multicast_top_for(std::size_t blocks) const {
    const std::size_t entries =
        std::min<std::size_t>(blocks * wire::MulticastBlock::size, switch_info->multicast_capacity);
    return Lid{std::min<std::size_t>(last_unicast_lid.value() + entries, last_multicast_lid.value())};
}

std::size_t Device::live_multicast_blocks() const {
    if (!has_routes()) return 0;
    Lid top = multicast_top_for(fabric::MulticastBlockSet{}.size());
    if (uses_multicast_top()) top = std::min(top, switch_info->multicast_top);
    return fabric::blocks_for(top.value() - last_unicast_lid.value());
}

void Device::forget_configuration() {
    for (PortRecord& port : ports) port.forget_configuration();
    forwarding.clear();
    forwarding_in_place.reset();
    multicast = {};
}

void Device::suspect_reboot() {
    MulticastRecord still_true = multicast.empty_blocks();
    forget_configuration();
    multicast = std::move(still_true);
}

}  // namespace weft::sm
