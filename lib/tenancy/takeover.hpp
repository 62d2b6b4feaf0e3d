// A takeover as an observer foresees it, with the policy that it would start with as a manager.
#pragma once

#include <optional>

#include "sm/takeover.hpp"
#include "store/state_store.hpp"
#include "tenancy/proposal.hpp"

namespace weft::tenancy {

// What a manager would find in the state folder.
struct Remembered {
    Pins pins;
    std::optional<Revision> revision;
    std::optional<std::uint64_t> superseded_files;
    fabric::LinkHolds holds;
};

// It blocks, so it runs on the disk's worker.
Result<Remembered> recall(store::StateStore& store);

struct TakeoverPlan {
    Outcome policy;  // against the tables that the ports hold
    sm::Takeover fabric;
};

// It reads the files, and runs off the loop. Of the situation it takes the sources and the given names.
Result<TakeoverPlan> plan_takeover(const ReadFiles& files, Situation situation, Remembered remembered,
                                   sm::Survey survey);

}  // namespace weft::tenancy
