#include "compare/shapes.hpp"

#include <algorithm>
#include <map>

#include "sim/random.hpp"

namespace weft::compare {
namespace {

std::string port_text(const sim::NodeSpec& node, PortNumber number) {
    if (node.is_switch()) return fmt::format("[{}]", number);
    return fmt::format("[{}]({:x})", number, node.ports[number.value()].guid.value());
}

}  // namespace

sim::Topology dragonfly_plus(unsigned groups, unsigned size) {
    const auto leaf = [](unsigned group, unsigned place) { return fmt::format("leaf{}-{}", group, place); };
    const auto spine = [](unsigned group, unsigned place) { return fmt::format("spine{}-{}", group, place); };
    const auto host = [](unsigned number) { return fmt::format("node{}", number); };
    sim::Topology topology;
    for (unsigned number = 0; number < groups * size * size; ++number) topology.add_host(host(number));
    for (unsigned group = 0; group < groups; ++group) {
        for (unsigned place = 0; place < size; ++place) topology.add_switch(leaf(group, place), 2 * size);
        for (unsigned place = 0; place < size; ++place)
            topology.add_switch(spine(group, place), size + groups);
        for (unsigned pair = 0; pair < size * size; ++pair)
            topology.connect({leaf(group, pair / size)}, {host(group * size * size + pair)});
        for (unsigned pair = 0; pair < size * size; ++pair)
            topology.connect({leaf(group, pair / size)}, {spine(group, pair % size)});
        for (unsigned pair = 0; pair < group * size; ++pair)
            topology.connect({spine(pair / size, pair % size)}, {spine(group, pair % size)});
    }
    return topology;
}

sim::Topology rail_optimised(unsigned groups, unsigned machines_in_a_group, unsigned rails) {
    const unsigned cards = groups * machines_in_a_group * rails;
    const auto card = [&](unsigned number) {
        return fmt::format("gpu{:03} mlx5_{}", number / rails, number % rails);
    };
    const auto leaf = [](unsigned number) { return fmt::format("leaf{:02}", number); };
    const auto spine = [](unsigned number) { return fmt::format("spine{:02}", number); };
    sim::Topology topology;
    for (unsigned number = 0; number < cards; ++number) topology.add_host(card(number));
    for (unsigned number = 0; number < groups * rails; ++number)
        topology.add_switch(leaf(number), 2 * machines_in_a_group);
    for (unsigned number = 0; number < machines_in_a_group; ++number)
        topology.add_switch(spine(number), groups * rails);
    for (unsigned number = 0; number < cards; ++number)
        topology.connect({leaf((number / rails / machines_in_a_group * rails) + (number % rails))},
                         {card(number)});
    for (unsigned number = 0; number < cards; ++number)
        topology.connect({leaf(number / machines_in_a_group)}, {spine(number % machines_in_a_group)});
    return topology;
}

bool joins_switches(const sim::Topology& topology, const sim::Cable& cable) {
    return topology.nodes[cable.one.node].is_switch() && topology.nodes[cable.other.node].is_switch();
}

sim::Topology with_cables_cut(sim::Topology topology, unsigned percent) {
    const auto can_go = [&](const sim::Cable& cable) { return joins_switches(topology, cable); };
    sim::Random random{1};
    for (auto left = (std::ranges::count_if(topology.cables, can_go) * percent + 50) / 100; left > 0;) {
        const auto cable =
            topology.cables.begin() + static_cast<std::ptrdiff_t>(random.below(topology.cables.size()));
        if (!can_go(*cable)) continue;
        topology.cables.erase(cable);
        --left;
    }
    return topology;
}

std::string label_of(const sim::NodeSpec& node) {
    return fmt::format("\"{}-{:016x}\"", node.is_switch() ? 'S' : 'H', node.guid.value());
}

std::string text_of(const sim::Topology& topology) {
    Indexed<sim::NodeIndex, std::map<PortNumber, sim::CableEnd>> peers(topology.nodes.size());
    for (const sim::Cable& cable : topology.cables) {
        peers[cable.one.node][cable.one.port] = cable.other;
        peers[cable.other.node][cable.other.port] = cable.one;
    }
    std::string text;
    for (const sim::NodeIndex index : topology.nodes.indices()) {
        const sim::NodeSpec& node = topology.nodes[index];
        const bool is_switch = node.is_switch();
        text += fmt::format("vendid=0x2c9\nsysimgguid={0:#x}\n{1}guid={0:#x}\n{2}\t{3} {4}\t\t# \"{5}\"{6}\n",
                            node.guid.value(), is_switch ? "switch" : "ca", is_switch ? "Switch" : "Ca",
                            peers[index].rbegin()->first, label_of(node), node.description,
                            is_switch ? " enhanced port 0 lid 0 lmc 0" : "");
        for (const auto& [number, end] : peers[index]) {
            const sim::NodeSpec& peer = topology.nodes[end.node];
            text +=
                fmt::format("{}\t{}{}\t\t# {}\"{}\" lid 0 4xEDR\n", port_text(node, number), label_of(peer),
                            port_text(peer, end.port), is_switch ? "" : "lid 0 lmc 0 ", peer.description);
        }
        text += '\n';
    }
    return text;
}

std::size_t host_count(const sim::Topology& topology) {
    return std::ranges::count(topology.nodes, false, &sim::NodeSpec::is_switch);
}

const sim::NodeSpec& host_at(const sim::Topology& topology, std::size_t place) {
    return topology.nodes[sim::NodeIndex{place}];
}

std::string membership_line(const sim::Topology& topology, std::size_t tenant, std::size_t host) {
    return fmt::format("t{}={:#x},ipoib : {}=full;\n", tenant, 0x10 + tenant,
                       host_at(topology, host).ports[1].guid);
}

std::string four_tenants(const sim::Topology& topology) {
    std::string conf{limited_default_partition};
    for (std::size_t host = 0; host < std::min<std::size_t>(256, host_count(topology) - 1); ++host)
        conf += membership_line(topology, host % 4, host);
    return conf;
}

}  // namespace weft::compare
