// The policy of a manager that cannot tell whether its own is the latest: the keys as the ports hold them.
#pragma once

#include <string>
#include <vector>

#include "fabric/lid_lease.hpp"
#include "fabric/snapshot.hpp"
#include "partition/adoption.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

// Adds the running end ports that are not there yet.
void note_found_keys(partition::TablesByPort& found, const fabric::Snapshot& seen);

// Each partition has the name and the settings that `own` gives its key.
config::Policy policy_on_hold(const partition::TablesByPort& found, const config::Policy& own);

// In words, the memberships that no running port can confirm: those of hosts that are down, and those that a
// keyword gives, unless every port that has ever had a LID is running.
std::vector<std::string> unconfirmed_members(const partition::Intent& intent, const fabric::Snapshot& seen,
                                             std::span<const fabric::LidLease> leases);

// Edits the revision as little as it takes to grant what was found, and nothing that is unconfirmed. Returns
// the latter, in words.
std::vector<std::string> accept_found_keys(Revision& revision, const partition::TablesByPort& found,
                                           const fabric::Fabric& fabric, const Hosts& hosts);

}  // namespace weft::policy
