// What a sweep leaves for people to read.
#pragma once

#include <span>
#include <vector>

#include "base/events.hpp"
#include "base/log.hpp"
#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "fabric/link_hold.hpp"
#include "sm/program/drift.hpp"
#include "sm/status.hpp"

namespace weft::sm {

void record_link_changes(const Log& log, Events& events, const fabric::Fabric& before,
                         const fabric::Fabric& after);
void record_drift(Events& events, const fabric::Fabric& fabric, const Verification& verification);
void log_sweep(const Log& log, const SweepReport& sweep, const fabric::Fabric& fabric);

// Links that are not Active, and switches that cannot keep tenants apart. A link that is planned to
// stay down for want of a LID is not among them, since trying again would not help.
std::vector<Problem> configuration_problems(const fabric::Fabric& fabric, const fabric::Fabric& planned,
                                            bool has_tenants);

// All are warnings. The holds have their use marked.
std::vector<Problem> hold_problems(const fabric::LinkHolds& holds);

}  // namespace weft::sm
