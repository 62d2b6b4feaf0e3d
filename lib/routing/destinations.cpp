#include "routing/destinations.hpp"

#include <algorithm>
#include <tuple>

namespace weft::routing {
namespace {

bool place_is_vacant(const fabric::Fabric& fabric, const Destination& destination) {
    const std::optional<fabric::PortIndex> port = fabric.find_port(destination.last_port);
    if (!port || fabric.find_end_port(destination.lid)) return false;
    // A host that is back has no LID at first.
    const std::optional<fabric::PortIndex> peer = fabric[*port].peer;
    return !peer || fabric.lid_of(*peer) == Lid{};
}

}  // namespace

Destinations::Destinations(const SwitchGraph& graph, std::span<const Destination> earlier)
    : by_home_(graph.size()), hosts_(graph.size()) {
    const fabric::Fabric& fabric = graph.fabric();
    for (const Lid lid : IdRange<Lid>{1, last_unicast_lid.value() + 1U}) {
        const std::optional<fabric::PortIndex> end = fabric.find_end_port(lid);
        if (!end) continue;
        const auto last_port = fabric.node_of(*end).is_switch() ? end : fabric[*end].peer;
        const auto home = last_port ? graph.switch_of(fabric[*last_port].node) : std::nullopt;
        if (!home) continue;
        const auto path_bits = static_cast<std::uint8_t>(lid.value() - fabric[*end].lid.value());
        add(*home, {.lid = lid, .last_port = fabric.id_of(*last_port), .path_bits = path_bits});
    }
    for (Destination destination : earlier) {
        if (!destination.is_host() || !place_is_vacant(fabric, destination)) continue;
        destination.absent = true;
        if (const auto home = graph.find(destination.last_port.node)) add(*home, destination);
    }
    for (std::vector<Destination>& group : by_home_) {
        std::ranges::sort(group, {}, [](const Destination& each) {
            return std::tuple{each.path_bits, each.last_port, each.lid};
        });
    }
}

void Destinations::add(SwitchIndex home, const Destination& destination) {
    by_home_[home].push_back(destination);
    table_size_ = std::max<std::size_t>(table_size_, destination.lid.value() + 1);
    if (destination.is_host() && destination.path_bits == 0) {
        ++hosts_[home];
        ++host_count_;
    }
}

std::vector<Destination> Destinations::all() const {
    std::vector<Destination> all;
    for (const auto& group : by_home_) all.insert(all.end(), group.begin(), group.end());
    return all;
}

}  // namespace weft::routing
