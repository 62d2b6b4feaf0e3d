#include "admin/jobs.hpp"

#include "base/text.hpp"

namespace weft::admin {

Result<archive::JobRun> KnownJobs::find(std::string_view id, WallTime at) const {
    const auto live = std::ranges::find(running, id, &fabric::Job::id);
    if (live != running.end() && (*live)->started <= at) return archive::JobRun{*live};
    const std::vector<archive::JobRun> runs = WEFT_TRY(ended.called(id, at));
    if (live != running.end() && (runs.empty() || runs.front().job->started > at))
        return archive::JobRun{*live};
    if (runs.empty())
        return fail(ErrorCode::not_found,
                    "there is no job {}; weftctl job list --from TIME lists those that have run",
                    in_quotes(id));
    return runs.front();
}

Result<std::vector<archive::JobRun>> KnownJobs::during(archive::TimeRange range,
                                                       std::size_t most_ended) const {
    std::vector<archive::JobRun> runs;
    for (const fabric::JobPtr& job : running) {
        if (job->started <= range.to) runs.push_back({job});
    }
    const std::vector<archive::JobRun> earlier = WEFT_TRY(ended.during(range, most_ended));
    runs.insert(runs.end(), earlier.begin(), earlier.end());
    return runs;
}

}  // namespace weft::admin
