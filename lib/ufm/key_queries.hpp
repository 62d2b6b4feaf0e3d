// The calls that read partitions.
#pragma once

#include "ufm/call.hpp"

namespace weft::ufm {

Query list_keys(const Call& call);
Query get_key(const Call& call);

}  // namespace weft::ufm
