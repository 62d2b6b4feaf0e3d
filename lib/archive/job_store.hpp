// Keeps the jobs that have run in a file of the state folder, for their reports.
#pragma once

#include <deque>
#include <filesystem>

#include "archive/catalog.hpp"
#include "archive/job_trunks.hpp"
#include "base/event_loop.hpp"
#include "base/problem.hpp"
#include "base/task.hpp"
#include "fabric/job.hpp"
#include "history/image.hpp"

namespace weft::archive {

struct JobRun {
    fabric::JobPtr job;
    std::optional<WallTime> ended;
    std::optional<TrunkEnds> trunks;      // all that its routes crossed while this manager was master
    bool may_have_ended_earlier = false;  // this manager was away
};

// Both ends of each. Without a record of them, those that its hosts' routes cross in the image.
fabric::PortList trunks_of(const JobRun& run, const history::Image& image);

// Each call blocks, on any thread.
class JobReader {
public:
    explicit JobReader(std::filesystem::path file) : file_(std::move(file)) {}

    // Both give only jobs that have ended, the latest first.
    Result<std::vector<JobRun>> called(std::string_view id, WallTime started_by) const;  // one at most
    Result<std::vector<JobRun>> during(TimeRange range, std::size_t most) const;
    // Those two leave the trunks out. One that cannot be read stays so.
    void add_trunks(std::span<JobRun> runs) const;

private:
    std::filesystem::path file_;
};

// For the event loop's thread. The file is written on a thread of its own.
class JobStore {
public:
    // A count, so that no step of the clock costs any.
    static constexpr std::int64_t most_stored = 100'000;
    static constexpr std::int64_t most_with_trunks = 10'000;  // which take up to 100 KB each

    JobStore(EventLoop& loop, const std::filesystem::path& folder);
    JobStore(const JobStore&) = delete;
    JobStore& operator=(const JobStore&) = delete;
    ~JobStore();

    // Those that were running before, also in an earlier run of the daemon, and are not among these have
    // ended: at `since`, or if that is not known, by now.
    void set_running(fabric::Jobs jobs, std::optional<WallTime> since);
    // After a sweep, with the jobs that it has routed for.
    void note_routes(std::shared_ptr<const fabric::Snapshot> snapshot, fabric::Jobs jobs);
    Task<> flush();

    JobReader reader() const { return JobReader{path_}; }
    const std::vector<Problem>& problems() const { return problems_; }

private:
    class File;
    struct Sweep {
        std::shared_ptr<const fabric::Snapshot> snapshot;
        fabric::Jobs jobs;
    };

    void follow_routes();

    EventLoop& loop_;
    std::filesystem::path path_;
    std::vector<Problem> problems_;
    std::unique_ptr<File> file_;
    std::unique_ptr<Worker> worker_;
    std::deque<Sweep> sweeps_;  // the first is being followed
    TrunkTracker tracker_;
    std::unique_ptr<Worker> route_worker_;  // so that no start or end waits for it
};

}  // namespace weft::archive
