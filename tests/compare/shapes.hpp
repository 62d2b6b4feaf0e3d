// The fabrics that the managers are compared on, beyond those of the simulator's own generators.
#pragma once

#include <string>

#include "sim/topology.hpp"

namespace weft::compare {

// Each group is `size` leaves under `size` spines, and each spine is cabled to its like in every other group.
sim::Topology dragonfly_plus(unsigned groups, unsigned size);

// Each group of machines has a leaf for each rail, with a cable to each of as many spines as it has machines.
sim::Topology rail_optimised(unsigned groups, unsigned machines_in_a_group, unsigned rails);

bool joins_switches(const sim::Topology& topology, const sim::Cable& cable);

// Without that share of its cables between switches, always the same ones.
sim::Topology with_cables_cut(sim::Topology topology, unsigned percent);

// In the format of ibnetdiscover, with every link at 4xEDR and no spare ports.
std::string text_of(const sim::Topology& topology);

// As the simulators' consoles name it: "S-0002c90200000010", in its quotes.
std::string label_of(const sim::NodeSpec& node);

// The generators put the hosts first.
std::size_t host_count(const sim::Topology& topology);
const sim::NodeSpec& host_at(const sim::Topology& topology, std::size_t place);

// In the format of partitions.conf.
constexpr std::string_view limited_default_partition = "Default=0x7fff,ipoib : ALL=limited, SELF=full;\n";
std::string membership_line(const sim::Topology& topology, std::size_t tenant, std::size_t host);
std::string four_tenants(const sim::Topology& topology);  // of up to 64 hosts. The last host is in none

}  // namespace weft::compare
