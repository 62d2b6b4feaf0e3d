// Works out from nothing whatever a manager has worked out from a change, and compares the two.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "manager/oracle.hpp"

namespace weft::test {

class Oracle final : public manager::Oracle {
public:
    Oracle();

    // Unless it is replaced, the running test fails.
    std::function<void(const std::string& what)> on_mismatch;

    // In sweep_checks.cpp.
    void check_snapshot(const sm::Inventory& inventory, const sm::Written& written,
                        const fabric::Snapshot& snapshot) override;
    void check_unread_keys(const sm::Inventory& inventory, const fabric::Snapshot& seen) override;
    void check_plan(const sm::PlanInputs& inputs, const sm::Plan* previous, const sm::Plan& plan) override;
    void check_trees(const routing::Routes& routes, const multicast::Trees& previous,
                     const multicast::Trees& trees) override;
    void check_dirty_ports(sm::Writing& writing) override;
    void check_lane_problems(const sm::Writing& writing, std::span<const Problem> problems) override;
    void check_link_problems(const std::shared_ptr<const fabric::Fabric>& fabric, const sm::Plan& plan,
                             std::span<const Problem> problems) override;

    // In policy_checks.cpp.
    void check_preview(policy::Situation situation, bool tracks_hosts,
                       const manager::PolicyPreview& preview) override;
    void check_proposal(const policy::Change& change, const policy::Situation& situation,
                        const Result<policy::Proposal>& proposal) override;

private:
    void expect(bool is_same, std::string_view what) const;
    void compare(std::span<const Problem> problems, std::span<const Problem> full,
                 std::string_view what) const;
    void compare(const routing::Routes& routes, const routing::Routes& full) const;
    void compare(const policy::PolicyInForce& policy, const policy::PolicyInForce& full) const;
};

}  // namespace weft::test
