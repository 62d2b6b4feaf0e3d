// The cabling of a whole fabric as JSON. A saved file is too large to send to the daemon, so weftctl reads
// the fabric back from this form and compares the two itself.
#pragma once

#include "admin/json.hpp"
#include "fabric/fabric.hpp"

namespace weft::admin {

// Adds `nodes` and `links` to a reply.
void add_cabling(Json& reply, const fabric::Fabric& fabric);
Result<fabric::Fabric> read_cabling(const JsonValue& reply);

// Adds `same`, and the `nodes` and `links` that differ.
void add_difference(Json& reply, const fabric::Fabric& before, const fabric::Fabric& after);

}  // namespace weft::admin
