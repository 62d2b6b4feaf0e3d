// The state of every simulated device, in flat arrays, and the physical layer that joins them. It knows
// nothing of MADs or time.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/topology.hpp"
#include "wire/notice.hpp"
#include "wire/phy.hpp"

namespace weft::sim {

using PortIndex = Id<struct PortIndexTag, std::uint32_t>;

using CableId = Id<struct CableIdTag, std::uint32_t>;  // its serial number

// The plug at one end of a cable.
struct Module {
    CableId cable;
    int celsius = 45;
    unsigned received_microwatts = 1000;
};

struct Port {
    NodeIndex node;
    PortNumber number;
    std::optional<PortIndex> peer;  // the far end of its cable, whether or not the link is up
    wire::LinkRate rate = default_rate;
    wire::LinkRate supported_rate;  // the best that it has had
    Module module;                  // the last that it held
    wire::LinkDownInfo::Reason down_reason{};
    wire::PortInfo info;
    std::vector<PKey> pkeys;
    std::vector<Guid> aliases;     // an end port's table of GUIDs, with nothing at entry 0
    unsigned reregistrations = 0;  // Sets with ClientReregister, ever
    bool refuses_to_arm = false;

    bool is_up() const { return info.state != wire::PortState::down; }
    bool is_active() const { return info.state == wire::PortState::active; }
    bool has_manager() const { return info.capabilities.has(wire::Capability::is_sm); }
    bool answers_to(Lid lid) const {
        return is_unicast(info.lid) && lid.value() >> info.lmc == info.lid.value() >> info.lmc;
    }
};

// SL-to-VL and VL arbitration tables are remembered, but steer nothing.
using LaneTableKey = std::tuple<wire::AttributeId, PortNumber, std::uint8_t>;  // then the input or the block
using LaneTable = std::array<std::uint8_t, 64>;

struct Node : NodeSpec {
    PortIndex port0;  // every node has a slot for one
    bool silent = false;
    wire::SwitchInfo switch_info;
    std::vector<PortNumber> forwarding;  // by LID, as far as it was written
    std::map<LaneTableKey, LaneTable> lane_tables;
    std::map<std::pair<std::size_t, std::size_t>, wire::MftBlock> multicast_blocks;  // by block and position

    PortIndex port(PortNumber number) const { return PortIndex{port0.value() + number.value()}; }
    bool has_port(unsigned number) const { return number <= port_count() && (number > 0 || is_switch()); }
    IdRange<PortIndex> all_ports() const {
        return {port0.value() + (is_switch() ? 0U : 1U), port0.value() + ports.size()};
    }
    PortNumber exit_for(Lid lid) const {
        const bool known = lid <= switch_info.linear_fdb_top && lid.value() < forwarding.size();
        return known ? forwarding[lid.value()] : wire::no_route;
    }
    std::vector<PortIndex> multicast_exits(Lid mlid) const;
};

class HardwareObserver {
public:
    virtual ~HardwareObserver() = default;
    virtual void before_change() = 0;  // of anything that decides where packets go
    virtual void on_link_down(PortIndex port) = 0;
    virtual void on_notice(PortIndex end_port, wire::TrapNumber number) = 0;
};

class Hardware {
public:
    explicit Hardware(Topology topology);
    void report_to(HardwareObserver& observer) { observer_ = &observer; }

    const Indexed<NodeIndex, Node>& nodes() const { return nodes_; }
    const Indexed<PortIndex, Port>& ports() const { return ports_; }
    const Node& operator[](NodeIndex index) const { return nodes_[index]; }
    const Port& operator[](PortIndex index) const { return ports_[index]; }
    const Node& node_of(PortIndex index) const { return nodes_[ports_[index].node]; }
    Node& edit(NodeIndex index);
    Port& edit(PortIndex index);

    std::optional<NodeIndex> find_node(std::string_view name) const;
    // These throw std::invalid_argument for what does not exist.
    NodeIndex node_named(std::string_view name) const;
    PortIndex port_named(const PortName& name) const;
    std::string name_of(PortIndex index) const;  // "leaf01:3"
    PortIndex default_port() const;              // the first node's port 0, or its first with a cable
    std::vector<PortIndex> host_ports() const;

    // The port that has the LID and the agents: a switch's port 0, or else the port itself.
    PortIndex end_port_of(PortIndex index) const;
    bool is_end_port(PortIndex index) const { return end_port_of(index) == index; }

    // With a new cable, unless one is given.
    void plug(PortIndex one, PortIndex other, wire::LinkRate rate, std::optional<CableId> cable = {});
    void retrain(PortIndex index, wire::LinkRate rate);
    void unplug(PortIndex index);
    void restart_link(PortIndex index);  // both ends come back at Init, unless one is disabled
    void set_disabled(PortIndex index, bool disabled);
    void reset_port(PortIndex index);  // its link restarts, and it forgets its PortInfo
    void reboot(NodeIndex index);
    void rename(NodeIndex index, std::string description);
    void add_quirk(NodeIndex index, Quirk quirk);
    void set_is_sm(PortIndex index, bool is_sm);
    void count_key_violation(PortIndex end_port);

private:
    void power_on(Node& node);
    void forget_port_info(PortIndex index);
    void raise_link(PortIndex index);
    void drop_link(PortIndex index, wire::LinkDownInfo::Reason reason = wire::LinkDownInfo::Reason::command);
    void note_state_change(PortIndex index);
    void notify(PortIndex end_port, wire::TrapNumber number);

    Indexed<NodeIndex, Node> nodes_;
    Indexed<PortIndex, Port> ports_;
    std::map<std::string, NodeIndex, std::less<>> names_;
    std::uint32_t cables_made_ = 0;
    HardwareObserver* observer_ = nullptr;
};

}  // namespace weft::sim
