// What refuses a policy whole. Each lets a fault pass that the policy before had too, or one old fault would
// block every change, revocations included.
#pragma once

#include <map>

#include "base/result.hpp"
#include "policy/hosts.hpp"

namespace weft::policy {

// A host port may be in only one exclusive partition.
Result<> check_exclusive(const config::Policy& before, const config::Policy& after,
                         const partition::HostDirectory& hosts);

Result<> check_names(const config::Policy& before, const config::Policy& after, const Hosts& hosts);

struct MlidUse {
    std::size_t capacity = 0;
    std::map<PKey, std::size_t> by_partition;
};

// Each partition with IPoIB needs a multicast LID of its own.
Result<> check_mlids(const config::Policy& before, const config::Policy& after, const MlidUse& use);

}  // namespace weft::policy
