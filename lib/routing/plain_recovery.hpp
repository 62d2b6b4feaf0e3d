// Tables that are taken over hold the jobs' exits, and no record of the plain ones that those displaced. If
// they passed for plain, balance would decay with every restart.
#pragma once

#include "routing/alternatives.hpp"
#include "routing/drafting.hpp"
#include "routing/job_flows.hpp"
#include "routing/router.hpp"

namespace weft::routing {

// The routes, and a graph of their fabric, must outlive it.
class PlainRecovery {
public:
    PlainRecovery(const Routes& adopted, const SwitchGraph& graph);

    // Plain routes to one host merge early, and jobs move few of them. So each switch that carries the job's
    // traffic gets the exit that joins the most other routes, of which the adopted one is then an
    // alternative.
    void merge_routes_to(Lid lid, SwitchIndex home, const Senders::Inflow& inflow);
    Routes routes() &&;

private:
    const Routes& adopted_;
    const SwitchGraph& graph_;
    RouterState state_ = *adopted_.state;
    const Tables found_ = tables_of(graph_, *adopted_.tables, state_.destinations.table_size());
    Tables plain_ = tables_of(graph_, *adopted_.tables, state_.destinations.table_size());
    RouteTracer tracer_{graph_, state_.ranks, state_.destinations};
    Alternatives alternatives_{graph_, state_.ranks, found_};
    JobFlows flows_{graph_, found_};
};

}  // namespace weft::routing
