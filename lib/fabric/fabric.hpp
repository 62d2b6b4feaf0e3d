// The fabric as it was last seen: nodes, ports and cables. Immutable, so any thread may read it.
//
// A node's ports lie together. From one generation to the next a node keeps its slot: a host that leaves
// makes it vacant, and a new one is added at the end. When a switch comes or goes the fabric is renumbered,
// so switches are always in the order of their GUIDs. changes.hpp tells whether two fabrics share their
// indices; if not, go through the GUID.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "base/indexed.hpp"
#include "base/paged.hpp"
#include "wire/link_rate.hpp"
#include "wire/port_info.hpp"
#include "wire/subnet.hpp"

namespace weft::fabric {

using NodeIndex = Id<struct NodeIndexTag, std::uint32_t>;
using PortIndex = Id<struct PortIndexTag, std::uint32_t>;

// Names a port for good, in every Fabric.
struct PortId {
    Guid node;
    PortNumber number;

    auto operator<=>(const PortId&) const = default;
};

struct Node {
    Guid guid;
    Guid system_guid;
    wire::NodeType type = wire::NodeType::host;
    std::string description;  // printable, but chosen by the node's owner
    std::string given_name;   // from the administrator's node-name map, or empty
    std::uint32_t vendor_id = 0;
    std::uint16_t device_id = 0;
    std::uint8_t port_count = 0;            // not counting a switch's port 0
    std::uint16_t forwarding_capacity = 0;  // switches: LIDs from 0 that the table can hold
    bool enhanced_port0 = false;
    bool can_enforce_partitions = false;  // switches: it says so, for both directions
    bool is_present = true;               // if not, its slot is vacant and its ports are blank
    PortIndex first_port;                 // a switch's port 0, or another node's port 1

    bool is_switch() const { return type == wire::NodeType::switch_node; }
    const std::string& name() const { return given_name.empty() ? description : given_name; }
    bool operator==(const Node&) const = default;
};

struct Port {
    // An end port is one that packets can be addressed to: a switch's port 0, or a port of any other node
    // that is cabled to this subnet. Only end ports have a GUID, a LID and capabilities.
    Guid guid;
    wire::Capabilities capabilities;
    Lid lid;  // 0 if it has none
    std::uint8_t lmc = 0;

    PortNumber number;
    NodeIndex node;
    std::optional<PortIndex> peer;  // nothing if the link is down, or its far end is silent or a duplicate
    wire::PortState state = wire::PortState::down;
    wire::PhysicalState physical_state = wire::PhysicalState::polling;
    wire::LinkRate rate;
    std::uint8_t widths_enabled = 0;
    wire::Mtu mtu{};  // in use on the link; for a switch's port 0, what it supports
    wire::DataLanes data_lanes{};
    std::uint16_t pkey_capacity = 0;
    bool enforces_partitions = false;  // a switch's port: it shows that it does, in both directions
    bool is_listed_manager = false;    // in sm.managers, whether or not a manager runs there now

    bool is_end_port() const { return guid != Guid{}; }
    bool is_up() const { return state > wire::PortState::down; }
    bool is_active() const { return state >= wire::PortState::active; }
    bool operator==(const Port&) const = default;
};

template <class T>
using PerNode = Indexed<NodeIndex, T>;
template <class T>
using PerPort = Indexed<PortIndex, T>;

using Nodes = Paged<NodeIndex, Node>;
using Ports = Paged<PortIndex, Port>;
using PortList = std::vector<PortIndex>;  // in order, and each once

class Fabric {
public:
    Fabric() = default;
    // FabricBuilder makes these consistent.
    Fabric(Nodes nodes, Ports ports, std::optional<PortIndex> manager_port);
    // The next generation, in which every node has kept its slot.
    Fabric with(Nodes nodes, Ports ports) const;

    const Nodes& nodes() const { return nodes_; }  // vacant slots too
    const Ports& ports() const { return ports_; }
    std::vector<NodeIndex> present_nodes() const;  // in the order of their GUIDs
    const Node& operator[](NodeIndex index) const { return nodes_[index]; }
    const Port& operator[](PortIndex index) const { return ports_[index]; }
    const Node& node_of(PortIndex index) const { return nodes_[ports_[index].node]; }
    IdRange<PortIndex> ports_of(NodeIndex index) const;
    PortId id_of(PortIndex index) const { return {node_of(index).guid, ports_[index].number}; }

    const std::vector<NodeIndex>& switches() const { return by_node_guid_->switches; }
    const std::vector<PortIndex>& end_ports() const {
        return end_ports_->ports;
    }  // in the order of their GUIDs
    std::optional<PortIndex> manager_port() const { return manager_port_; }
    std::size_t host_port_count() const { return end_ports_->of_hosts; }
    std::size_t link_count() const;

    // The end port that answers for this one: itself, or its switch's port 0.
    PortIndex end_port_of(PortIndex index) const;
    Lid lid_of(PortIndex index) const { return ports_[end_port_of(index)].lid; }

    std::optional<NodeIndex> find_node(Guid node_guid) const;
    std::optional<NodeIndex> slot_of(Guid node_guid) const;  // which may be vacant
    std::optional<PortIndex> find_port(NodeIndex node, PortNumber number) const;
    std::optional<PortIndex> find_port(PortId id) const;
    std::optional<PortIndex> find_end_port(Guid port_guid) const;
    std::optional<PortIndex> find_end_port(Lid lid) const;  // by any LID of its range
    IdRange<Lid> lids() const {
        return {1, std::clamp<std::size_t>(end_ports_->by_lid.size(), 1, last_unicast_lid.value() + 1U)};
    }  // up to the highest in use

    bool operator==(const Fabric& other) const {
        return nodes_ == other.nodes_ && ports_ == other.ports_ && manager_port_ == other.manager_port_;
    }

private:
    struct NodeLookup {
        std::vector<std::pair<Guid, NodeIndex>> slots;  // in order
        std::vector<NodeIndex> switches;
    };
    struct EndPortLookup {
        std::vector<PortIndex> ports;
        std::vector<Guid> guids;  // theirs, close together for searching
        std::vector<std::optional<PortIndex>> by_lid;
        std::size_t of_hosts = 0;
    };

    void index_nodes_from(NodeIndex first_new);
    void index_end_ports(const Ports& earlier);

    Nodes nodes_;
    Ports ports_;
    std::optional<PortIndex> manager_port_;
    std::shared_ptr<const NodeLookup> by_node_guid_ = std::make_shared<const NodeLookup>();
    std::shared_ptr<const EndPortLookup> end_ports_ = std::make_shared<const EndPortLookup>();
};

}  // namespace weft::fabric
