// Wherever a manager works from what has changed, it shows the result here. The tests then work the same out
// from nothing, and compare. The daemon has no oracle.
#pragma once

#include <span>

#include "base/problem.hpp"
#include "multicast/planner.hpp"
#include "sm/plan.hpp"

namespace weft::sm {

class Inventory;
struct Writing;
struct Written;

class Oracle {
public:
    virtual ~Oracle() = default;

    virtual void check_snapshot(const Inventory& inventory, const Written& written,
                                const fabric::Snapshot& snapshot) = 0;
    virtual void check_unread_keys(const Inventory& inventory, const fabric::Snapshot& seen) = 0;
    virtual void check_plan(const PlanInputs& inputs, const Plan* previous, const Plan& plan) = 0;
    virtual void check_trees(const routing::Routes& routes, const multicast::Trees& previous,
                             const multicast::Trees& trees) = 0;
    virtual void check_dirty_ports(Writing& writing) = 0;
    virtual void check_lane_problems(const Writing& writing, std::span<const Problem> problems) = 0;
    virtual void check_link_problems(const std::shared_ptr<const fabric::Fabric>& fabric, const Plan& plan,
                                     std::span<const Problem> problems) = 0;
};

}  // namespace weft::sm
