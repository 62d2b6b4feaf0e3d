// What each device is to hold, as the Sets that would give it that. Pure.
#pragma once

#include <vector>

#include "config/congestion.hpp"
#include "fabric/fabric.hpp"

namespace weft::cc {

struct Item {
    wire::Mad set;
    std::uint64_t meaning = 0;
};

// The device's setting first, and then any blocks of its table.
using Items = std::vector<Item>;

// Equal for a Set and for an answer that shows its values, whatever else differs between them.
std::uint64_t meaning_of(const wire::Mad& setting_or_block);

Items plan_switch(const config::CongestionSettings& settings, const fabric::Fabric& fabric,
                  fabric::NodeIndex node, const wire::CongestionInfo& abilities);
// A table that is too long for the device is cut, and no flow is held at an index past its end.
Items plan_host(const config::CongestionSettings& settings, std::size_t table_blocks);

}  // namespace weft::cc
