#include "sa/path_rules.hpp"

#include <algorithm>

namespace weft::sa {

bool is_among(const View& view, PortIndex port, const config::PathEnds& ends) {
    if (ends.empty()) return true;
    const fabric::Fabric& fabric = view.fabric();
    const wire::NodeType type = fabric.node_of(port).type;
    const auto is_named = [&](PKey key) {
        return key.is_valid() && ends.members_of.contains(key.base().value());
    };
    return (ends.hosts && type == wire::NodeType::host) ||
           (ends.switches && type == wire::NodeType::switch_node) ||
           (ends.routers && type == wire::NodeType::router) || (ends.self && port == fabric.manager_port()) ||
           ends.guids.contains(fabric[port].guid.value()) ||
           std::ranges::any_of(view.keys(port).entries(), is_named);
}

const config::PathRule& rule_for(const View& view, const PathQuery& query) {
    using Part = wire::PathRecord::Part;
    static const config::PathRule none;
    if (!view.qos) return none;
    const wire::PathRecord& asked = query.asked;
    const auto has = [&](const config::NumberSet& wanted, Part part, std::uint64_t value) {
        return wanted.empty() || (query.given.has(part) && wanted.contains(value));
    };
    const std::uint64_t service_id = std::uint64_t{asked.service_id_high} << 32U | asked.service_id_low;
    const auto found = std::ranges::find_if(view.qos->rules, [&](const config::PathRule& rule) {
        return has(rule.service_ids, Part::service_id_low, service_id) &&
               has(rule.pkeys, Part::pkey, asked.pkey.base().value()) &&
               has(rule.qos_classes, Part::qos_class, asked.qos_class) &&
               is_among(view, query.source, rule.source) &&
               is_among(view, query.destination, rule.destination);
    });
    return found != view.qos->rules.end() ? *found : none;
}

bool is_spare_level(const View& view, std::uint8_t service_level) {
    const auto& partitions = view.snapshot->virtual_fabrics;
    return !partitions ||
           std::ranges::count(*partitions, service_level, &fabric::VirtualFabric::service_level) == 0;
}

bool is_dropped(const View& view, std::uint8_t service_level) {
    const auto drops = [&](config::PortKind kind) {
        return view.qos->lanes_of(kind).sl2vl.lanes.at(service_level) == config::dropping_lane;
    };
    return view.qos && view.qos->lanes &&
           (drops(config::PortKind::host) || drops(config::PortKind::switch_port));
}

}  // namespace weft::sa
