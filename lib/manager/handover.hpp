// Passes the fabric to a standby: on an administrator's word, to a better one, or as the daemon stops.
#pragma once

#include "manager/commits.hpp"
#include "manager/protection.hpp"

namespace weft::manager {

class Handover {
public:
    Handover(const Core& core, Commits& commits, Protection& protection)
        : core_(core), commits_(commits), protection_(protection) {}

    // Returns the successor.
    Task<Result<election::SmRecord>> order(sm::HandoverRequest request);
    void fail_back(Guid standby);
    // It stops where it is, for good, and hands over if it can.
    Task<> resign();

private:
    struct Plan {
        std::optional<Guid> to;  // by default the best placed
        Duration patience;       // for the changes under way, and again for the standby
        bool force = false;
        bool dry_run = false;
        bool is_ordered = false;
    };

    Task<> fail_back_to(Guid standby);
    Task<Result<election::SmRecord>> carry_out(Plan plan);
    Result<election::SmRecord> choose(const Plan& plan) const;
    bool is_in_step(const election::SmRecord& standby) const;

    Core core_;
    Commits& commits_;
    Protection& protection_;
    TaskGroup tasks_;
};

}  // namespace weft::manager
