// A LID that a port was given, remembered so that the port gets it again.
#pragma once

#include "base/ids.hpp"

namespace weft::fabric {

struct LidLease {
    Guid port;
    Lid lid;

    bool operator==(const LidLease&) const = default;
};

}  // namespace weft::fabric
