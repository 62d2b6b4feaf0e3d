// When a name is pinned to a new card, what the policy says of the old one by GUID passes to the new one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "policy/revision.hpp"

namespace weft::policy {

struct CardSwap {
    std::string name;
    std::map<Guid, Guid> old_by_new;
    // Where it is not clear which replaces which.
    std::vector<Guid> other_old_ports;
    std::vector<Guid> other_new_ports;
};

// It edits the revision, whose policy was `in_force` before the pin. Returns what the administrator should
// know, if the policy lists an old port.
std::vector<std::string> pass_on_memberships(const CardSwap& swap, const config::Policy& in_force,
                                             Revision& revision, const partition::HostDirectory& hosts);

}  // namespace weft::policy
