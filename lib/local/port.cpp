#include "local/port.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace weft::local {

std::string Port::name() const {
    return fmt::format("{} port {}", device, number);
}

void sort_by_name(std::vector<Port>& ports) {
    std::ranges::sort(ports, {}, [](const Port& port) { return std::tie(port.device, port.number); });
}

wire::LinkRate rate_of_codes(std::uint8_t width, std::uint32_t speed) {
    using enum wire::Speed;
    constexpr std::array speed_by_bit{sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr};
    // Widths have the codes of PortInfo.
    wire::LinkRate rate{.lanes = wire::active_rate({.width_active = width}, {}).lanes};
    for (std::size_t bit = 0; bit < speed_by_bit.size(); ++bit) {
        if (speed == 1U << bit) rate.speed = speed_by_bit[bit];
    }
    return rate;
}

std::optional<GidEntry> recommended_gid(std::span<const GidEntry> gids) {
    if (gids.empty()) return std::nullopt;
    return std::ranges::max(
        gids, {}, [](const GidEntry& entry) { return std::tuple{entry.type, entry.is_ipv4(), entry.index}; });
}

std::optional<PKeyEntry> key_of_partition(const Port& port, PKey partition) {
    for (const PKey key : {partition.as_full(), partition.as_limited()}) {
        const auto found = std::ranges::find(port.pkeys, key, &PKeyEntry::key);
        if (found != port.pkeys.end()) return *found;
    }
    return std::nullopt;
}

std::string_view to_string(LinkLayer layer) {
    switch (layer) {
        case LinkLayer::infiniband: return "InfiniBand";
        case LinkLayer::ethernet: return "Ethernet";
        default: return "unknown";
    }
}

std::string_view to_string(GidType type) {
    switch (type) {
        case GidType::infiniband: return "InfiniBand";
        case GidType::roce_v2: return "RoCE v2";
        case GidType::roce_v1: return "RoCE v1";
        default: return "unknown";
    }
}

std::string_view state_name(wire::PortState state) {
    switch (state) {
        case wire::PortState::down: return "Down";
        case wire::PortState::init: return "Init";
        case wire::PortState::armed: return "Armed";
        case wire::PortState::active: return "Active";
        case wire::PortState::active_defer: return "ActiveDefer";
        default: return "unknown";
    }
}

}  // namespace weft::local
