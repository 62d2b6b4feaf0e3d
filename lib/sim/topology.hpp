// What a simulated fabric is made of: nodes and cables, as plain data.
//
//     Topology topology;
//     topology.add_host("a");
//     topology.add_switch("s", 8);
//     topology.connect({"a", 1}, {"s", 1});
//
// A node is named by its id, by its description, or by the first word of that. A name or a port that does not
// exist is a bug in the caller and throws std::invalid_argument; check what a user typed with `find` first.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "base/indexed.hpp"
#include "base/result.hpp"
#include "sim/quirks.hpp"
#include "wire/link_rate.hpp"
#include "wire/subnet.hpp"

namespace weft::sim {

using NodeIndex = Id<struct NodeIndexTag, std::uint32_t>;

constexpr unsigned most_ports = 254;
constexpr wire::LinkRate default_rate{wire::Speed::hdr, 4};

wire::LinkRate best_of(wire::LinkRate one, wire::LinkRate other);  // the higher speed, and the more lanes

enum class CounterGeneration : std::uint8_t {
    narrow,           // PortCounters alone, without XmitWait
    extended_data,    // 64 bits for data and packets
    extended_errors,  // 64 bits for everything
};

// What a device can do.
struct Model {
    std::uint32_t vendor_id = wire::MellanoxPortInfo::vendor;
    std::uint16_t device_id = 0;
    std::uint16_t pkey_capacity = 128;  // of a host's or router's port, and of a switch's port 0
    std::uint8_t guid_capacity = 8;     // likewise
    bool takes_aliases = true;          // if not, it answers a Set of GUIDInfo as ibsim does
    bool keeps_m_key = true;            // if not, it forgets the key, its level and its lease, as ibsim does
    wire::Mtu mtu = wire::Mtu::bytes_4096;
    wire::DataLanes lanes = wire::DataLanes::eight;
    std::optional<wire::Mtu> boot_mtu;  // if not the most that it supports
    std::optional<wire::DataLanes> boot_lanes;
    wire::LinkRate supported_rate;    // if it is more than its ports' cables show
    bool has_extended_speeds = true;  // if not, it refuses bit 31 of PortInfo's modifier
    CounterGeneration counters = CounterGeneration::extended_errors;
    bool clears_both_widths = false;        // a Set of either counter attribute clears the other's too
    bool has_optional_counters = true;      // by level and lane, of congestion, and the details of errors
    std::uint32_t counters_queue_pair = 1;  // to any other, the performance agent redirects
    bool has_congestion_agent = true;
    bool has_registers = true;  // if it is NVIDIA's
    std::uint8_t congestion_table_blocks = 2;

    // Switches only.
    std::uint16_t enforcement_capacity = 32;  // P_Keys of each external port; 0 if it cannot enforce
    std::uint16_t linear_fdb_cap = 0xc000;
    std::uint16_t multicast_fdb_cap = 1024;
    bool has_multicast_fdb_top = false;
    bool enhanced_port0 = true;
    bool has_credit_starvation = true;
    std::optional<unsigned> vl15_buffers;  // SMPs that it can hold at once

    std::set<Quirk> quirks;

    bool has(Quirk quirk) const { return quirks.contains(quirk); }
};

// Counts only on end ports.
struct PortSpec {
    Guid guid;
    Lid lid;  // left by an earlier manager
    std::uint8_t lmc = 0;
};

struct NodeSpec {
    std::string id;  // in a topology file: "S-0002c90200000010"
    std::string description;
    wire::NodeType type{};
    Guid guid;
    Guid system_guid;
    std::vector<PortSpec> ports;  // by number; only a switch has a port 0
    Model model;

    bool is_switch() const { return type == wire::NodeType::switch_node; }
    unsigned port_count() const { return static_cast<unsigned>(ports.size()) - 1; }
    std::string_view host_name() const;  // the description's first word
    // A switch's ports share its GUID. Other nodes' ports count up from it.
    NodeSpec& set_guid(Guid node_guid);
};

struct PortName {
    std::string node;
    std::optional<unsigned> port;  // by default, a switch's port 0 and any other node's port 1
};

struct CableEnd {
    NodeIndex node;
    PortNumber port;

    auto operator<=>(const CableEnd&) const = default;
};

struct Cable {
    CableEnd one;
    CableEnd other;
    wire::LinkRate rate = default_rate;
};

struct Topology {
    Indexed<NodeIndex, NodeSpec> nodes;
    std::vector<Cable> cables;

    // The node at index n gets GUID 0x0002c903'00000000 + 16 (n + 1), a switch 0x0002c902'00000000 + the
    // same. The reference lasts until the next node is added.
    NodeSpec& add_host(std::string name, unsigned ports = 1, const Model& model = {});
    NodeSpec& add_switch(std::string name, unsigned ports = 36, const Model& model = {});
    NodeSpec& add_router(std::string name, unsigned ports = 1, const Model& model = {});
    // An end without a port number takes the node's lowest free port.
    void connect(const PortName& one, const PortName& other, wire::LinkRate rate = default_rate);

    std::optional<NodeIndex> find(std::string_view name) const;
    NodeSpec& node(std::string_view name);
};

// The format of ibnetdiscover, or ibsim's short form of it with ibsim's default GUIDs.
Result<Topology> read_topology(const std::filesystem::path& path);
Result<Topology> parse_topology(std::string_view text, std::string_view file_name);

// The generators put "gpu001 mlx5_0" first, then the other hosts in order, then the switches. Hosts take a
// switch's lowest ports. Each switch has two free ports at the top.

// "leaf01"..., each cabled to every one of "spine01"...
struct FatTree {
    unsigned leaves = 2;
    unsigned spines = 2;
    unsigned hosts_per_leaf = 2;
    unsigned cables_per_spine = 1;  // from each leaf
};
Topology fat_tree(const FatTree& shape = {});

// Pods of radix/2 leaves and radix/2 spines, under "core01"... With `radix` pods it has radix^3/4 hosts.
Topology three_level_fat_tree(unsigned radix, std::optional<unsigned> pods = {});

// "switch01"...
Topology ring(unsigned switches, unsigned hosts_per_switch = 1);
Topology torus(unsigned columns, unsigned rows, unsigned hosts_per_switch = 1);

// Always connected. Two switches may be joined by several cables.
struct RandomFabric {
    unsigned switches = 8;
    unsigned degree = 3;  // cables to other switches, on average
    unsigned hosts_per_switch = 1;
    std::uint64_t seed = 1;
};
Topology random_fabric(const RandomFabric& shape);

}  // namespace weft::sim
