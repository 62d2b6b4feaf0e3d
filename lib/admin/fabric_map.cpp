#include "admin/fabric_map.hpp"

#include <bitset>
#include <cmath>
#include <map>
#include <unordered_map>

#include "admin/images.hpp"
#include "fabric/cables.hpp"
#include "fabric/names.hpp"
#include "health/cable_ends.hpp"
#include "topology/machines.hpp"

namespace weft::admin {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortId;
using fabric::PortIndex;

// The level and the machine of each node of one fabric.
class Placement {
public:
    Placement(const Fabric& fabric, const fabric::HostNames& hosts)
        : levels_(fabric), machines_(fabric.nodes().size()) {
        for (const auto& [name, ports] : find_machines(fabric, levels_, hosts).named) {
            for (const PortIndex port : ports) machines_[fabric[*fabric[port].peer].node] = name;
        }
    }

    void fill_in(api::MapNode& node, NodeIndex index) const {
        node.level = levels_.of(index);
        node.host = api::unless_empty(machines_[index]);
    }

private:
    topology::Levels levels_;
    fabric::PerNode<std::string> machines_;
};

void for_each_cable(const Fabric& fabric, const auto& visit) {
    for (const PortIndex port : fabric.ports().indices()) {
        if (fabric[port].peer && health::CableEnds::first_end(fabric, port) == port &&
            !leads_to_built_in(fabric, port))
            visit(port);
    }
}

class MapMaker {
public:
    explicit MapMaker(const MapFacts& facts) : facts_(facts), seen_(*facts.seen.fabric) {
        if (facts.image) scorer_.emplace(*facts.image, facts.criteria->weights);
    }

    api::FabricMap make() && {
        if (facts_.image) {
            map_.span = describe_image(*facts_.image);
            map_.virtual_fabrics = api::list_of(virtual_fabrics_of(*facts_.image), [](const auto& tenant) {
                return api::MapPartition{tenant.name, tenant.pkey};
            });
        }
        map_.integrity_threshold = threshold_of(history::Measure::integrity, facts_.criteria->thresholds);
        map_.congestion_threshold = threshold_of(history::Measure::congestion, facts_.criteria->thresholds);
        map_.compared = facts_.is_compared;
        if (facts_.chosen) map_.routes_known = facts_.image->routes && facts_.image->routes->is_complete;
        for (const NodeIndex node : seen_.switches()) add_node(seen_, node);
        for_each_cable(seen_, [&](PortIndex port) { add_present(port); });
        if (facts_.expected) for_each_cable(*facts_.expected, [&](PortIndex port) { add_if_absent(port); });
        for (const health::CablingFault& fault : facts_.faults) mark(fault);
        for (const fabric::LinkHold& hold : facts_.holds) mark(hold);
        return std::move(map_);
    }

private:
    // By the expected fabric where it can, so that a switch keeps its place when its neighbours go.
    void place(api::MapNode& node, NodeIndex index_if_seen) {
        if (const auto index = facts_.expected ? facts_.expected->find_node(node.guid) : std::nullopt) {
            if (!as_expected_) as_expected_.emplace(*facts_.expected, facts_.hosts);
            as_expected_->fill_in(node, *index);
        } else {
            if (!as_seen_) as_seen_.emplace(seen_, facts_.hosts);
            as_seen_->fill_in(node, index_if_seen);
        }
    }

    api::Count add_node(const Fabric& fabric, NodeIndex index) {
        const fabric::Node& node = fabric[index];
        const auto [known, is_new] = nodes_.emplace(node.guid.value(), map_.nodes.size());
        if (!is_new) return known->second;
        api::MapNode described{.guid = node.guid, .name = node_label(node), .type = to_string(node.type)};
        place(described, index);
        if (&fabric != &seen_) described.absent = true;
        if (node.is_switch()) described.port_guid = fabric[node.first_port].guid;
        if (node.is_switch() && !described.absent) described.lid = fabric[node.first_port].lid;
        map_.nodes.push_back(std::move(described));
        return known->second;
    }

    api::MapEnd end_at(const Fabric& fabric, PortIndex port) {
        api::MapEnd end{.node = add_node(fabric, fabric[port].node), .number = fabric[port].number};
        if (fabric[port].is_end_port()) end.guid = fabric[port].guid;
        return end;
    }

    std::optional<PortIndex> in_image(PortIndex port) const {
        if (!facts_.image) return std::nullopt;
        return facts_.image->fabric.get() == &seen_ ? port
                                                    : facts_.image->fabric->find_port(seen_.id_of(port));
    }

