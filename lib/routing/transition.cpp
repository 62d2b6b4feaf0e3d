#include "routing/transition.hpp"

#include <algorithm>
#include <array>

namespace weft::routing {
namespace {

using fabric::NodeIndex;

// A search by depth over both exits of every switch.
class LoopFinder {
public:
    LoopFinder(const fabric::Fabric& fabric, const fabric::ForwardingTables& held,
               const fabric::ForwardingTables& wanted)
        : fabric_(fabric), tables_{&held, &wanted}, visits_(fabric.nodes().size()) {}

    // The searches for one LID must follow each other, and end with the first loop.
    bool finds_loop(NodeIndex start, Lid lid) {
        path_.clear();
        if (visits_[start].lid != lid) enter(start, lid);
        while (!path_.empty()) {
            Visit& visit = visits_[path_.back()];
            if (visit.exits_tried == tables_.size()) {
                visit.is_on_path = false;
                path_.pop_back();
                continue;
            }
            const std::optional<NodeIndex> next =
                next_switch(*tables_[visit.exits_tried++], path_.back(), lid);
            if (next && visits_[*next].lid != lid) {
                enter(*next, lid);
            } else if (next && visits_[*next].is_on_path) {
                return true;
            }
        }
        return false;
    }

private:
    struct Visit {
        std::optional<Lid> lid;
        std::uint8_t exits_tried = 0;
        bool is_on_path = false;
    };

    void enter(NodeIndex node, Lid lid) {
        visits_[node] = {.lid = lid, .is_on_path = true};
        path_.push_back(node);
    }

    std::optional<NodeIndex> next_switch(const fabric::ForwardingTables& tables, NodeIndex at,
                                         Lid lid) const {
        const auto exit =
            tables[at] ? fabric_.find_port(at, fabric::exit_for(*tables[at], lid)) : std::nullopt;
        if (!exit || !fabric_[*exit].peer) return std::nullopt;
        return fabric_[*fabric_[*exit].peer].node;
    }

    const fabric::Fabric& fabric_;
    std::array<const fabric::ForwardingTables*, 2> tables_;
    fabric::PerNode<Visit> visits_;
    std::vector<NodeIndex> path_;
};

}  // namespace

std::vector<bool> find_order_sensitive_lids(const fabric::Fabric& fabric,
                                            const fabric::ForwardingTables& held,
                                            const fabric::ForwardingTables& wanted) {
    // The new routes alone have no loop, so each one takes an old exit that is to change.
    std::vector<std::vector<NodeIndex>> changing(last_unicast_lid.value() + 1U);
    for (const NodeIndex node : fabric.switches()) {
        if (!held[node] || !wanted[node]) continue;
        for (const Lid lid : fabric::lids_that_differ(*held[node], *wanted[node])) {
            if (fabric::exit_for(*held[node], lid) != wire::no_route) changing[lid.value()].push_back(node);
        }
    }

    std::vector<bool> is_order_sensitive(changing.size());
    LoopFinder finder{fabric, held, wanted};
    for (const Lid lid : IdRange<Lid>{1, changing.size()}) {
        is_order_sensitive[lid.value()] = std::ranges::any_of(
            changing[lid.value()], [&](NodeIndex node) { return finder.finds_loop(node, lid); });
    }
    return is_order_sensitive;
}

}  // namespace weft::routing
