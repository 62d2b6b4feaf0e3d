// The LIDs to be routed, each with the switch that delivers to it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/switch_graph.hpp"

namespace weft::routing {

struct Destination {
    Lid lid;
    fabric::PortId last_port;    // the switch port that faces it; port 0 for a switch's own LID
    std::uint8_t path_bits = 0;  // its place in the port's range of LIDs
    bool absent = false;         // its host has left, and may be rebooting
    SwitchIndex home;            // the switch of the last port

    PortNumber last_exit() const { return absent ? wire::no_route : last_port.number; }

    // Routers count as hosts. Switches get management packets only, which weigh nothing.
    bool is_host() const { return last_port.number != PortNumber{0}; }
    bool may_return_to(const fabric::Fabric& fabric) const;  // a host whose LID and switch port are both free
};

class Destinations {
public:
    // A host of `earlier` that has left stays on as absent, until its LID or its switch port is taken.
    // Tables do not shrink, since that would only be more to write.
    Destinations(const SwitchGraph& graph, std::span<const Destination> earlier,
                 std::size_t earlier_table_size);

    // Base LIDs first, each kind in the order of the switch's ports.
    std::span<const Destination> at(SwitchIndex home) const {
        return all().subspan(first_at_[home.value()], first_at_[home.value() + 1] - first_at_[home.value()]);
    }
    std::span<const Destination> all() const { return all_; }  // by home
    const Destination* find(Lid lid) const {
        return lid.value() < by_lid_.size() && by_lid_[lid.value()] ? &all_[*by_lid_[lid.value()]] : nullptr;
    }
    std::size_t table_size() const { return by_lid_.size(); }

    const PerSwitch<std::uint32_t>& hosts() const { return hosts_; }
    std::size_t host_count() const { return host_count_; }

private:
    void index(std::size_t least_table_size);

    std::vector<Destination> all_;
    std::vector<std::size_t> first_at_;
    std::vector<std::optional<std::uint16_t>> by_lid_;
    PerSwitch<std::uint32_t> hosts_;
    std::size_t host_count_ = 0;
};

}  // namespace weft::routing
