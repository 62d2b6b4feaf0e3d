// The order in which work on many ports keeps the window of SMPs full.
#pragma once

#include <array>
#include <vector>

#include "base/ids.hpp"

namespace weft::sm {

// Each switch takes only a few SMPs at a time, so every switch's port 1 comes before any switch's port 2.
// `number_at_switch` gives an item's own port number, or for a host that of the port which it is cabled to.
template <class Item>
std::vector<Item> ordered_by_port_number(const std::vector<Item>& items, const auto& number_at_switch) {
    std::array<std::vector<Item>, 256> by_number;
    for (const Item& item : items) by_number[number_at_switch(item).value()].push_back(item);
    std::vector<Item> ordered;
    ordered.reserve(items.size());
    for (const std::vector<Item>& alike : by_number)
        ordered.insert(ordered.end(), alike.begin(), alike.end());
    return ordered;
}

}  // namespace weft::sm
