// What a sweep leaves for people to read.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "base/events.hpp"
#include "base/log.hpp"
#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "fabric/link_hold.hpp"
#include "sm/discover/inventory.hpp"
#include "sm/plan.hpp"
#include "sm/program/drift.hpp"
#include "sm/status.hpp"

namespace weft::sm {

void record_link_changes(const Log& log, Events& events, const fabric::Fabric& before,
                         const fabric::Fabric& after);
void record_drift(Events& events, const fabric::Fabric& fabric, const Verification& verification);
void log_sweep(const Log& log, const SweepReport& sweep, const fabric::Fabric& fabric);

// Links that are not Active, and switches that cannot keep tenants apart. A link that is planned to
// stay down for want of a LID is not among them, since trying again would not help.
class LinkReport {
public:
    void follow(std::shared_ptr<const fabric::Fabric> latest);
    std::vector<Problem> problems(const Plan& plan) const;

private:
    std::shared_ptr<const fabric::Fabric> fabric_;
    std::set<fabric::PortIndex> inactive_;
    std::set<fabric::PortIndex> unenforced_;
};

// Duplicates, silent nodes and the like.
std::vector<Problem> discovery_problems(const Inventory& inventory, const fabric::Fabric& fabric);

// All are warnings. The holds have their use marked.
std::vector<Problem> hold_problems(const fabric::LinkHolds& holds);

}  // namespace weft::sm
