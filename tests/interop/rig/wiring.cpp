#include "interop/rig/wiring.hpp"

#include <algorithm>

namespace weft::test {
namespace {

std::string numbered(std::string_view stem, unsigned number) {
    return fmt::format("{}{}", stem, number);
}

std::uint64_t node_guid_at(std::size_t index) {
    return 0x0002'c903'0000'0000 + 16 * (index + 1);
}

}  // namespace

std::size_t Wiring::index_of(const std::string& name) const {
    return std::ranges::find(nodes_, name, &Node::name) - nodes_.begin();
}

void Wiring::connect(const End& one, const End& other, const std::string& rate) {
    nodes_.at(index_of(one.node)).peers[one.port] = other;
    nodes_.at(index_of(other.node)).peers[other.port] = one;
    if (rate.empty()) return;
    for (const End& end : {one, other}) nodes_.at(index_of(end.node)).rates[end.port] = rate;
}

Guid Wiring::port_guid(const End& end) const {
    const std::size_t index = index_of(end.node);
    return Guid{node_guid_at(index) + (nodes_.at(index).is_switch ? 0 : end.port)};
}

std::size_t Wiring::cable_count() const {
    std::size_t ends = 0;
    for (const Node& node : nodes_) ends += node.peers.size();
    return ends / 2;
}

std::string Wiring::text() const {
    std::string text;
    for (const Node& node : nodes_) {
        text += fmt::format("{}guid={:#x}\n{} {} \"{}\"\n", node.is_switch ? "switch" : "ca",
                            node_guid_at(index_of(node.name)), node.is_switch ? "Switch" : "Hca", node.ports,
                            node.name);
        for (const auto& [port, peer] : node.peers) {
            text += fmt::format("[{}] \"{}\"[{}]", port, peer.node, peer.port);
            if (node.rates.contains(port))
                text += fmt::format("\t# {}\"{}\" lid 0 {}", node.is_switch ? "" : "lid 0 lmc 0 ", peer.node,
                                    node.rates.at(port));
            text += '\n';
        }
        text += '\n';
    }
    return text;
}

Wiring leaves_and_spines(unsigned leaves, unsigned spines, unsigned hosts_per_leaf) {
    Wiring wiring;
    for (unsigned host = 1; host <= leaves * hosts_per_leaf; ++host) wiring.add_host(numbered("h", host));
    for (unsigned spine = 1; spine <= spines; ++spine) wiring.add_switch(numbered("spine", spine), leaves);
    for (unsigned leaf = 1; leaf <= leaves; ++leaf) {
        const std::string name = numbered("leaf", leaf);
        wiring.add_switch(name, hosts_per_leaf + spines);
        for (unsigned port = 1; port <= hosts_per_leaf; ++port) {
            wiring.connect({name, port}, {numbered("h", (leaf - 1) * hosts_per_leaf + port)});
        }
        for (unsigned spine = 1; spine <= spines; ++spine) {
            wiring.connect({name, hosts_per_leaf + spine}, {numbered("spine", spine), leaf});
        }
    }
    return wiring;
}

Wiring ring_of_switches(unsigned switches) {
    Wiring wiring;
    for (unsigned number = 1; number <= switches; ++number) {
        wiring.add_host(numbered("h", number));
        wiring.add_switch(numbered("s", number), 3);
        wiring.connect({numbered("h", number)}, {numbered("s", number), 1});
    }
    for (unsigned number = 1; number <= switches; ++number) {
        wiring.connect({numbered("s", number), 2}, {numbered("s", number % switches + 1), 3});
    }
    return wiring;
}

}  // namespace weft::test
