// Fabrics for the planners' tests and benchmarks, from a short literal or a generator.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fabric/builder.hpp"
#include "fabric/fabric.hpp"

namespace weft::test {

// Named nodes and the cables between them. A name with a capital first is a switch, one that starts with
// "router" is a router, and any other is a host. GUIDs, port numbers and LIDs go by order of first mention,
// and stay as they are when cables are pulled.
class Cabling {
public:
    using Cable = std::pair<fabric::PortId, fabric::PortId>;

    // "Leaf-Spine Leaf-Spine Leaf-alice Alone": a word is a cable, or a node by itself.
    explicit Cabling(std::string_view literal = {});

    // Takes the next port of each, and adds the nodes that are new.
    Cable connect(std::string_view one, std::string_view other);
    void add_hosts(std::string_view switch_name, unsigned count);  // "host0" and onwards
    void unplug(std::string_view one, std::string_view other);     // the first cable between them
    void unplug(const Cable& cable);
    // A cable between switches, if the one drawn can go without parting them. Returns whether it went.
    bool unplug_at_random(std::mt19937& random);
    void set_lmc(std::uint8_t lmc) { lmc_ = lmc; }  // of hosts and routers

    fabric::PortId port(std::string_view name, unsigned number) const;

    // Holds what discovery would find from the first switch, or everything if there is no switch. Links are
    // active at 4xEDR. The manager is on the first host or router, or else the first switch.
    fabric::FabricBuilder builder() const;
    std::shared_ptr<const fabric::Fabric> build() const;

private:
    fabric::Node& add_or_find(std::string_view name);
    bool joins_switches(const Cable& cable) const;
    std::vector<bool> discoverable() const;  // by position in nodes_

    std::vector<fabric::Node> nodes_;
    std::map<std::string, std::size_t, std::less<>> positions_;
    std::vector<Cable> cables_;
    unsigned hosts_added_ = 0;
    std::uint8_t lmc_ = 0;
};

std::shared_ptr<const fabric::Fabric> share(const fabric::FabricBuilder& builder);

// "Leaf0" and "Spine0" onwards, with as many hosts on a leaf as there are spines.
Cabling two_level_fat_tree(unsigned leaves, unsigned spines);
// "Leaf0.0" and "Spine0.0" by pod, and "Core0.0" by plane. radix^3 / 4 hosts.
Cabling three_level_fat_tree(unsigned radix);
// "S0" onwards.
Cabling ring(unsigned switches, unsigned hosts_each);
// "S0.0" onwards.
Cabling torus(unsigned width, unsigned height, unsigned hosts_each);
// Dragonfly+: each group is a two-level tree, and each spine is cabled to its like in every other group.
Cabling dragonfly(unsigned groups, unsigned size);
// Connected, with parallel and loopback cables, switches without hosts, hosts of two ports, and routers.
Cabling random_cabling(std::mt19937& random, unsigned switches, unsigned extra_cables);

}  // namespace weft::test
