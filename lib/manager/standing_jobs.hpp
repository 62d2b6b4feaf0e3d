// The exclusive partitions that count as jobs. One does once its members have stayed the same from one review
// to the next, with no job announced among them, so a change of members never waits for routes.
#pragma once

#include "manager/core.hpp"
#include "policy/revision.hpp"

namespace weft::manager {

using PolicyNow = std::function<policy::PolicyPtr()>;

class StandingJobs {
public:
    static constexpr Duration time_between_reviews = 5s;

    // The last two must outlive it.
    StandingJobs(const Core& core, const PolicyNow& policy, Worker& worker)
        : core_(core), policy_(policy), worker_(worker) {}

    const fabric::Jobs& jobs() const { return jobs_; }
    // All count at once, since the tables that are taken over have their routes.
    void begin_term(const fabric::Fabric& fabric);
    void make_way_for(const fabric::Job& announced);
    void review_soon();

private:
    Task<> review();
    void take(std::vector<fabric::Job> found);

    Core core_;
    const PolicyNow& policy_;
    Worker& worker_;
    fabric::Jobs jobs_;
    std::vector<fabric::Job> last_found_;
    std::weak_ptr<const policy::PolicyInForce> reviewed_policy_;
    fabric::Jobs reviewed_jobs_;
    bool is_settled_ = true;
    TaskGroup reviewing_;
};

}  // namespace weft::manager
