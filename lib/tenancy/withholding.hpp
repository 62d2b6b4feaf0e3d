// A manager may take over from one whose policy was newer than its own, and that is no longer there to ask.
// The ports still show what that policy took away.
#pragma once

#include <map>

#include "partition/key_plan.hpp"
#include "tenancy/change.hpp"

namespace weft::tenancy {

// What the intent grants, and a port once had, and no longer has.
Withhold find_lost_memberships(const partition::Intent& intent, const fabric::Fabric& fabric,
                               const std::map<Guid, fabric::PKeyTable>& held,
                               const partition::KeyPasts& pasts);

}  // namespace weft::tenancy
