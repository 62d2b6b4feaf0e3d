// What the manager gives the routes of jobs.
#pragma once

#include "archive/job_store.hpp"

namespace weft::admin {

struct JobOutcome {
    archive::JobRun run;
    std::vector<std::string> unknown_hosts;
    std::vector<std::string> absent_hosts;
    std::vector<std::string> replaced;      // jobs
    std::vector<std::string> unreplicated;  // live managers that do not have the change
    std::vector<std::string> notes;
};

// The jobs as they are now. The look-ups may read the disk, so they are for a worker.
struct KnownJobs {
    fabric::Jobs running;  // those that were announced, then the partitions that stand for one
    archive::JobReader ended;

    // A requeued job runs again under its id. This is the last run that had started by then, or else the
    // last.
    Result<archive::JobRun> find(std::string_view id, WallTime at = WallTime::max()) const;
    // Those that are running first, then at most `most_ended`, the latest first.
    Result<std::vector<archive::JobRun>> during(archive::TimeRange range, std::size_t most_ended) const;
};

class Jobs {
public:
    virtual ~Jobs() = default;

    virtual KnownJobs known() const = 0;
    // Each ends when the switches have the routes.
    virtual Task<Result<JobOutcome>> start(std::string id, std::string hosts, std::string requested_by) = 0;
    virtual Task<Result<JobOutcome>> end(std::string id) = 0;
};

}  // namespace weft::admin
