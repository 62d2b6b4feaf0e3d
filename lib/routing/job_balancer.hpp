// Moves jobs' flows off the channels that are overloaded, one switch's exit for one LID at a time. A flow
// that has room stays on its plain route, which is the best for whatever else is sent to that LID.
#pragma once

#include "routing/alternatives.hpp"
#include "routing/job_flows.hpp"

namespace weft::routing {

// What the channels carry that the balancer cannot move.
struct FixedLoads {
    JobLoads of_other_jobs;
    PerChannel<double> of_bystanders;  // the share that is left to hosts outside the jobs
};

// All that it is given by reference must outlive it.
class JobBalancer {
public:
    enum class Flows : std::uint8_t { all, of_rings };

    JobBalancer(const SwitchGraph& graph, const Ranks& ranks, const Tables& plain, Tables& tables,
                JobLoads& loads, FixedLoads fixed);

    // The LID's traffic is in the loads. Returns whether another round may gain more.
    bool improve(Flows flows, Lid lid, SwitchIndex home, const Senders::Inflow& inflow);
    std::size_t work() const { return work_ + alternatives_.work(); }  // the channels that it has looked at

private:
    struct Choice {
        std::uint32_t search = 0;  // for which this holds
        double cost = 0;
        PortNumber exit;
    };

    PortNumber exit_in(const Tables& tables, SwitchIndex at) const {
        return tables[at][flows_.lid().value()];
    }
    double share_of(ChannelIndex channel, std::int64_t load) const {
        return static_cast<double>(load) * share_of_a_bit_[channel];
    }
    bool crosses_overload(SwitchIndex from, std::int64_t Traffic::* kind) const;
    double cost_of(ChannelIndex channel, Traffic traffic) const;
    double present_cost(SwitchIndex from, Traffic traffic) const;
    double least_cost(SwitchIndex at, Traffic traffic);
    bool reroute(SwitchIndex from);

    const SwitchGraph& graph_;
    const Tables& plain_;
    Tables& tables_;
    JobLoads& loads_;
    FixedLoads fixed_;
    PerChannel<double> share_of_a_bit_;  // a second
    Alternatives alternatives_;
    JobFlows flows_{graph_, tables_};
    PerSwitch<Choice> choices_;
    std::uint32_t searches_ = 0;
    std::size_t work_ = 0;
};

}  // namespace weft::routing
