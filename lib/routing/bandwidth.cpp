#include "routing/bandwidth.hpp"

#include <algorithm>
#include <random>

namespace weft::routing {
namespace {

using fabric::PortIndex;

// Appends the ports by which the flow goes from switch to switch, and says whether it arrives.
bool follow_flow(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables, PortIndex from,
                 PortIndex to, std::vector<PortIndex>& exits) {
    std::optional<PortIndex> arrival = fabric[from].peer;
    for (std::size_t hops = 0; arrival && hops <= fabric.switches().size(); ++hops) {
        const fabric::NodeIndex node = fabric[*arrival].node;
        if (!tables[node]) break;
        const std::optional<PortIndex> exit =
            fabric.find_port(node, fabric::exit_for(*tables[node], fabric[to].lid));
        arrival = exit ? fabric[*exit].peer : std::nullopt;
        if (arrival && arrival != to) exits.push_back(*exit);
    }
    return arrival == to;
}

double sum_of_shares(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables,
                     const std::vector<PortIndex>& ring) {
    std::vector<PortIndex> exits;
    std::vector<std::size_t> ends;  // of each flow's
    for (std::size_t index = 0; index < ring.size(); ++index) {
        if (follow_flow(fabric, tables, ring[index], ring[(index + 1) % ring.size()], exits))
            ends.push_back(exits.size());
        exits.resize(ends.empty() ? 0 : ends.back());
    }
    fabric::PerPort<unsigned> flows(fabric.ports().size());
    for (const PortIndex exit : exits) ++flows[exit];
    double sum = 0;
    std::size_t next = 0;
    for (const std::size_t end : ends) {
        unsigned most = 1;
        for (; next < end; ++next) most = std::max(most, flows[exits[next]]);
        sum += 1.0 / most;
    }
    return sum;
}

}  // namespace

double permutation_bandwidth(const fabric::Fabric& fabric, const fabric::ForwardingTables& tables) {
    constexpr int rounds = 50;
    std::vector<PortIndex> hosts = fabric.end_ports();
    std::erase_if(
        hosts, [&](PortIndex port) { return fabric.node_of(port).is_switch() || fabric[port].lid == Lid{}; });
    if (hosts.empty()) return 1;
    std::mt19937 random{1};
    double sum = 0;
    for (int round = 0; round < rounds; ++round) {
        std::shuffle(hosts.begin(), hosts.end(), random);
        sum += sum_of_shares(fabric, tables, hosts);
    }
    return sum / rounds / static_cast<double>(hosts.size());
}

}  // namespace weft::routing
