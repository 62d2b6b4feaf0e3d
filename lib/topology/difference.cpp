#include "topology/difference.hpp"

#include <algorithm>

#include "fabric/cables.hpp"
#include "topology/order.hpp"
#include "topology/successors.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

std::vector<Changed<NodeIndex>> changed_nodes(const Fabric& before, const Fabric& after,
                                              const Successors& successors) {
    std::vector<Changed<NodeIndex>> changes;
    fabric::PerNode<bool> is_successor(after.nodes().size());
    for (const NodeIndex node : in_reading_order(before)) {
        const std::optional<NodeIndex> successor = successors[node];
        if (successor) is_successor[*successor] = true;
        if (is_built_in(before, node) || (successor && after[*successor].guid == before[node].guid)) continue;
        changes.push_back({successor ? Change::replaced : Change::missing, node, successor});
    }
    for (const NodeIndex node : in_reading_order(after)) {
        if (!is_successor[node] && !is_built_in(after, node)) changes.push_back({Change::added, {}, node});
    }
    return changes;
}

// A file need not state a rate, and then there is nothing to compare.
std::optional<Change> change_of_rate(wire::LinkRate before, wire::LinkRate after) {
    const auto was = before.data().bits_per_second;
    const auto is = after.data().bits_per_second;
    if (was == 0 || is == 0 || before == after) return std::nullopt;
    // Half the lanes at twice the speed is no gain.
    return is > was ? Change::upgraded : Change::degraded;
}

// Pairs each earlier cable with a later one, by the surest evidence first.
class CableMatcher {
public:
    CableMatcher(const Fabric& before, const Fabric& after, const Successors& successors)
        : before_(before), after_(after), successors_(successors), is_matched_(after.ports().size()) {}

    std::vector<Changed<PortIndex>> match() {
        for (const PortIndex cable : every_cable(before_)) match_in_place(cable);
        match_moves(&CableMatcher::from_the_same_port_to_the_same_node);
        match_moves(&CableMatcher::from_the_same_host_port);
        match_moves(&CableMatcher::to_another_switch);
        match_moves(&CableMatcher::between_the_same_nodes);
        for (const PortIndex cable : every_cable(after_)) {
            if (!is_matched_[cable]) changes_.push_back({Change::added, {}, cable});
        }
        return std::move(changes_);
    }

private:
    // Given one end of an earlier cable, it yields the like end of a later one.
    using Rule = std::optional<PortIndex> (CableMatcher::*)(PortIndex) const;

    void match_in_place(PortIndex cable) {
        const std::optional<PortIndex> now = from_the_same_port_to_the_same_node(cable);
        if (!now || after_[*after_[*now].peer].number != before_[*before_[cable].peer].number) {
            changes_.push_back({Change::missing, cable, {}});
            return;
        }
        take(*now);
        if (const auto change = change_of_rate(before_[cable].rate, after_[*now].rate)) {
            changes_.push_back({*change, cable, now});
        }
    }

    // All cables are tried from one side before any from the other, so that a ring of swaps comes out whole.
    void match_moves(Rule rule) {
        for (const bool from_far_end : {false, true}) {
            for (Changed<PortIndex>& cable : changes_) {
                if (cable.change != Change::missing) continue;
                const PortIndex end = from_far_end ? *before_[*cable.before].peer : *cable.before;
                if (const auto now = (this->*rule)(end)) {
                    take(*now);
                    cable = {Change::moved, end, now};
                }
            }
        }
    }

    void take(PortIndex end) { is_matched_[end] = is_matched_[*after_[end].peer] = true; }
    bool is_free(PortIndex end) const { return after_[end].peer && !is_matched_[end]; }

    std::optional<PortIndex> cable_now_at(PortIndex end) const {
        const std::optional<PortIndex> now = successor_port(before_, after_, successors_, end);
        return now && is_free(*now) ? now : std::nullopt;
    }

    bool lead_to_one_node(PortIndex was, PortIndex is) const {
        return successors_[before_[*before_[was].peer].node] == after_[*after_[is].peer].node;
    }

    std::optional<PortIndex> from_the_same_port_to_the_same_node(PortIndex end) const {
        const std::optional<PortIndex> now = cable_now_at(end);
        return now && lead_to_one_node(end, *now) ? now : std::nullopt;
    }

    std::optional<PortIndex> from_the_same_host_port(PortIndex end) const {
        return before_.node_of(end).is_switch() ? std::nullopt : cable_now_at(end);
    }

    std::optional<PortIndex> to_another_switch(PortIndex end) const {
        const std::optional<PortIndex> now = cable_now_at(end);
        return now && joins_switches(before_, end) && joins_switches(after_, *now) ? now : std::nullopt;
    }

    std::optional<PortIndex> between_the_same_nodes(PortIndex end) const {
        const std::optional<NodeIndex> node = successors_[before_[end].node];
        if (!node) return std::nullopt;
        for (const PortIndex port : after_.ports_of(*node)) {
            if (is_free(port) && lead_to_one_node(end, port)) return port;
        }
        return std::nullopt;
    }

    const Fabric& before_;
    const Fabric& after_;
    const Successors& successors_;
    fabric::PerPort<bool> is_matched_;  // of the later fabric
    std::vector<Changed<PortIndex>> changes_;
};

}  // namespace

std::string_view to_string(Change change) {
    switch (change) {
        case Change::missing: return "missing";
        case Change::degraded: return "degraded";
        case Change::moved: return "moved";
        case Change::replaced: return "replaced";
        case Change::added: return "new";
        case Change::upgraded: break;
    }
    return "upgraded";
}

Difference compare(const Fabric& before, const Fabric& after) {
    const Successors successors = find_successors(before, after);
    Difference difference{changed_nodes(before, after, successors),
                          CableMatcher{before, after, successors}.match()};
    std::ranges::stable_sort(difference.nodes, {}, &Changed<NodeIndex>::change);
    std::ranges::stable_sort(difference.cables, {}, &Changed<PortIndex>::change);
    return difference;
}

}  // namespace weft::topology
