// The lists of ports, links and systems.
#pragma once

#include "ufm/call.hpp"

namespace weft::ufm {

Query list_ports(const Call& call);
Query list_links(const Call& call);
Query list_systems(const Call& call);

}  // namespace weft::ufm
