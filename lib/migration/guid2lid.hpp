// OpenSM's memory of the LIDs that it has given out: lines of a port's GUID, its first LID and its last.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "fabric/lid_lease.hpp"

namespace weft::migration {

struct LidCache {
    std::vector<fabric::LidLease> leases;  // no two share a port or a LID
    std::vector<std::string> notes;
};

// An error has its place. It quotes nothing, since guid2mkey lies beside this file and looks much the same.
Result<LidCache> parse_guid2lid(std::string_view text, std::string_view file_name);

}  // namespace weft::migration
