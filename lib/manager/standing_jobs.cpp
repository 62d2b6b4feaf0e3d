#include "manager/standing_jobs.hpp"

#include <algorithm>

#include "policy/job_rails.hpp"

namespace weft::manager {
namespace {

std::vector<fabric::Job> tenants_without_jobs(const policy::PolicyInForce& policy,
                                              const fabric::Fabric& fabric, const fabric::Jobs& announced) {
    std::vector<fabric::Job> tenants = standing_jobs(policy, fabric);
    std::unordered_set<Guid> taken;
    for (const fabric::JobPtr& job : tenants.empty() ? fabric::Jobs{} : announced)
        taken.merge(ports_of(*job));
    std::vector<fabric::Job> free;
    for (fabric::Job& tenant : tenants) {
        if (has_any_of(tenant, taken)) continue;
        taken.merge(ports_of(tenant));
        free.push_back(std::move(tenant));
    }
    return free;
}

}  // namespace

void StandingJobs::begin_term(const fabric::Fabric& fabric) {
    jobs_.clear();
    const policy::PolicyPtr policy = policy_();
    last_found_ =
        policy ? tenants_without_jobs(*policy, fabric, core_.state().jobs) : std::vector<fabric::Job>{};
    take(last_found_);
}

void StandingJobs::make_way_for(const fabric::Job& announced) {
    const std::unordered_set<Guid> ports = ports_of(announced);
    std::erase_if(jobs_, [&](const fabric::JobPtr& job) { return has_any_of(*job, ports); });
    if (std::erase_if(last_found_, [&](const fabric::Job& job) { return has_any_of(job, ports); }) > 0)
        is_settled_ = false;
}

void StandingJobs::review_soon() {
    const bool has_news = reviewed_policy_.lock() != policy_() || reviewed_jobs_ != core_.state().jobs;
    if ((has_news || !is_settled_) && reviewing_.size() == 0 && core_.subnet.term() != nullptr)
        reviewing_.spawn(review());
}

Task<> StandingJobs::review() {
    do {
        co_await sleep_for(core_.loop, time_between_reviews);
        if (core_.subnet.term() == nullptr || !policy_()) co_return;
        reviewed_policy_ = policy_();
        reviewed_jobs_ = core_.state().jobs;
        auto job = [policy = policy_(), fabric = core_.subnet.snapshot()->fabric,
                    announced = reviewed_jobs_] { return tenants_without_jobs(*policy, *fabric, announced); };
        std::vector<fabric::Job> found = co_await compute_on(worker_, std::move(job));
        const fabric::Jobs before = jobs_;
        take(std::move(found));
        for (const fabric::JobPtr& announced : core_.state().jobs) {
            if (std::ranges::count(reviewed_jobs_, announced) == 0) make_way_for(*announced);
        }
        if (jobs_ != before) core_.subnet.request_sweep("new routes for an exclusive partition");
    } while (!is_settled_ || reviewed_policy_.lock() != policy_() || reviewed_jobs_ != core_.state().jobs);
}

// A tenant that is still changing keeps the routes that it has, unless one that has settled has taken a port
// of it.
void StandingJobs::take(std::vector<fabric::Job> found) {
    std::map<std::string_view, fabric::JobPtr> standing;
    for (const fabric::JobPtr& job : jobs_) standing[job->id] = job;
    std::map<std::string_view, const fabric::Job*> last;
    for (const fabric::Job& job : last_found_) last[job.id] = &job;

    fabric::Jobs next;
    fabric::Jobs changing;
    std::unordered_set<Guid> taken;
    for (const fabric::Job& job : found) {
        const fabric::JobPtr old = standing[job.id];
        if (last[job.id] == nullptr || *last[job.id] != job) {
            if (old) changing.push_back(old);
            continue;
        }
        fabric::Job settled = job;
        settled.started = old ? old->started : core_.loop.wall_now();
        next.push_back(old && *old == settled ? old : std::make_shared<const fabric::Job>(settled));
        taken.merge(ports_of(job));
    }
    is_settled_ = next.size() == found.size();
    std::ranges::copy_if(changing, std::back_inserter(next),
                         [&](const fabric::JobPtr& job) { return !has_any_of(*job, taken); });
    std::ranges::sort(next, {}, &fabric::Job::id);
    jobs_ = std::move(next);
    last_found_ = std::move(found);
}

}  // namespace weft::manager
