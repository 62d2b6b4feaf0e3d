// A master's policy as a standby is given it.
#pragma once

#include <optional>

#include "partition/lineage.hpp"
#include "tenancy/host_names.hpp"
#include "tenancy/revision.hpp"

namespace weft::tenancy {

struct PolicyCopy {
    bool is_whole = false;  // then it has a revision, and replaces all earlier revisions and pins
    partition::Lineage lineage;
    std::optional<Revision> revision;
    std::vector<Pin> pins;
};

}  // namespace weft::tenancy
