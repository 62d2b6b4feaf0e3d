// Every switch's exit for one LID, while that is being chosen.
#pragma once

#include <cstdint>

#include "routing/next_hops.hpp"
#include "routing/route_tracer.hpp"

namespace weft::routing {

// The pairs of hosts whose route uses a channel, times the channel's price.
using Load = std::int64_t;

struct Loads {
    Loads(const SwitchGraph& graph, const Flows& flows);
    void add(ChannelIndex channel, std::int64_t flow) { of[channel] += flow * prices[channel]; }

    PerChannel<Load> prices;  // a slow cable fills sooner
    PerChannel<Load> of;
};

// Senders that see the same loads make the same choice. That suits a new LID, but would double the load of
// one cable when they are all driven off another.
enum class Placement : std::uint8_t { merge, scatter };

// All that it is given must outlive it, and the next hops must stay as they are.
class Tree {
public:
    // With no exit yet.
    Tree(const SwitchGraph& graph, const NextHops& next_hops, const PerSwitch<std::uint32_t>& hosts)
        : graph_(&graph), next_hops_(&next_hops), hosts_(&hosts), exits_(graph.size()) {}

    // Takes this exit, if it is permitted.
    bool offer(SwitchIndex at, PortNumber exit);
    // Takes the permitted ones of those that the tables began with, and counts them.
    std::size_t recall(const Tables& tables, Lid lid);
    // Gives each switch that has no exit the one with the least load on the whole path home.
    void complete(const Loads& loads, Placement placement);

    // These need a complete tree.
    const NextHop& exit_of(SwitchIndex at) const { return *exits_[at]; }
    PerSwitch<std::uint32_t> flows() const;  // through each switch, with one from every host
    void add_to(Loads& loads) const;
    // How much it would add to the sum of the squares of the loads.
    double cost_on(const Loads& loads) const;
    PerSwitch<PortNumber> exits() const;  // with no route at the home

private:
    const SwitchGraph* graph_;
    const NextHops* next_hops_;
    const PerSwitch<std::uint32_t>* hosts_;
    PerSwitch<const NextHop*> exits_;
};

}  // namespace weft::routing
