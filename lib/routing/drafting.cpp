#include "routing/drafting.hpp"

#include <algorithm>

#include "routing/detours.hpp"
#include "routing/turns.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t share_of_new_cables_that_is_growth = 16;  // one in so many

// With every LID's entry at its home as it must be.
Tables tables_from(const Destinations& destinations, const PerSwitch<SharedTable>& sources) {
    Tables tables{sources, destinations.table_size()};
    for (const Destination& destination : destinations.all())
        tables.set(destination.home, destination.lid, destination.last_exit());
    return tables;
}

Assignment find_broken_lids(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations,
                            Tables& tables) {
    const RouteTracer tracer{graph, ranks, destinations};
    tracer.clear_strays(tables);
    RouteTracer::Findings found = tracer.follow_all(tables);
    found.is_sound.flip();
    return {.is_open = std::move(found.is_sound), .flows = std::move(found.flows)};
}

RouterState state_of_whole_fabric(const SwitchGraph& graph, const Destinations& destinations, Ranks ranks,
                                  Flows flows) {
    PreFaultRoutes pre_fault;
    pre_fault.start_from(graph, ranks);
    return {std::move(ranks), destinations, std::make_shared<const PreFaultRoutes>(std::move(pre_fault)),
            destinations.host_count(), std::move(flows)};
}

class Repair {
public:
    Repair(const SwitchGraph& graph, const Destinations& destinations, const SwitchGraph& earlier_graph,
           const RouterState& earlier, const TableSource& in_force)
        : graph_(graph),
          earlier_graph_(earlier_graph),
          destinations_(destinations),
          earlier_(earlier),
          pre_fault_(*earlier.pre_fault),
          cables_(cables_of(graph)),
          new_channels_(pre_fault_.new_channels(cables_)),
          has_gained_cable_(!std::ranges::includes(cables_of(earlier_graph), cables_)) {
        for (const SwitchIndex at : graph.switches()) {
            const SharedTable table = in_force(graph.guid_of(at));
            before_.push_back(table ? table : pre_fault_.take_last_table(graph.guid_of(at)));
        }
        for (const SwitchIndex at : earlier_graph.switches()) {
            const Guid guid = earlier_graph.guid_of(at);
            if (!graph.find(guid)) pre_fault_.note_absence(guid, in_force(guid));
        }
    }

    Draft run(bool trusts_earlier) && {
        Tables tables = tables_from(destinations_, before_);
        // Nothing is known of where a new cable belongs, so the ranks are worked out again around the
        // routes.
        Ranks ranks = new_channels_.empty() ? pre_fault_.ranks_in(graph_)
                                            : choose_ranks(graph_, destinations_.hosts(),
                                                           UsedTurns{graph_, destinations_, tables});
        std::optional<Detours> detours;
        if (has_only_lost_cables(ranks))
            detours.emplace(earlier_graph_, graph_, ranks, destinations_, tables);
        Assignment assignment = detours && trusts_earlier
                                    ? detours->find_broken_lids(earlier_.flows)
                                    : find_broken_lids(graph_, ranks, destinations_, tables);
        if (detours) detours->take(assignment);
        const bool has_new_host = std::ranges::any_of(destinations_.all(), [&](const Destination& each) {
            return each.is_host() && assignment.is_open[each.lid.value()] && is_unrouted(each);
        });
        if (has_gained_cable_) open_for_gained_cables(assignment);
        Flows flows = balance(graph_, ranks, destinations_, assignment, tables);

        const std::vector<bool> has_moved = find_moved_hosts();
        remember_moves(tables, has_moved);
        if (!new_channels_.empty()) pre_fault_.start_from(graph_, ranks);
        if (has_new_host || std::ranges::count(has_moved, true) > 0) pre_fault_.forget_missing_cables(graph_);
        const bool is_doubtful = destinations_.host_count() > 2 * earlier_.hosts_when_judged ||
                                 new_channels_.size() * share_of_new_cables_that_is_growth > cables_.size();
        return {
            {std::move(ranks), destinations_, std::make_shared<const PreFaultRoutes>(std::move(pre_fault_)),
             is_doubtful ? destinations_.host_count() : earlier_.hosts_when_judged, std::move(flows)},
            std::move(tables),
            is_doubtful};
    }

private:
    PortNumber exit_before(SwitchIndex at, Lid lid) const {
        return before_[at] ? fabric::exit_for(*before_[at], lid) : wire::no_route;
    }

    bool has_only_lost_cables(const Ranks& ranks) const {
        const auto place = [](const Destination& each) {
            return std::tuple{each.lid, each.last_port, each.path_bits};
        };
        const auto is_whole = [&](const SharedTable& table) {
            return table && table->size() == destinations_.table_size();
        };
        const auto keeps_direction = [&](const Channel& channel) {
            const SwitchIndex from = graph_[channel.reverse].to;
            return (ranks[from] < ranks[channel.to]) == (earlier_.ranks[from] < earlier_.ranks[channel.to]);
        };

        if (has_gained_cable_ || !new_channels_.empty() || graph_.size() != earlier_graph_.size())
            return false;
        for (const SwitchIndex at : graph_.switches()) {
            if (graph_.guid_of(at) != earlier_graph_.guid_of(at) || !is_whole(before_[at])) return false;
        }
        return std::ranges::equal(destinations_.all(), earlier_.destinations.all(), {}, place, place) &&
               std::ranges::all_of(graph_.channels(), keeps_direction);
    }

