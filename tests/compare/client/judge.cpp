#include <algorithm>
#include <deque>
#include <fstream>
#include <set>
#include <stdexcept>

#include "base/text.hpp"
#include "compare/client/port.hpp"
#include "compare/client/verbs.hpp"
#include "fabric/builder.hpp"
#include "routing/bandwidth.hpp"
#include "routing/check.hpp"
#include "sim/topology.hpp"
#include "support/collectives.hpp"
#include "wire/smp.hpp"

namespace weft::compare {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;
using wire::LftBlock;
using Tables = fabric::PerNode<fabric::ForwardingTable>;

ClientPort::Answer good_answer(ClientPort& port) {
    const ClientPort::Answer answer = port.receive();
    if (!answer.is_good) throw std::runtime_error{"a device did not answer"};
    return answer;
}

Fabric fabric_of(const sim::Topology& topology, const wire::NodeInfo& local) {
    fabric::FabricBuilder builder;
    for (const sim::NodeSpec& node : topology.nodes) {
        builder.add_node({.guid = node.guid,
                          .type = node.type,
                          .port_count = static_cast<std::uint8_t>(node.port_count())});
        for (const PortNumber number : IdRange<PortNumber>{0, node.is_switch() ? 1 : node.ports.size()}) {
            const sim::PortSpec& spec = node.ports[number.value()];
            if (spec.lid != Lid{}) builder.port({node.guid, number}) = {.guid = spec.guid, .lid = spec.lid};
        }
    }
    for (const sim::Cable& cable : topology.cables) {
        const fabric::PortId one{topology.nodes[cable.one.node].guid, cable.one.port};
        const fabric::PortId other{topology.nodes[cable.other.node].guid, cable.other.port};
        builder.connect(one, other);
        for (const fabric::PortId end : {one, other}) {
            builder.port(end).state = wire::PortState::active;
            builder.port(end).rate = cable.rate;
        }
    }
    builder.set_manager_port({local.node_guid, local.arrival_port});
    return builder.build();
}

fabric::PerNode<std::optional<wire::DirectedRoute>> ways_to_switches(const Fabric& fabric) {
    fabric::PerNode<std::optional<wire::DirectedRoute>> ways(fabric.nodes().size());
    const PortIndex own_port = *fabric.manager_port();
    ways[fabric[own_port].node].emplace();
    for (std::deque frontier{fabric[own_port].node}; !frontier.empty(); frontier.pop_front()) {
        for (const PortIndex port : fabric.ports_of(frontier.front())) {
            const std::optional<PortIndex> peer = fabric[port].peer;
            if (!peer || !fabric.node_of(*peer).is_switch() || ways[fabric[*peer].node]) continue;
            if (!fabric.node_of(port).is_switch() && port != own_port) continue;
            ways[fabric[*peer].node] = ways[frontier.front()].value().then(fabric[port].number);
            frontier.push_back(fabric[*peer].node);
        }
    }
    return ways;
}

Tables read_tables(ClientPort& port, const Fabric& fabric) {
    const Lid top = std::ranges::max(fabric.ports(), {}, &fabric::Port::lid).lid;
    const std::size_t blocks = top.value() / LftBlock::size + 1;
    const std::size_t requests = fabric.switches().size() * blocks;
    const auto ways = ways_to_switches(fabric);
    Tables tables(fabric.nodes().size());
    for (std::uint32_t sent = 0, answered = 0; answered < requests; ++answered) {
        for (; sent < std::min(requests, answered + client_window); ++sent) {
            port.send(wire::directed_smp(ways[fabric.switches()[sent / blocks]].value(), wire::Method::get,
                                         LftBlock::id, static_cast<std::uint32_t>(sent % blocks)),
                      sent);
        }
        const ClientPort::Answer answer = good_answer(port);
        fabric::ForwardingTable& table = tables[fabric.switches().at(answer.number / blocks)];
        table.resize(blocks * LftBlock::size);
        std::ranges::copy(answer.mad.payload<LftBlock>().entries,
                          &table[answer.number % blocks * LftBlock::size]);
    }
    return tables;
}

// Copies the entries on the way from a switch to a host, and tells whether they lead there.
bool copy_route(const Fabric& fabric, const Tables& tables, NodeIndex from, PortIndex host, Tables& copies) {
    const Lid lid = fabric[host].lid;
    for (std::size_t hops = 0; hops < fabric.switches().size(); ++hops) {
        const PortNumber exit = fabric::exit_for(tables[from], lid);
        const std::optional<PortIndex> port = fabric.find_port(from, exit);
        if (!port || !fabric[*port].peer) return false;
        copies[from].resize(tables[from].size(), wire::no_route);
        copies[from][lid.value()] = exit;
        if (!fabric.node_of(*fabric[*port].peer).is_switch()) return fabric[*port].peer == host;
        from = fabric[*fabric[*port].peer].node;
    }
    return false;
}

std::vector<fabric::Rail> rails_in(const std::filesystem::path& path) {
    std::vector<fabric::Rail> rails;
    std::ifstream file{path};
    for (std::string line; std::getline(file, line);) {
        fabric::Rail& rail = rails.emplace_back();
        for (const std::string_view word : split(line, ' ')) rail.push_back(parse_guid(word).value());
    }
    return rails;
}

}  // namespace

// Some of OpenSM's engines make no promise about routes to and from switches, so only those between hosts
// count.
void judge_routes(const std::filesystem::path& topology_file, const std::filesystem::path& rails_file) {
    const Result<sim::Topology> topology = sim::read_topology(topology_file);
    if (!topology) throw std::runtime_error{topology.error().message};
    ClientPort port{wire::MadClass::subnet_directed};
    port.send(wire::directed_smp({}, wire::Method::get, wire::NodeInfo::id, 0), 0);
    const Fabric fabric = fabric_of(*topology, good_answer(port).mad.payload<wire::NodeInfo>());
    const Tables tables = read_tables(port, fabric);

    std::vector<PortIndex> hosts;
    std::set<NodeIndex> their_switches;
    for (const PortIndex end : fabric.ports().indices()) {
        const std::optional<PortIndex> peer = fabric[end].peer;
        if (fabric.node_of(end).is_switch() || !peer || !fabric.node_of(*peer).is_switch()) continue;
        hosts.push_back(end);
        their_switches.insert(fabric[*peer].node);
    }
    Tables in_use(tables.size());
    std::size_t missing = 0;
    for (const NodeIndex from : their_switches) {
        for (const PortIndex host : hosts) missing += copy_route(fabric, tables, from, host, in_use) ? 0 : 1;
    }
    fabric::ForwardingTables judged(tables.size());
    for (const NodeIndex node : fabric.switches())
        judged[node] = std::make_shared<const fabric::ForwardingTable>(std::move(in_use[node]));
    const std::vector<fabric::Rail> rails = rails_in(rails_file);
    const test::CollectiveBandwidth jobs = rails.empty() || missing > 0
                                               ? test::CollectiveBandwidth{}
                                               : test::collective_bandwidth(fabric, judged, rails);
    fmt::print("{} {:d} {} {} {}\n", missing, !routing::check(fabric, judged).credit_loop.empty(),
               routing::permutation_bandwidth(fabric, judged), jobs.ring, jobs.all_to_all);
}

}  // namespace weft::compare
