#include "routing/plain_recovery.hpp"

namespace weft::routing {

PlainRecovery::PlainRecovery(const Routes& adopted, const SwitchGraph& graph)
    : adopted_(adopted), graph_(graph) {}

void PlainRecovery::merge_routes_to(Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
    constexpr std::int64_t most_joined_by_a_moved_route = 8;
    const auto before = tracer_.flows_to(found_, lid);
    PerSwitch<std::int64_t> through(graph_.size());
    for (const auto& [channel, flow] : before) through[graph_.source_of(channel)] = flow;
    flows_.trace(lid, home, inflow);
    alternatives_.start_on(lid, home);

    bool has_changed = false;
    for (const SwitchIndex at : flows_.carriers()) {
        const std::optional<ChannelIndex> exit = flows_.exit_of(at);
        if (!exit || graph_[*exit].to == home) continue;
        // Where faults have scattered the routes, no way stands out, and the exit is taken for plain.
        std::int64_t to_beat = 2 * (through[graph_[*exit].to] - through[at]);
        if (to_beat >= most_joined_by_a_moved_route * through[at]) continue;
        for (const NextHop& hop : alternatives_.from(at)) {
            if (hop.next == graph_[*exit].to || through[hop.next] <= to_beat) continue;
            to_beat = through[hop.next];
            plain_.set(at, lid, graph_[hop.channel].exit);
            has_changed = true;
        }
    }
    if (!has_changed) return;
    for (const auto& [channel, flow] : before) state_.flows[channel] -= flow;
    for (const auto& [channel, flow] : tracer_.flows_to(plain_, lid)) state_.flows[channel] += flow;
}

Routes PlainRecovery::routes() && {
    fabric::ForwardingTables tables = *adopted_.tables;
    for (const SwitchIndex at : graph_.switches()) tables[graph_.node_of(at)] = plain_.table_of(at);
    Routes plain = adopted_;
    plain.verdict =
        check_change({*adopted_.fabric, *adopted_.tables, adopted_.verdict}, *adopted_.fabric, tables);
    plain.tables = shared_if_same(std::move(tables), adopted_.tables);
    plain.state = std::make_shared<const RouterState>(std::move(state_));
    return plain;
}

}  // namespace weft::routing
