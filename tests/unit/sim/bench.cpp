#include "bench.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

struct TreeNode {
    NodeIndex node;
    Exits exits;
    std::size_t parent = 0;
    unsigned way_up = 0;
};

std::vector<TreeNode> spanning_tree(const Hardware& hardware) {
    std::vector<TreeNode> tree{{}};
    for (std::size_t next = 0; next < tree.size(); ++next) {
        for (const PortIndex index : hardware[tree[next].node].all_ports()) {
            if (!hardware[index].peer) continue;
            const Port& far = hardware[*hardware[index].peer];
            if (std::ranges::count(tree, far.node, &TreeNode::node) > 0) continue;
            tree.push_back({far.node, tree[next].exits, next, far.number.value()});
            tree.back().exits.push_back(hardware[index].number.value());
        }
    }
    return tree;
}

unsigned exit_toward(const std::vector<TreeNode>& tree, std::size_t from, std::size_t to) {
    if (from == to) return 0;
    for (; to != 0; to = tree[to].parent) {
        if (tree[to].parent == from) return tree[to].exits.back();
    }
    return tree[from].way_up;
}

Lid lid_for(const TreeNode& entry) {
    return Lid{entry.node.value() + 1};
}

}  // namespace

mad::Packet directed(const Exits& exits, wire::Method method, wire::AttributeId attribute,
                     std::uint32_t modifier) {
    wire::DirectedRoute route;
    for (const unsigned exit : exits) route = route.then(PortNumber{exit}).value();
    return {mad::Address::directed(), wire::directed_smp(route, method, attribute, modifier)};
}

mad::Packet by_lid(Lid lid, wire::MadClass mad_class, wire::Method method, wire::AttributeId attribute) {
    const bool is_smp = mad_class == wire::MadClass::subnet;
    mad::Packet packet{is_smp ? mad::Address{.lid = lid} : mad::Address::general_services(lid, 0)};
    packet.mad.set_header({.mad_class = mad_class, .method = method, .attribute = attribute});
    return packet;
}

Topology two_hosts(const Model& model) {
    Topology topology;
    topology.add_host("a", 1, model);
    topology.add_host("b", 1, model);
    topology.add_switch("s", 4, model);
    topology.connect({"a"}, {"s"});
    topology.connect({"b"}, {"s"});
    return topology;
}

std::optional<wire::Mad> Bench::ask(const mad::Packet& request) {
    const auto is_answer = [](const mad::Packet& packet) { return packet.mad.header().is_response(); };
    const unsigned unanswered = program.unanswered;
    EXPECT_THAT(program.transport->send(request, 1ms), test::Succeeds());
    EXPECT_TRUE(loop.run_until(
        [&] { return program.unanswered > unanswered || std::ranges::any_of(program.received, is_answer); }));
    const auto found = std::ranges::find_if(program.received, is_answer);
    if (found == program.received.end()) return std::nullopt;
    const wire::Mad answer = found->mad;
    program.received.erase(found);
    return answer;
}

wire::Status Bench::status_of_get(const Exits& exits, wire::AttributeId attribute, std::uint32_t modifier) {
    return ask(directed(exits, wire::Method::get, attribute, modifier)).value().header().status;
}

wire::Status Bench::change_port(const Exits& exits, unsigned port,
                                const std::function<void(wire::PortInfo&)>& change) {
    wire::PortInfo info = wire::as_unchanged(get<wire::PortInfo>(exits, port));
    change(info);
    return set(exits, port, info);
}

wire::Status Bench::set_state(const Exits& exits, unsigned port, wire::PortState state) {
    return change_port(exits, port, [&](wire::PortInfo& info) { info.state = state; });
}

void Bench::set_route(const Exits& exits, Lid lid, unsigned exit) {
    const std::uint32_t number = lid.value() / wire::LftBlock::size;
    auto block = get<wire::LftBlock>(exits, number);
    block.entries[lid.value() % wire::LftBlock::size] = PortNumber{exit};
    EXPECT_EQ(set(exits, number, block), wire::Status::ok);
}

void Bench::set_keys(const Exits& exits, unsigned port, std::initializer_list<unsigned> keys) {
    wire::PKeyBlock block;
    std::ranges::transform(keys, block.entries.begin(), [](unsigned key) { return PKey{key}; });
    EXPECT_EQ(set(exits, wire::PKeyBlock::modifier(PortNumber{port}, 0), block), wire::Status::ok);
}

void Bench::bring_up() {
    const Hardware& hardware = network.hardware();
    const std::vector<TreeNode> tree = spanning_tree(hardware);
    for (std::size_t at = 0; at < tree.size(); ++at) {
        change_port(tree[at].exits, 0, [&](wire::PortInfo& info) {
            info.lid = lid_for(tree[at]);
            info.sm_lid = Lid{1};
        });
        if (!hardware[tree[at].node].is_switch()) continue;
        set(tree[at].exits, 0,
            wire::SwitchInfo{.linear_fdb_top = Lid{hardware.nodes().size()}, .port_state_change = true});
        for (std::size_t to = 0; to < tree.size(); ++to) {
            set_route(tree[at].exits, lid_for(tree[to]), exit_toward(tree, at, to));
        }
    }
    for (const wire::PortState state : {wire::PortState::armed, wire::PortState::active}) {
        for (const TreeNode& entry : tree) {
            for (const PortIndex port : hardware[entry.node].all_ports()) {
                if (hardware[port].is_up()) set_state(entry.exits, hardware[port].number.value(), state);
            }
        }
    }
}

}  // namespace weft::sim
