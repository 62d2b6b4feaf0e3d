// When a name is pinned to a new card, what the policy says of the old one by GUID passes to the new one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/host_names.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

struct CardSwap {
    std::string name;
    // Both in the order of their GUIDs. A port that is still on the fabric was renamed, not replaced.
    std::vector<Guid> old_ports;
    std::vector<Guid> new_ports;
};

std::vector<CardSwap> find_card_swaps(const Pins& before, const Pins& after, const fabric::Fabric& fabric);

// It edits the revision, whose policy was `in_force` before the pin. Returns what the administrator should
// know, if the policy lists an old port.
std::optional<std::string> pass_on_memberships(const CardSwap& swap, const config::Policy& in_force,
                                               Revision& revision, const partition::HostDirectory& hosts);

}  // namespace weft::policy