    api::MapEnd present_end_at(PortIndex port) {
        api::MapEnd end = end_at(seen_, port);
        if (end.guid) end.lid = seen_[port].lid;
        if (end.guid && facts_.seen.keys)
            std::ranges::copy_if((*facts_.seen.keys)[port].entries(), std::back_inserter(end.pkeys.emplace()),
                                 &PKey::is_valid);
        const std::optional<PortIndex> read = in_image(port);
        if (!read) return end;
        const auto unless_zero = [&](history::Measure measure) {
            const double score = scorer_->score(*read, measure);
            return score > 0 ? std::optional{score} : std::nullopt;
        };
        end.utilization_percent = api::if_any((*scorer_)(*read, history::Measure::utilization),
                                              [](double percent) { return std::round(percent * 10) / 10; });
        end.integrity_score = unless_zero(history::Measure::integrity);
        end.congestion_score = unless_zero(history::Measure::congestion);
        return end;
    }

    bool is_an_exit(PortIndex port) {
        const auto [exits, is_new] = exits_.try_emplace(seen_[port].node);
        if (const history::SwitchRoutes* routes = facts_.routes->find(seen_.node_of(port).guid);
            is_new && routes != nullptr) {
            for (const PortNumber exit : *routes->table) exits->second[exit.value()] = true;
            for (const history::Exit& exit : routes->former_exits) exits->second[exit.port.value()] = true;
        }
        return exits->second[seen_[port].number.value()];
    }

    bool is_chosen(PortIndex port) const {
        const std::optional<PortIndex> read = in_image(port);
        return read && facts_.chosen->contains(*read);
    }

    // A merged image has every link that was there at any time.
    bool was_interrupted(PortIndex port) const {
        if (!facts_.is_past) return false;
        const history::Image& image = *facts_.image;
        return image.deltas[history::Counter::link_downs][port] > 0 ||
               (image.readings[port].partly_stale && image.readings[*seen_[port].peer].partly_stale);
    }

    void add_present(PortIndex port) {
        const PortIndex peer = *seen_[port].peer;
        api::MapLink link{present_end_at(port), present_end_at(peer), to_string(seen_[port].rate)};
        if (facts_.routes && joins_switches(seen_, port) && !is_an_exit(port) && !is_an_exit(peer))
            link.unrouted = true;
        if (was_interrupted(port) || was_interrupted(peer)) link.interrupted = true;
        if (facts_.chosen && (is_chosen(port) || is_chosen(peer))) link.chosen = true;
        map_.links.push_back(std::move(link));
    }

    // A cable of which either port has another now has been moved or replaced.
    void add_if_absent(PortIndex port) {
        const Fabric& expected = *facts_.expected;
        const auto is_taken = [&](PortIndex end) {
            const std::optional<PortIndex> now = seen_.find_port(expected.id_of(end));
            return now && seen_[*now].peer;
        };
        const PortIndex peer = *expected[port].peer;
        if (is_taken(port) || is_taken(peer)) return;
        map_.links.push_back({.from = end_at(expected, port),
                              .to = end_at(expected, peer),
                              .rate = to_string(expected[port].rate),
                              .absent = true});
    }

    api::MapNode* node_with(Guid guid) {
        const auto found = nodes_.find(guid.value());
        return found != nodes_.end() ? &map_.nodes[found->second] : nullptr;
    }

    api::MapLink* link_at(PortId port) {
        const auto key = [](api::Count node, PortNumber number) { return (node << 8U) + number.value(); };
        if (links_.empty()) {
            for (api::MapLink& link : map_.links) {
                for (const api::MapEnd* end : {&link.from, &link.to})
                    links_[key(end->node, end->number)] = &link;
            }
        }
        const auto node = nodes_.find(port.node.value());
        const auto found = node != nodes_.end() ? links_.find(key(node->second, port.number)) : links_.end();
        return found != links_.end() ? found->second : nullptr;
    }

    void mark(const health::CablingFault& fault) {
        const PortId port = fault.plugged ? fault.plugged->ends.one : fault.unplugged.front();
        if (fault.cause == health::CablingFault::Cause::switch_missing) {
            if (api::MapNode* node = node_with(port.node); node != nullptr && node->absent)
                node->fault = fault.code();
        } else if (api::MapLink* link = link_at(port)) {
            link->fault = fault.code();
            link->detail = api::unless_empty(fault.detail);
        }
    }

    // Those that a person asked for come first, and stand.
    void mark(const fabric::LinkHold& hold) {
        const auto set_on = [&](auto* held) {
            if (held != nullptr && !held->hold) held->hold = to_string(hold.kind);
        };
        if (hold.is_whole_switch()) {
            set_on(node_with(hold.port.id.node));
        } else {
            set_on(link_at(hold.port.id));
        }
    }

    const MapFacts& facts_;
    const Fabric& seen_;
    std::optional<history::Scorer> scorer_;
    std::optional<Placement> as_expected_;
    std::optional<Placement> as_seen_;
    std::unordered_map<std::uint64_t, api::Count> nodes_;     // by GUID
    std::unordered_map<std::uint64_t, api::MapLink*> links_;  // by either end, once all are added
    std::map<NodeIndex, std::bitset<256>> exits_;
    api::FabricMap map_;
};

}  // namespace

api::FabricMap describe_map(const MapFacts& facts) {
    return MapMaker{facts}.make();
}

}  // namespace weft::admin
