// PortPhysicalState: disables and enables ports. It comes after everything else that a sweep writes, since it
// takes links away.
#pragma once

#include "fabric/link_hold.hpp"
#include "sm/program/writing.hpp"

namespace weft::sm {

struct HoldProgress {
    bool switched_ports = false;        // so the fabric must be looked at again
    std::vector<std::string> awaiting;  // the switches and ports that have yet to confirm something
    fabric::LinkHolds finished;         // those that were enabling, and have no Disabled port left
};

// A link that carries traffic between switches goes down only once every switch has the routes and the trees
// that avoid it. The holds are those that the plan was made with.
Task<HoldProgress> write_physical_states(Writing& writing, const fabric::LinkHolds& holds,
                                         std::shared_ptr<const fabric::MulticastTables> trees);

}  // namespace weft::sm
