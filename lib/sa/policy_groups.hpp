// The groups that exist because the policy says so: each IPoIB partition's broadcast group, and those it
// lists.
#pragma once

#include <set>
#include <vector>

#include "config/policy.hpp"
#include "sa/groups.hpp"

namespace weft::sa {

struct PolicyOutcome {
    std::set<Guid> must_rejoin;  // members of groups that were made anew
    std::vector<Gid> without_mlid;
};

std::map<Gid, wire::MemberRecord> groups_wanted_by(const config::Policy& policy);  // without MLIDs

// A group whose settings have changed is made anew. So are the IP groups that took theirs from it.
PolicyOutcome follow_policy(Groups& groups, const config::Policy& policy);

}  // namespace weft::sa
