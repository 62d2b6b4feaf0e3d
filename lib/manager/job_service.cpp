#include "manager/job_service.hpp"

#include <algorithm>

#include "api/http.hpp"
#include "base/host_list.hpp"
#include "base/text.hpp"
#include "policy/job_rails.hpp"

namespace weft::manager {

using admin::JobOutcome;

JobService::JobService(const Core& core, Commits& commits, PolicyNow policy,
                       const std::filesystem::path& folder)
    : core_(core), commits_(commits), policy_(std::move(policy)), store_(core.loop, folder) {}

void JobService::begin() {
    announced_ = core_.state().jobs;
    store_.set_running(announced_, std::nullopt);
    core_.replica.log.listen([this](std::span<const state::Entry> entries) { follow_log(entries); });
    core_.subnet.take_jobs_from([this](const fabric::Fabric& fabric, bool begins_term) {
        if (begins_term) standing_.begin_term(fabric);
        routed_ = announced_;
        return to_route();
    });
}

void JobService::after_sweep() {
    standing_.review_soon();
    if (!routed_.empty()) store_.note_routes(core_.subnet.snapshot(), routed_);
}

void JobService::follow_log(std::span<const state::Entry> entries) {
    if (entries.empty()) announce(core_.state().jobs, std::nullopt);
    for (const state::Entry& entry : entries) {
        if (entry.command.started_jobs.empty() && entry.command.ended_jobs.empty()) continue;
        fabric::Jobs jobs = announced_;
        change_jobs(jobs, entry.command);
        announce(std::move(jobs), entry.command.jobs_changed_at);
    }
}

void JobService::announce(fabric::Jobs jobs, std::optional<WallTime> since) {
    if (announced_ == jobs) return;
    for (const fabric::JobPtr& job : jobs) {
        if (std::ranges::count(announced_, job) == 0) standing_.make_way_for(*job);
    }
    announced_ = std::move(jobs);
    store_.set_running(announced_, since);
}

fabric::Jobs JobService::to_route() const {
    fabric::Jobs jobs = announced_;
    jobs.insert(jobs.end(), standing_.jobs().begin(), standing_.jobs().end());
    return jobs;
}

admin::KnownJobs JobService::known() const {
    return {core_.subnet.term() != nullptr ? to_route() : announced_, store_.reader()};
}

Task<Result<JobOutcome>> JobService::carry_out(Commits::Ticket& ticket, state::Command command,
                                               std::string what, JobOutcome outcome) {
    command.jobs_changed_at = core_.loop.wall_now();
    // A full disk must not keep a job from its routes.
    Result<> done = co_await commits_.append(std::move(command), std::nullopt, false);
    ticket.log_turn.reset();
    if (done) done = co_await commits_.await_routes(std::move(what));
    if (!done) co_return fail(done.error());
    co_await store_.flush();
    const Result<std::vector<LaggingStandby>> lagging = co_await commits_.acknowledge(ticket);
    if (!lagging) co_return fail(lagging.error());
    for (const LaggingStandby& standby_behind : *lagging) standby_behind.add_to(outcome);
    co_return outcome;
}

Task<Result<JobOutcome>> JobService::start_in_turn(fabric::Job job) {
    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (!ticket) co_return fail(ticket.error());
    if (!policy_()) co_return commits_.fail_as_no_master();
    auto find = [list = job.hosts, policy = policy_(),
                 fabric = core_.subnet.snapshot()->fabric]() -> Result<policy::JobHosts> {
        return find_job_hosts(WEFT_TRY(expand_host_list(list, api::limits::members)), *policy->hosts,
                              *fabric);
    };
    Result<policy::JobHosts> hosts = co_await compute_on(*worker_, std::move(find));
    if (!hosts) co_return fail(hosts.error());
    if (hosts->rails.empty())
        co_return fail(ErrorCode::not_found, "none of these hosts has been seen on the fabric: {}",
                       listed(hosts->unknown));

    job.rails = std::move(hosts->rails);
    job.started = core_.loop.wall_now();
    job.logged_at = core_.replica.log.next_position();
    JobOutcome outcome{.unknown_hosts = std::move(hosts->unknown), .absent_hosts = std::move(hosts->absent)};
    for (const fabric::JobPtr& other : jobs_replaced_by(job, announced_)) {
        if (other->id != job.id) outcome.replaced.push_back(other->id);
        // A client has repeated its request. Later, the same id is a job that was requeued.
        if (other->id == job.id && other->rails == job.rails && job.started - other->started < 1min)
            job.started = other->started;
    }
    std::string what = "start job " + job.id;
    outcome.run.job = std::make_shared<const fabric::Job>(std::move(job));
    state::Command command{.started_jobs = {outcome.run.job}};
    co_return co_await carry_out(*ticket, std::move(command), std::move(what), std::move(outcome));
}

Task<Result<JobOutcome>> JobService::end_in_turn(std::string id) {
    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (!ticket) co_return fail(ticket.error());
    const auto running =
        std::ranges::find_if(announced_, [&](const fabric::JobPtr& job) { return job->id == id; });
    if (running != announced_.end()) {
        JobOutcome outcome{.run = {*running, core_.loop.wall_now()}};
        state::Command command{.ended_jobs = {id}};
        co_return co_await carry_out(*ticket, std::move(command), "end job " + id, std::move(outcome));
    }
    ticket->log_turn.reset();
    co_await store_.flush();
    auto find = [jobs = admin::KnownJobs{{}, store_.reader()}, id] { return jobs.find(id); };
    const Result<archive::JobRun> run = co_await compute_on(*worker_, std::move(find));
    if (!run) co_return fail(run.error());
    co_return JobOutcome{.run = *run, .notes = {"it had ended already, or had been replaced"}};
}

}  // namespace weft::manager
