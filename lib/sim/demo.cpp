#include "sim/demo.hpp"

namespace weft::sim {
namespace {

std::optional<PortIndex> first_port_between_switches(const Hardware& hardware) {
    for (const PortIndex port : hardware.ports().indices()) {
        const std::optional<PortIndex> peer = hardware[port].peer;
        if (peer && hardware.node_of(port).is_switch() && hardware.node_of(*peer).is_switch()) return port;
    }
    return std::nullopt;
}

}  // namespace

Topology demo_topology() {
    constexpr unsigned leaves = 4;
    constexpr unsigned gpus_per_leaf = 8;
    constexpr unsigned first_uplink = 17;
    constexpr unsigned uplinks = 8;
    const auto leaf = [](unsigned index) { return fmt::format("leaf{:02}", index + 1); };
    const auto gpu = [](unsigned index) { return fmt::format("gpu{:03} mlx5_0", index + 1); };

    Topology topology;
    topology.add_host("mgmt01 mlx5_0");
    for (unsigned index = 0; index < leaves * gpus_per_leaf; ++index) topology.add_host(gpu(index));
    topology.add_host("storage01 mlx5_0");
    topology.add_host("storage02 mlx5_0");
    for (unsigned index = 0; index < leaves; ++index) topology.add_switch(leaf(index), 24);
    topology.add_switch("spine01", 24);
    topology.add_switch("spine02", 24);

    for (unsigned index = 0; index < leaves * gpus_per_leaf; ++index) {
        topology.connect({gpu(index)}, {leaf(index / gpus_per_leaf)});
    }
    topology.connect({"mgmt01"}, {"leaf01"});
    topology.connect({"storage01"}, {"leaf03"});
    topology.connect({"storage02"}, {"leaf04"});
    for (unsigned index = 0; index < leaves; ++index) {
        for (unsigned uplink = 0; uplink < uplinks; ++uplink) {
            topology.connect({leaf(index), first_uplink + uplink},
                             {uplink < uplinks / 2 ? "spine01" : "spine02"});
        }
    }
    return topology;
}

DemoTrouble start_demo_traffic(Network& network) {
    const Hardware& hardware = network.hardware();
    const auto name_of = [&](PortIndex port) {
        return PortName{hardware.node_of(port).id, hardware[port].number.value()};
    };
    std::vector<PortIndex> hosts = hardware.host_ports();
    std::erase_if(hosts, [&](PortIndex port) { return !hardware[port].peer; });

    DemoTrouble trouble;
    if (hosts.size() > 1) trouble.hot_spot = trouble.bad_cable = name_of(hosts[1]);
    if (const auto trunk = first_port_between_switches(hardware)) trouble.bad_cable = name_of(*trunk);

    network.traffic().set_background(0.15);
    network.traffic().set_hot_spot(trouble.hot_spot);
    if (trouble.bad_cable) network.traffic().set_cable_errors(*trouble.bad_cable, {});
    return trouble;
}

}  // namespace weft::sim
