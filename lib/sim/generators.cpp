#include <span>
#include <stdexcept>

#include "sim/random.hpp"
#include "sim/topology.hpp"

namespace weft::sim {
namespace {

// Lays cables by index, and gives each switch as many ports as it turns out to need.
class Installer {
public:
    explicit Installer(unsigned hosts) {
        for (unsigned host = 1; host <= hosts; ++host)
            topology_.add_host(fmt::format("gpu{:03} mlx5_0", host));
    }

    std::vector<NodeIndex> add_switches(std::string_view role, unsigned count, unsigned hosts_each = 0) {
        std::vector<NodeIndex> added;
        for (unsigned number = 1; number <= count; ++number) {
            added.emplace_back(topology_.nodes.size());
            topology_.add_switch(fmt::format("{}{:02}", role, number), spare_ports);
            for (unsigned host = 0; host < hosts_each; ++host) {
                topology_.cables.push_back(
                    {{NodeIndex{hosts_cabled_++}, PortNumber{1}}, new_port(added.back())});
            }
        }
        return added;
    }

    void join(NodeIndex one, NodeIndex other) {
        topology_.cables.push_back({new_port(one), new_port(other)});
    }

    void join_all(std::span<const NodeIndex> lower, std::span<const NodeIndex> upper, unsigned cables = 1) {
        for (const NodeIndex low : lower) {
            for (const NodeIndex high : upper) {
                for (unsigned cable = 0; cable < cables; ++cable) join(low, high);
            }
        }
    }

    Topology finish() { return std::move(topology_); }

private:
    static constexpr unsigned spare_ports = 2;

    CableEnd new_port(NodeIndex index) {
        NodeSpec& node = topology_.nodes[index];
        if (node.port_count() == most_ports)
            throw std::invalid_argument{node.id + " would need too many ports"};
        node.ports.push_back({.guid = node.guid});
        return {index, PortNumber{node.port_count() - spare_ports}};
    }

    Topology topology_;
    unsigned hosts_cabled_ = 0;
};

}  // namespace

Topology fat_tree(const FatTree& shape) {
    Installer installer{shape.leaves * shape.hosts_per_leaf};
    const auto leaves = installer.add_switches("leaf", shape.leaves, shape.hosts_per_leaf);
    installer.join_all(leaves, installer.add_switches("spine", shape.spines), shape.cables_per_spine);
    return installer.finish();
}

Topology three_level_fat_tree(unsigned radix, std::optional<unsigned> pods) {
    const unsigned half = radix / 2;
    const unsigned per_level = pods.value_or(radix) * half;
    Installer installer{per_level * half};
    const auto leaves = installer.add_switches("leaf", per_level, half);
    const auto spines = installer.add_switches("spine", per_level);
    const auto cores = installer.add_switches("core", half * half);
    for (unsigned first = 0; first < per_level; first += half) {
        installer.join_all(std::span{leaves}.subspan(first, half), std::span{spines}.subspan(first, half));
    }
    for (unsigned spine = 0; spine < per_level; ++spine) {
        installer.join_all(std::span{spines}.subspan(spine, 1),
                           std::span{cores}.subspan(spine % half * half, half));
    }
    return installer.finish();
}

Topology ring(unsigned switches, unsigned hosts_per_switch) {
    return torus(switches, 1, hosts_per_switch);
}

Topology torus(unsigned columns, unsigned rows, unsigned hosts_per_switch) {
    Installer installer{columns * rows * hosts_per_switch};
    const auto switches = installer.add_switches("switch", columns * rows, hosts_per_switch);
    const auto at = [&](unsigned column, unsigned row) {
        return switches[(row % rows * columns) + (column % columns)];
    };
    for (unsigned row = 0; row < rows; ++row) {
        for (unsigned column = 0; column < columns; ++column) {
            if (columns > 1) installer.join(at(column, row), at(column + 1, row));
            if (rows > 1) installer.join(at(column, row), at(column, row + 1));
        }
    }
    return installer.finish();
}

Topology random_fabric(const RandomFabric& shape) {
    Installer installer{shape.switches * shape.hosts_per_switch};
    const auto switches = installer.add_switches("switch", shape.switches, shape.hosts_per_switch);
    const std::size_t count = switches.size();
    if (count < 2) return installer.finish();

    // A random tree first, which keeps the fabric in one piece.
    Random random{shape.seed};
    for (std::size_t next = 1; next < count; ++next)
        installer.join(switches[next], switches[random.below(next)]);
    for (std::size_t cables = count - 1; cables < count * shape.degree / 2; ++cables) {
        const std::size_t one = random.below(count);
        installer.join(switches[one], switches[(one + 1 + random.below(count - 1)) % count]);
    }
    return installer.finish();
}

}  // namespace weft::sim
