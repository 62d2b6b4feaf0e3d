// A job's traffic to one LID, as the tables carry it.
#pragma once

#include "routing/job_traffic.hpp"
#include "routing/tables.hpp"

namespace weft::routing {

using JobLoads = PerChannel<Traffic>;

// The graph and the tables must outlive it. The tables have no loop.
class JobFlows {
public:
    JobFlows(const SwitchGraph& graph, const Tables& tables)
        : graph_(graph), tables_(tables), through_(graph.size()), is_listed_(graph.size()) {}

    // Starts over for another LID, in the same memory.
    void trace(Lid lid, SwitchIndex home, const Senders::Inflow& inflow);

    Lid lid() const { return lid_; }
    SwitchIndex home() const { return home_; }
    // The switches that have carried any of it, but the home. Those that were traced come nearest first.
    const std::vector<SwitchIndex>& carriers() const { return carriers_; }
    Traffic through(SwitchIndex at) const { return through_[at]; }
    // Nothing at the home, or where the route breaks off.
    std::optional<ChannelIndex> exit_of(SwitchIndex at) const {
        return at == home_ ? std::nullopt : graph_.channel_at(at, tables_[at][lid_.value()]);
    }

    void add_to(JobLoads& loads) const;
    void take_from(JobLoads& loads) const;
    // Along the route from this switch, as the tables have it now.
    void send(SwitchIndex from, Traffic traffic, JobLoads& loads);

private:
    const SwitchGraph& graph_;
    const Tables& tables_;
    Lid lid_;
    SwitchIndex home_;
    PerSwitch<Traffic> through_;
    PerSwitch<std::uint8_t> is_listed_;
    std::vector<SwitchIndex> carriers_;
};

}  // namespace weft::routing
