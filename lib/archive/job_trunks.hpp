// The cables between switches that a job's routes cross. Images cannot tell, since those at either end of a
// job also have the routes of before and after it.
#pragma once

#include <string>
#include <vector>

#include "fabric/job.hpp"
#include "history/routes.hpp"

namespace weft::archive {

using TrunkEnds = std::vector<fabric::PortId>;  // in order

std::string pack_trunks(const TrunkEnds& ends);
TrunkEnds unpack_trunks(std::string_view bytes);  // as far as they are sound

// Follows the routes from sweep to sweep.
class TrunkTracker {
public:
    struct Crossing {
        fabric::JobPtr job;
        TrunkEnds ends;
    };

    // For the jobs that are new, or have other routes than at the last call.
    std::vector<Crossing> follow(const fabric::Snapshot& snapshot, const fabric::Jobs& jobs);

private:
    history::RoutesPtr routes_;
    fabric::Jobs jobs_;
};

}  // namespace weft::archive
