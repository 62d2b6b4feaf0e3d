// The order in which work on many ports keeps the window of SMPs full.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::sm {

// Each switch takes only a few SMPs at a time, so the switches of a group take turns, port by port. A group
// is small enough to be done while the permit's check of each switch holds. `port_at_switch` gives an item's
// own port, or for a host the port that it is cabled to.
template <class Item>
std::vector<Item> spread_over_switches(const std::vector<Item>& items, const auto& port_at_switch) {
    constexpr std::size_t switches_in_a_group = 64;
    struct Place {
        std::size_t group = 0;
        PortNumber number;
        std::size_t item = 0;

        auto operator<=>(const Place&) const = default;
    };

    std::unordered_map<Guid, std::size_t> groups;
    std::vector<Place> places;
    places.reserve(items.size());
    for (const Item& item : items) {
        const fabric::PortId port = port_at_switch(item);
        const auto [entry, is_new] = groups.try_emplace(port.node, groups.size() / switches_in_a_group);
        places.push_back({entry->second, port.number, places.size()});
    }
    std::ranges::sort(places);
    std::vector<Item> ordered;
    ordered.reserve(items.size());
    for (const Place& place : places) ordered.push_back(items[place.item]);
    return ordered;
}

}  // namespace weft::sm