    bool is_unrouted(const Destination& destination) const {
        return std::ranges::none_of(before_, [&](const SharedTable& table) {
            return table && fabric::exit_for(*table, destination.lid) != wire::no_route;
        });
    }

    void open_for_gained_cables(Assignment& assignment) {
        // The port may be the same while the cable in it leads elsewhere, or runs at another rate.
        const auto is_onto_new_cable = [this](const auto& former) {
            const std::optional<ChannelIndex> channel = graph_.channel_at(former.first, former.second);
            return channel && std::ranges::binary_search(new_channels_, *channel);
        };
        for (const auto& [lid, exits] : pre_fault_.former_exits(graph_)) {
            if (std::ranges::any_of(exits, is_onto_new_cable)) pre_fault_.forget_moves(lid);
        }
        assignment.to_restore = pre_fault_.former_exits(graph_);
        for (const auto& [lid, exits] : assignment.to_restore) {
            if (destinations_.find(lid) != nullptr) assignment.is_open[lid.value()] = true;
        }
        assignment.new_channels = new_channels_;
        if (!new_channels_.empty()) assignment.is_open.assign(assignment.is_open.size(), true);
    }

    std::vector<bool> find_moved_hosts() const {
        std::vector<bool> has_moved(destinations_.table_size());
        for (const Destination& then : earlier_.destinations.all()) {
            const Destination* now = destinations_.find(then.lid);
            if (now != nullptr && now->last_port.node != then.last_port.node)
                has_moved[then.lid.value()] = true;
        }
        return has_moved;
    }

    // A move onto a new cable, or after a host that has moved, is for good.
    void remember_moves(const Tables& tables, const std::vector<bool>& has_moved) {
        const fabric::ForwardingTable none;
        for (const SwitchIndex at : graph_.switches()) {
            for (const Lid lid :
                 fabric::lids_that_differ(before_[at] ? *before_[at] : none, *tables.table_of(at))) {
                const Destination* destination = destinations_.find(lid);
                if (destination == nullptr || destination->home == at) continue;
                if (has_moved[lid.value()] || !new_channels_.empty()) {
                    pre_fault_.forget_moves(lid);
                } else {
                    pre_fault_.note_move(lid, graph_.guid_of(at), exit_before(at, lid),
                                         tables[at][lid.value()]);
                }
            }
        }
    }

    const SwitchGraph& graph_;
    const SwitchGraph& earlier_graph_;
    const Destinations& destinations_;
    const RouterState& earlier_;
    PreFaultRoutes pre_fault_;
    std::vector<DirectedLink> cables_;
    std::vector<ChannelIndex> new_channels_;
    bool has_gained_cable_;
    PerSwitch<SharedTable> before_;
};

}  // namespace

Draft draft_from_scratch(const SwitchGraph& graph, const Destinations& destinations) {
    Ranks ranks = choose_ranks(graph, destinations.hosts());
    Tables tables = tables_from(destinations, PerSwitch<SharedTable>(graph.size()));
    const Assignment everything{.is_open = std::vector<bool>(destinations.table_size(), true),
                                .flows = Flows(graph.channels().size())};
    Flows flows = balance(graph, ranks, destinations, everything, tables);
    return {state_of_whole_fabric(graph, destinations, std::move(ranks), std::move(flows)),
            std::move(tables)};
}

std::optional<Draft> draft_adoption(const SwitchGraph& graph, const Destinations& destinations,
                                    const TableSource& found) {
    PerSwitch<SharedTable> sources;
    for (const SwitchIndex at : graph.switches()) sources.push_back(found(graph.guid_of(at)));
    // A few switches may have rebooted, and most of every route is still there.
    const auto kept = static_cast<std::size_t>(
        std::ranges::count_if(sources, [](const SharedTable& table) { return table != nullptr; }));
    if (2 * kept <= graph.size()) return std::nullopt;

    Tables tables = tables_from(destinations, sources);
    Ranks ranks = choose_ranks(graph, destinations.hosts(), UsedTurns{graph, destinations, tables});
    const Assignment assignment = find_broken_lids(graph, ranks, destinations, tables);
    Flows flows = balance(graph, ranks, destinations, assignment, tables);
    Draft draft{state_of_whole_fabric(graph, destinations, std::move(ranks), std::move(flows)),
                std::move(tables)};
    draft.is_doubtful = 2 * static_cast<std::size_t>(std::ranges::count_if(
                                destinations.all(),
                                [&](const Destination& each) {
                                    return each.is_host() && assignment.is_open[each.lid.value()];
                                })) >
                        destinations.host_count();
    return draft;
}

Draft draft_repair(const SwitchGraph& graph, const Destinations& destinations,
                   const SwitchGraph& earlier_graph, const RouterState& earlier, const TableSource& in_force,
                   bool trusts_earlier) {
    return Repair{graph, destinations, earlier_graph, earlier, in_force}.run(trusts_earlier);
}

}  // namespace weft::routing
