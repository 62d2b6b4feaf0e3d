#include "routing/job_balancer.hpp"

#include <limits>
#include <ranges>

namespace weft::routing {
namespace {

constexpr double overload = 1.01;  // of a channel's rate
constexpr double cost_of_leaving_plain_route = 0.05;
constexpr double least_gain = 0.02;
// A ring that must share a channel had better do so with itself than slow a second job.
constexpr double weight_of_other_rings = 4;

// A collective is as slow as its slowest flow, so the fullest channel must outweigh all the others.
double to_the_eighth(double share) {
    const double square = share * share;
    return square * square * square * square;
}

// From 1 to 1.3, and different in each search. Where every way collides, a ring then tries another, and the
// ring that it meets there may have a free one.
double jitter(ChannelIndex channel, std::uint32_t search) {
    const std::uint32_t scrambled =
        ((channel.value() * 2'654'435'761U) ^ (search * 40'503U)) * 2'246'822'519U;
    return 1 + (0.3 * (scrambled >> 24U) / 256);
}

}  // namespace

JobBalancer::JobBalancer(const SwitchGraph& graph, const Ranks& ranks, const Tables& plain, Tables& tables,
                         JobLoads& loads, FixedLoads fixed)
    : graph_(graph),
      plain_(plain),
      tables_(tables),
      loads_(loads),
      fixed_(std::move(fixed)),
      alternatives_(graph, ranks, plain),
      choices_(graph.size()) {
    share_of_a_bit_.reserve(graph.channels().size());
    for (const Channel& channel : graph.channels()) {
        const std::uint64_t rate = graph.fabric()[channel.port].rate.data().bits_per_second;
        share_of_a_bit_.push_back(rate == 0 ? 0 : 1 / static_cast<double>(rate));
    }
}

bool JobBalancer::crosses_overload(SwitchIndex from, std::int64_t Traffic::* kind) const {
    if (flows_.through(from).*kind == 0) return false;
    for (auto exit = flows_.exit_of(from); exit; exit = flows_.exit_of(graph_[*exit].to)) {
        if (share_of(*exit, loads_[*exit].*kind) > overload) return true;
    }
    return false;
}

double JobBalancer::cost_of(ChannelIndex channel, Traffic traffic) const {
    const auto rise = [&](std::int64_t Traffic::* kind) {
        const double share = fixed_.of_bystanders[channel] + share_of(channel, loads_[channel].*kind);
        return to_the_eighth(share + share_of(channel, traffic.*kind)) - to_the_eighth(share);
    };
    if (traffic.ring == 0) return rise(&Traffic::all_to_all);
    double weight = loads_[channel].ring > 0 ? jitter(channel, searches_) : 1;
    if (fixed_.of_other_jobs[channel].ring > 0) weight *= weight_of_other_rings;
    return rise(&Traffic::all_to_all) + (weight * rise(&Traffic::ring));
}

double JobBalancer::present_cost(SwitchIndex from, Traffic traffic) const {
    double cost = 0;
    for (auto exit = flows_.exit_of(from); exit; exit = flows_.exit_of(graph_[*exit].to)) {
        const SwitchIndex at = graph_.source_of(*exit);
        cost += cost_of(*exit, traffic);
        if (flows_.through(at) == Traffic{} && exit_in(tables_, at) != exit_in(plain_, at))
            cost += cost_of_leaving_plain_route;
    }
    return cost;
}

// A switch that carries other flows to the LID keeps its exit.
double JobBalancer::least_cost(SwitchIndex at, Traffic traffic) {
    if (at == flows_.home()) return 0;
    if (choices_[at].search == searches_) return choices_[at].cost;
    Choice best{searches_, std::numeric_limits<double>::infinity(), exit_in(tables_, at)};
    if (flows_.through(at) != Traffic{}) {
        if (const auto exit = flows_.exit_of(at))
            best.cost = cost_of(*exit, traffic) + least_cost(graph_[*exit].to, traffic);
        return (choices_[at] = best).cost;
    }
    const PortNumber plain_exit = exit_in(plain_, at);
    for (const NextHop& hop : alternatives_.from(at)) {
        ++work_;
        const PortNumber exit = graph_[hop.channel].exit;
        double cost = cost_of(hop.channel, traffic) + (exit == plain_exit ? 0 : cost_of_leaving_plain_route);
        if (cost < best.cost) cost += least_cost(hop.next, traffic);
        if (cost < best.cost) best = {searches_, cost, exit};
    }
    return (choices_[at] = best).cost;
}

bool JobBalancer::reroute(SwitchIndex from) {
    const Traffic traffic = flows_.through(from);
    flows_.send(from, -traffic, loads_);
    ++searches_;
    const bool is_better = least_cost(from, traffic) < (1 - least_gain) * present_cost(from, traffic);
    for (SwitchIndex at = from; is_better && at != flows_.home(); at = graph_[*flows_.exit_of(at)].to)
        tables_.set(at, flows_.lid(), choices_[at].exit);
    flows_.send(from, traffic, loads_);
    return is_better;
}

bool JobBalancer::improve(Flows flows, Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
    flows_.trace(lid, home, inflow);
    alternatives_.start_on(lid, home);
    work_ += 4 * flows_.carriers().size();
    bool may_gain = false;
    const std::vector<SwitchIndex> traced = flows_.carriers();
    for (const SwitchIndex at : std::views::reverse(traced)) {
        if (flows_.through(at) == Traffic{}) continue;
        if (crosses_overload(at, &Traffic::ring)) {
            may_gain |= reroute(at) || flows == Flows::of_rings;
        } else if (flows == Flows::all && (exit_in(tables_, at) != exit_in(plain_, at) ||
                                           crosses_overload(at, &Traffic::all_to_all))) {
            may_gain |= reroute(at);
        }
    }
    for (const SwitchIndex at : flows_.carriers()) {
        if (flows_.through(at) == Traffic{}) tables_.set(at, lid, exit_in(plain_, at));
    }
    return may_gain;
}

}  // namespace weft::routing
