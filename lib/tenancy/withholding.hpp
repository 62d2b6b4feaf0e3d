// A manager may take over from one whose policy was newer than its own, and that is no longer there to ask.
// The ports still show what that policy took away.
#pragma once

#include <map>

#include "partition/key_plan.hpp"
#include "tenancy/change.hpp"

namespace weft::tenancy {

struct Inheritance {
    std::map<Guid, fabric::PKeyTable> held;
    const partition::KeyPasts& pasts;
    // What this manager had stored, or was sent, before it made changes of its own.
    const partition::Intent* handed_down = nullptr;
};

// What the intent grants, and a port once had or was due, and does not have.
Withhold find_lost_memberships(const partition::Intent& intent, const fabric::Fabric& fabric,
                               const Inheritance& inheritance);

}  // namespace weft::tenancy
