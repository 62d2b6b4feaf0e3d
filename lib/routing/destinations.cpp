#include "routing/destinations.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace weft::routing {
bool Destination::may_return_to(const fabric::Fabric& fabric) const {
    const std::optional<fabric::PortIndex> port = fabric.find_port(last_port);
    if (!is_host() || !port || !fabric.node_of(*port).is_switch() || fabric.find_end_port(lid)) return false;
    // A host that is back has no LID at first.
    const std::optional<fabric::PortIndex> peer = fabric[*port].peer;
    return !peer || fabric.lid_of(*peer) == Lid{};
}

Destinations::Destinations(const SwitchGraph& graph, std::span<const Destination> earlier,
                           std::size_t earlier_table_size)
    : first_at_(graph.size() + 1), hosts_(graph.size()) {
    const fabric::Fabric& fabric = graph.fabric();
    for (const Lid lid : fabric.lids()) {
        const std::optional<fabric::PortIndex> end = fabric.find_end_port(lid);
        if (!end) continue;
        const auto last_port = fabric.node_of(*end).is_switch() ? end : fabric[*end].peer;
        const auto home = last_port ? graph.switch_of(fabric[*last_port].node) : std::nullopt;
        if (!home) continue;
        const auto path_bits = static_cast<std::uint8_t>(lid.value() - fabric[*end].lid.value());
        all_.push_back(
            {.lid = lid, .last_port = fabric.id_of(*last_port), .path_bits = path_bits, .home = *home});
    }
    for (Destination destination : earlier) {
        if (!destination.may_return_to(fabric)) continue;
        destination.absent = true;
        destination.home = *graph.find(destination.last_port.node);
        all_.push_back(destination);
    }
    std::ranges::sort(all_, {}, [](const Destination& each) {
        return std::tuple{each.home, each.path_bits, each.last_port.number, each.lid};
    });
    index(std::clamp<std::size_t>(earlier_table_size, 1, last_unicast_lid.value() + 1U));
}

void Destinations::index(std::size_t least_table_size) {
    by_lid_.resize(least_table_size);
    for (std::size_t place = 0; place < all_.size(); ++place) {
        const Destination& destination = all_[place];
        by_lid_.resize(std::max<std::size_t>(by_lid_.size(), destination.lid.value() + 1U));
        by_lid_[destination.lid.value()] = static_cast<std::uint16_t>(place);
        ++first_at_[destination.home.value() + 1];
        if (destination.is_host() && destination.path_bits == 0) {
            ++hosts_[destination.home];
            ++host_count_;
        }
    }
    std::partial_sum(first_at_.begin(), first_at_.end(), first_at_.begin());
}

}  // namespace weft::routing
