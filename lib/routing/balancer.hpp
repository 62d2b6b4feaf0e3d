// Chooses exits, one LID at a time, by the load on the whole path.
#pragma once

#include <map>
#include <vector>

#include "routing/route_tracer.hpp"

namespace weft::routing {

// By LID, the exits that switches had before a fault drove them off.
using FormerExits = std::map<Lid, std::vector<std::pair<SwitchIndex, PortNumber>>>;

struct Assignment {
    std::vector<bool> is_open;               // by LID. The others stay as they are
    Flows flows;                             // of the tables, open LIDs included
    FormerExits to_restore;                  // wherever they are permitted again
    std::vector<ChannelIndex> new_channels;  // open LIDs move onto these while that evens the loads out
};

// Of an open LID, every exit stays that is on a shortest permitted path. The entries of homes are not
// touched. Returns the flows afterwards.
Flows balance(const SwitchGraph& graph, const Ranks& ranks, const Destinations& destinations,
              const Assignment& assignment, Tables& tables);

}  // namespace weft::routing
