// While tables are being written, some switches have a LID's old exit and some its new one.
#pragma once

#include <vector>

#include "fabric/fabric.hpp"
#include "fabric/forwarding.hpp"

namespace weft::routing {

// By LID: whether some such mixture sends its packets in a loop. None does if each switch gets its new exit
// only after every switch further along the new route. For the other LIDs, any order is safe.
std::vector<bool> find_order_sensitive_lids(const fabric::Fabric& fabric,
                                            const fabric::ForwardingTables& held,
                                            const fabric::ForwardingTables& wanted);

}  // namespace weft::routing
