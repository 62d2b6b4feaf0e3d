// Drain, disable, enable and rebalance. Each only changes what the next sweep plans from, and waits for
// sweeps.
#pragma once

#include "health/cable_watch.hpp"
#include "links/hold_edits.hpp"
#include "manager/commits.hpp"

namespace weft::manager {

class LinkService {
public:
    LinkService(const Core& core, Commits& commits, health::CableWatch& cables)
        : core_(core), commits_(commits), cables_(cables) {}

    // Each ends when the hardware has the change, and goes on to that even if its caller does not wait.
    Task<Result<links::LinkOutcome>> change(links::LinkRequest request) {
        return commits_.run_to_end(change_in_turn(std::move(request)));
    }
    Task<Result<links::Rebalancing>> rebalance(bool dry_run, std::string requested_by) {
        return commits_.run_to_end(rebalance_in_turn(dry_run, std::move(requested_by)));
    }
    fabric::LinkHolds holds() const;  // Weft's own too

private:
    Task<Result<links::LinkOutcome>> change_in_turn(links::LinkRequest request);
    Task<links::LinkOutcome> foresee(links::HoldEdit edit, bool enables);
    Task<Result<links::Rebalancing>> rebalance_in_turn(bool dry_run, std::string requested_by);

    Core core_;
    Commits& commits_;
    health::CableWatch& cables_;
    Turns turns_{core_.loop};
    // Dry runs and comparisons have a thread of their own, so that they hold up no repair.
    std::unique_ptr<Worker> forecaster_ = core_.loop.make_worker("forecaster");
};

}  // namespace weft::manager
