#include "routing/transit.hpp"

#include <numeric>

namespace weft::routing {
namespace {

constexpr std::size_t most_samples = 64;
// Whole numbers keep ties exact; this many to a flow survive being split at every hop.
constexpr std::uint64_t units_per_flow = 1U << 20U;

}  // namespace

Transit::Transit(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts)
    : graph_(graph), flows_(graph.size()), through_(graph.size()) {
    const std::size_t total = std::accumulate(hosts.begin(), hosts.end(), std::size_t{0});
    const std::size_t stride = (total / most_samples) + 1;
    std::size_t passed = 0;
    for (const SwitchIndex home : graph.switches()) {
        passed += hosts[home];
        if (passed >= stride) sample(home, passed / stride, hosts);
        passed %= stride;
    }
    for (const SwitchIndex index : graph.switches()) add_up(index);
}

void Transit::sample(SwitchIndex home, std::uint64_t weight, const PerSwitch<std::uint32_t>& hosts) {
    PerSwitch<Flow> flows(graph_.size());
    flows[home].distance = 0;
    std::vector<SwitchIndex> nearest_first{home};
    for (std::size_t done = 0; done < nearest_first.size(); ++done) {
        const SwitchIndex near = nearest_first[done];
        for (const ChannelIndex channel : graph_.channels_from(near)) {
            Flow& far = flows[graph_[channel].to];
            if (far.distance == unreached) nearest_first.push_back(graph_[channel].to);
            if (far.distance <= flows[near].distance) continue;
            far.distance = flows[near].distance + 1;
            far.exits_left = ++far.exits;
        }
    }
    for (std::size_t left = nearest_first.size() - 1; left > 0; --left) {
        const SwitchIndex far = nearest_first[left];
        Flow& flow = flows[far];
        flow.per_exit = (flow.arriving + hosts[far] * weight * units_per_flow) / flow.exits;
        for (const ChannelIndex channel : graph_.channels_from(far)) {
            Flow& next = flows[graph_[channel].to];
            if (next.distance < flow.distance) next.arriving += flow.per_exit;
        }
    }
    for (const SwitchIndex index : graph_.switches()) flows_[index].push_back(flows[index]);
}

void Transit::withdraw(SwitchIndex index) {
    for (const ChannelIndex channel : graph_.channels_from(index)) {
        const SwitchIndex neighbour = graph_[channel].to;
        for (std::size_t each = 0; each < flows_[neighbour].size(); ++each) {
            const Flow& gone = flows_[index][each];
            Flow& flow = flows_[neighbour][each];
            if (gone.distance > flow.distance) flow.arriving -= gone.per_exit;
            if (gone.distance < flow.distance) --flow.exits_left;
        }
        add_up(neighbour);
    }
}

void Transit::add_up(SwitchIndex index) {
    through_[index] = 0;
    for (const Flow& flow : flows_[index]) {
        if (flow.arriving > 0 && flow.exits > 0)
            through_[index] += flow.arriving * flow.exits_left / flow.exits;
    }
}

}  // namespace weft::routing
