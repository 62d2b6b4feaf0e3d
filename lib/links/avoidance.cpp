#include "links/avoidance.hpp"

#include <algorithm>
#include <map>

#include "fabric/cables.hpp"
#include "fabric/names.hpp"

namespace weft::links {
namespace {

using fabric::Fabric;
using fabric::HoldKind;
using fabric::LinkHold;
using fabric::NodeIndex;
using fabric::PortIndex;

// Why a cable is held. Where some must be used after all, those that compare lowest are.
struct Objections {
    bool is_stuck = false;
    bool is_disabled = false;
    unsigned disabled_switches = 0;
    unsigned drained_switches = 0;
    bool is_drained = false;
    bool is_damped = false;
    bool may_close = false;  // a hold that disables it names one of its ends, and so can enable it again

    auto operator<=>(const Objections&) const = default;
};

void add_objection(Objections& objections, const LinkHold& hold) {
    if (hold.is_whole_switch()) {
        ++(hold.kind == HoldKind::disabled ? objections.disabled_switches : objections.drained_switches);
    } else {
        objections.is_disabled |= hold.kind == HoldKind::disabled;
        objections.is_drained |= hold.kind == HoldKind::drained;
        objections.is_damped |= hold.kind == HoldKind::damped;
    }
}

// By cable, whether the hold names an end of it.
std::map<PortIndex, bool> cables_under(const Fabric& fabric, const LinkHold& hold) {
    std::map<PortIndex, bool> cables;
    const auto add = [&](std::optional<PortIndex> port, bool is_named) {
        if (port && fabric[*port].peer && fabric.node_of(*port).is_switch())
            cables[std::min(*port, *fabric[*port].peer)] |= is_named;
    };
    add(fabric.find_port(hold.port.id), true);
    for (const fabric::HeldPort& far_end : hold.far_ends) add(fabric.find_port(far_end.id), true);
    if (const auto node = fabric.find_node(hold.port.id.node); node && hold.is_whole_switch()) {
        for (const PortIndex port : fabric.ports_of(*node)) add(port, false);
    }
    return cables;
}

// Sets of switches that are joined by cables.
class Islands {
public:
    explicit Islands(const Fabric& fabric) : fabric_(fabric) {
        for (const NodeIndex node : fabric.nodes().indices()) parents_.push_back(node);
    }

    // False if its two switches were joined already.
    bool join(PortIndex cable) {
        const NodeIndex one = root_of(fabric_[cable].node);
        const NodeIndex other = root_of(fabric_[*fabric_[cable].peer].node);
        parents_[one] = other;
        return one != other;
    }

private:
    NodeIndex root_of(NodeIndex node) {
        while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
        return node;
    }

    const Fabric& fabric_;
    fabric::PerNode<NodeIndex> parents_;
};

class Avoider {
public:
    Avoider(const Fabric& fabric, const fabric::LinkHolds& holds, const std::vector<fabric::PortId>& stuck)
        : fabric_(fabric) {
        for (const fabric::PortId id : stuck) {
            const std::optional<PortIndex> end = fabric.find_port(id);
            if (end && joins_switches(fabric, *end) &&
                !(fabric[*end].is_active() && fabric[far_end(*end)].is_active()))
                held_[std::min(*end, far_end(*end))].is_stuck = true;
        }
        for (const LinkHold& hold : holds) {
            if (hold.kind == HoldKind::enabling || hold.kind == HoldKind::flapping) continue;
            for (const auto& [cable, is_named] : cables_under(fabric, hold)) {
                add_objection(held_[cable], hold);
                held_[cable].may_close |= is_named && hold.kind == HoldKind::disabled;
            }
        }
    }

    Avoidance run() && {
        if (held_.empty()) return {};
        keep_connected();
        for (const auto& [cable, objections] : held_) {
            if (!joins_switches(fabric_, cable)) {
                place_host_cable(cable, objections);
            } else if (std::ranges::binary_search(kept_, cable)) {
                place_kept_cable(cable, objections);
            } else {
                result_.avoided.push_back(cable);
                if (objections.may_close) result_.closing.push_back(cable);
            }
        }
        return std::move(result_);
    }

private:
    PortIndex far_end(PortIndex cable) const { return *fabric_[cable].peer; }

    // Kruskal's algorithm, with the free cables first.
    void keep_connected() {
        Islands islands{fabric_};
        std::vector<std::pair<Objections, PortIndex>> reserve;
        for (const PortIndex port : fabric_.ports().indices()) {
            if (!joins_switches(fabric_, port) || far_end(port) < port) continue;
            if (const auto found = held_.find(port); found != held_.end()) {
                reserve.emplace_back(found->second, port);
            } else {
                islands.join(port);
            }
        }
        std::ranges::sort(reserve);
        for (const auto& [objections, cable] : reserve) {
            if (islands.join(cable)) kept_.push_back(cable);
        }
        std::ranges::sort(kept_);
    }

    // Nothing but the switch at this end lies behind its cable.
    bool is_dead_end(PortIndex end) const {
        for (const PortIndex port : fabric_.ports_of(fabric_[end].node)) {
            if (port == end || !joins_switches(fabric_, port)) continue;
            const PortIndex cable = std::min(port, far_end(port));
            if (!held_.contains(cable) || std::ranges::binary_search(kept_, cable)) return false;
        }
        return dependants_of(fabric_, fabric_[end].node).empty();
    }

    void place_kept_cable(PortIndex cable, const Objections& objections) {
        const bool is_harmless = is_dead_end(cable) || is_dead_end(far_end(cable));
        if (is_harmless && objections.disabled_switches > 0 && objections.may_close) {
            result_.closing.push_back(cable);
        } else if (!is_harmless || objections.disabled_switches > 0 || objections.is_disabled ||
                   objections.is_drained) {
            result_.needed.push_back(cable);
        }
    }

    void place_host_cable(PortIndex cable, const Objections& objections) {
        if (!objections.may_close) return;
        const bool is_managers = cable == fabric_.manager_port() || far_end(cable) == fabric_.manager_port();
        (is_managers ? result_.needed : result_.closing).push_back(cable);
    }

    const Fabric& fabric_;
    std::map<PortIndex, Objections> held_;
    std::vector<PortIndex> kept_;
    Avoidance result_;
};

}  // namespace

Avoidance plan_avoidance(const Fabric& fabric, const fabric::LinkHolds& holds,
                         const std::vector<fabric::PortId>& stuck) {
    return Avoider{fabric, holds, stuck}.run();
}

std::vector<std::string> dependants_of(const Fabric& fabric, NodeIndex node) {
    std::vector<std::string> labels;
    for (const PortIndex port : fabric.ports_of(node)) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (port == fabric.manager_port()) labels.emplace_back("the manager");
        if (!peer || fabric.node_of(*peer).is_switch()) continue;
        if (leads_to_built_in(fabric, port) && peer != fabric.manager_port()) continue;
        labels.push_back(port_label(fabric, *peer));
    }
    return labels;
}

}  // namespace weft::links
