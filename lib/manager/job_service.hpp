// Starts and ends jobs, as commands of the log, and tells each sweep which to route for.
#pragma once

#include "admin/jobs.hpp"
#include "manager/commits.hpp"
#include "manager/standing_jobs.hpp"

namespace weft::manager {

class JobService final : public admin::Jobs {
public:
    JobService(const Core& core, Commits& commits, PolicyNow policy, const std::filesystem::path& folder);

    void begin();  // once the log is loaded
    void after_sweep();
    const std::vector<Problem>& problems() const { return store_.problems(); }

    admin::KnownJobs known() const override;
    Task<Result<admin::JobOutcome>> start(std::string id, std::string hosts,
                                          std::string requested_by) override {
        fabric::Job job{
            .id = std::move(id), .hosts = std::move(hosts), .started_by = std::move(requested_by)};
        return commits_.run_to_end(start_in_turn(std::move(job)));
    }
    Task<Result<admin::JobOutcome>> end(std::string id) override {
        return commits_.run_to_end(end_in_turn(std::move(id)));
    }

private:
    fabric::Jobs to_route() const;
    void follow_log(std::span<const state::Entry> entries);
    void announce(fabric::Jobs jobs, std::optional<WallTime> since);
    Task<Result<admin::JobOutcome>> start_in_turn(fabric::Job job);
    Task<Result<admin::JobOutcome>> end_in_turn(std::string id);
    Task<Result<admin::JobOutcome>> carry_out(Commits::Ticket& ticket, state::Command command,
                                              std::string what, admin::JobOutcome outcome);

    Core core_;
    Commits& commits_;
    PolicyNow policy_;
    fabric::Jobs announced_;  // as last seen in the log
    fabric::Jobs routed_;     // those of them that the last plan was made for
    archive::JobStore store_;
    std::unique_ptr<Worker> worker_ = core_.loop.make_worker("job-hosts");
    StandingJobs standing_{core_, policy_, *worker_};
};

}  // namespace weft::manager
