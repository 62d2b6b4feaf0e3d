// What the router remembers of the fabric as it was before its present faults. When they are mended, every
// route goes back to where it was, so balance does not decay.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "routing/balancer.hpp"

namespace weft::routing {

// One direction of a cable between switches.
struct DirectedLink {
    fabric::PortId from;
    fabric::PortId to;
    BitRate rate;

    auto operator<=>(const DirectedLink&) const = default;
};

std::vector<DirectedLink> cables_of(const SwitchGraph& graph);  // by channel, which is also in order

class PreFaultRoutes {
public:
    // Of a fabric that is taken to be whole.
    void start_from(const SwitchGraph& graph, const Ranks& ranks);
    // Hosts that came or moved during a fault have no route to go back to, so what is missing now counts as
    // new later.
    void forget_missing_cables(const SwitchGraph& graph) { cables_ = cables_of(graph); }

    std::vector<ChannelIndex> new_channels(const std::vector<DirectedLink>& cables) const;
    Ranks ranks_in(const SwitchGraph& graph) const;

    void note_absence(Guid absent_switch, SharedTable table) {
        last_tables_[absent_switch] = std::move(table);
    }
    SharedTable take_last_table(Guid returning_switch);

    void note_move(Lid lid, Guid at, PortNumber from, PortNumber to);
    void forget_moves(Lid lid) { former_exits_.erase(lid); }
    FormerExits former_exits(const SwitchGraph& graph) const;

private:
    std::vector<DirectedLink> cables_;
    std::unordered_map<Guid, Rank> ranks_;
    std::map<Guid, SharedTable> last_tables_;
    std::map<Lid, std::map<Guid, PortNumber>> former_exits_;
};

}  // namespace weft::routing
