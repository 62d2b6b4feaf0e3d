#include "sm/discover/port_lanes.hpp"

#include <algorithm>

namespace weft::sm {

bool arbitrates(const wire::PortInfo& info) {
    return capacity_of(info, wire::VlArbBlock::Part::low_first) > 0;
}

std::size_t usable_lanes(const wire::PortInfo& info) {
    const std::size_t entries = capacity_of(info, wire::VlArbBlock::Part::low_first);
    return std::max<std::size_t>(1, std::min<std::size_t>(lane_count(info.lanes_operational), entries));
}

const partition::LaneLayout& layout_for(const partition::LanePlan& plan, const fabric::Fabric& fabric,
                                        fabric::PortIndex port, const wire::PortInfo& info) {
    using enum config::PortKind;
    if (plan.given.empty()) return plan.for_lanes(usable_lanes(info));
    const fabric::Node& node = fabric.node_of(port);
    config::PortKind kind = node.type == wire::NodeType::router ? router : host;
    if (node.is_switch()) kind = fabric[port].number == PortNumber{0} ? switch_port0 : switch_port;
    return plan.given_for(kind, std::max(1U, lane_count(info.lanes_operational)));
}

bool arbitrate_alike(const wire::VlArbBlock& one, const wire::VlArbBlock& other, std::size_t capacity) {
    const auto effect = [](wire::VlArbEntry turn) { return turn.weight > 0 ? turn : wire::VlArbEntry{}; };
    return std::ranges::equal(std::span{one.entries}.first(capacity),
                              std::span{other.entries}.first(capacity), {}, effect, effect);
}

}  // namespace weft::sm
