#include "archive/job_store.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "base/waiting.hpp"
#include "store/schema.hpp"

namespace weft::archive {
namespace {

// Times are Unix nanoseconds. `rails` has a line of GUIDs for each, and `trunks` is from pack_trunks.
constexpr auto job_migrations = std::to_array<std::string_view>({
    R"(CREATE TABLE jobs (
           sequence INTEGER PRIMARY KEY,
           id TEXT NOT NULL,
           started INTEGER NOT NULL,
           ended INTEGER,
           started_by TEXT NOT NULL,
           hosts TEXT NOT NULL,
           rails TEXT NOT NULL,
           trunks BLOB,
           may_have_ended_earlier INTEGER NOT NULL,
           UNIQUE (id, started)
       );
       CREATE INDEX jobs_by_end ON jobs (ended);
       CREATE INDEX jobs_with_trunks ON jobs (sequence) WHERE trunks NOT NULL)",
});

constexpr store::Schema job_schema{.application_id = 0x57'66'74'4a,  // "WftJ"
                                   .migrations = job_migrations};

std::string text_of_rails(const fabric::Job& job) {
    std::string text;
    for (const fabric::Rail& rail : job.rails) text += fmt::format("{}\n", fmt::join(rail, " "));
    return text;
}

JobRun run_in(const store::Statement& row) {
    const auto time_in = [&](int column) { return WallTime{Duration{row.integer(column).value_or(0)}}; };
    fabric::Job job{.id = printable(row.text(1).value_or("")),
                    .hosts = printable(row.text(5).value_or("")),
                    .started = time_in(2),
                    .started_by = printable(row.text(4).value_or(""))};
    for (const std::string_view line : split(trim(row.text(6).value_or("")), '\n')) {
        fabric::Rail& rail = job.rails.emplace_back();
        for (const std::string_view word : split(line, ' '))
            rail.push_back(parse_guid(word).value_or(Guid{}));
    }
    return {.job = std::make_shared<const fabric::Job>(std::move(job)),
            .ended = time_in(3),
            .may_have_ended_earlier = row.integer(7) == 1};
}

Result<std::vector<JobRun>> select_runs(const std::filesystem::path& file, std::string_view clauses,
                                        std::initializer_list<store::Parameter> parameters) {
    std::vector<JobRun> runs;
    if (std::error_code ignored; !exists(file, ignored)) return runs;
    store::Database database = WEFT_TRY(store::Database::open_to_read(file));
    if (WEFT_TRY(migrations_done(database, job_schema)) == 0) return runs;
    store::Statement rows = WEFT_TRY(database.prepare(fmt::format(
        "SELECT sequence, id, started, ended, started_by, hosts, rails, may_have_ended_earlier FROM jobs {}",
        clauses)));
    WEFT_TRY(rows.bind(parameters));
    while (WEFT_TRY(rows.next_row())) runs.push_back(run_in(rows));
    return runs;
}

Result<std::optional<TrunkEnds>> select_trunks(store::Database& database, const fabric::Job& job) {
    store::Statement row = WEFT_TRY(
        database.prepare("SELECT trunks FROM jobs WHERE id = ? AND started = ? AND trunks NOT NULL"));
    WEFT_TRY(row.bind({job.id, job.started.time_since_epoch().count()}));
    if (!WEFT_TRY(row.next_row())) return std::nullopt;
    return unpack_trunks(row.blob(0).value_or(""));
}

}  // namespace

fabric::PortList trunks_of(const JobRun& run, const history::Image& image) {
    if (!run.trunks)
        return image.routes ? trunks_of(*run.job, *image.routes, *image.fabric) : fabric::PortList{};
    fabric::PortList ends;
    for (const fabric::PortId& id : *run.trunks) {
        if (const std::optional<fabric::PortIndex> end = image.fabric->find_port(id)) ends.push_back(*end);
    }
    return ends;
}

void JobReader::add_trunks(std::span<JobRun> runs) const {
    Result<store::Database> database = store::Database::open_to_read(file_);
    if (!database) return;
    for (JobRun& run : runs) run.trunks = select_trunks(*database, *run.job).value_or(std::nullopt);
}

Result<std::vector<JobRun>> JobReader::called(std::string_view id, WallTime started_by) const {
    return select_runs(file_,
                       "WHERE id = ? AND ended NOT NULL ORDER BY started <= ? DESC, sequence DESC LIMIT 1",
                       {id, started_by.time_since_epoch().count()});
}

Result<std::vector<JobRun>> JobReader::during(TimeRange range, std::size_t most) const {
    return select_runs(file_, "WHERE ended > ? AND started < ? ORDER BY ended DESC LIMIT ?",
                       {range.from.time_since_epoch().count(), range.to.time_since_epoch().count(),
                        static_cast<std::int64_t>(most)});
}

class JobStore::File {
public:
    struct Change {
        fabric::Jobs running;
        WallTime time;
        bool may_be_earlier = false;
    };

    explicit File(std::filesystem::path path) : path_(std::move(path)) {}

    std::vector<Problem> save(const Change& change) {
        const std::string aside = path_.native() + ".damaged";
        std::error_code ignored;
        Result<> saved;
        if (!change.running.empty() || exists(path_, ignored)) saved = write(change);
        if (!saved && store::is_damage(saved.error())) {
            database_.reset();
            was_emptied_ = false;
            saved = store::move_database(path_, aside).and_then([&] { return write(change); });
        }
        constexpr auto warning = Problem::Severity::warning;
        std::vector<Problem> problems;
        if (!saved)
            problems.push_back({"jobs_not_saved",
                                "jobs are routed, but not kept for their reports: " + saved.error().message,
                                warning});
        if (std::filesystem::exists(aside, ignored))
            problems.push_back(
                {"jobs_damaged",
                 "the record of earlier jobs was damaged, so they have no reports; remove " + aside,
                 warning});
        return problems;
    }

    // The next start or end reports a file that cannot be written.
    void note(const std::vector<TrunkTracker::Crossing>& crossings) { std::ignore = add(crossings); }

private:
    using Key = std::pair<std::string, std::int64_t>;  // the id and the start

    Result<> open() {
        if (was_emptied_) return store::damaged(path_.native());
        store::Database database = WEFT_TRY(store::open_with_schema(path_, job_schema));
        WEFT_TRY(database.execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256"));
        store::Statement rows =
            WEFT_TRY(database.prepare("SELECT id, started FROM jobs WHERE ended IS NULL"));
        running_.clear();
        while (WEFT_TRY(rows.next_row()))
            running_.emplace(rows.text(0).value_or(""), rows.integer(1).value_or(0));
        database_ = std::move(database);
        return {};
    }

    Result<> write(const Change& change) {
        if (!database_) WEFT_TRY(open());
        store::Transaction transaction = WEFT_TRY(store::Transaction::begin(*database_));
        store::Statement add =
            WEFT_TRY(database_->prepare("REPLACE INTO jobs VALUES (NULL, ?, ?, NULL, ?, ?, ?, NULL, 0)"));
        store::Statement end = WEFT_TRY(database_->prepare(
            "UPDATE jobs SET ended = ?, may_have_ended_earlier = ? WHERE id = ? AND started = ?"));
        std::set<Key> running;
        for (const fabric::JobPtr& job : change.running) {
            const Key& key = *running.emplace(job->id, job->started.time_since_epoch().count()).first;
            if (!running_.contains(key))
                WEFT_TRY(add.run({key.first, key.second, job->started_by, job->hosts, text_of_rails(*job)}));
        }
        for (const Key& key : running_) {
            if (!running.contains(key))
                WEFT_TRY(end.run({change.time.time_since_epoch().count(),
                                  std::int64_t{change.may_be_earlier ? 1 : 0}, key.first, key.second}));
        }
        WEFT_TRY(database_->execute(fmt::format(
            "DELETE FROM jobs WHERE sequence <= (SELECT max(sequence) FROM jobs) - {} AND +ended NOT NULL",
            most_stored)));
        WEFT_TRY(database_->execute(
            fmt::format("UPDATE jobs INDEXED BY jobs_with_trunks SET trunks = NULL WHERE trunks NOT NULL AND "
                        "sequence <= (SELECT max(sequence) FROM jobs) - {} AND ended NOT NULL",
                        most_with_trunks)));
        WEFT_TRY(transaction.commit());
        running_ = std::move(running);
        return {};
    }

    Result<> add(const std::vector<TrunkTracker::Crossing>& crossings) {
        if (!database_) WEFT_TRY(open());
        store::Transaction transaction = WEFT_TRY(store::Transaction::begin(*database_));
        store::Statement update =
            WEFT_TRY(database_->prepare("UPDATE jobs SET trunks = ? WHERE id = ? AND started = ?"));
        for (const auto& [job, ends] : crossings) {
            const TrunkEnds earlier = WEFT_TRY(select_trunks(*database_, *job)).value_or(TrunkEnds{});
            TrunkEnds all;
            std::ranges::set_union(earlier, ends, std::back_inserter(all));
            const std::string bytes = pack_trunks(all);
            WEFT_TRY(update.run({store::Blob{bytes}, job->id, job->started.time_since_epoch().count()}));
        }
        return transaction.commit();
    }

    std::filesystem::path path_;
    bool was_emptied_ = store::was_emptied(path_);
    std::optional<store::Database> database_;
    std::set<Key> running_;  // as the file has them
};

JobStore::JobStore(EventLoop& loop, const std::filesystem::path& folder)
    : loop_(loop),
      path_(folder / "jobs.db"),
      file_(std::make_unique<File>(path_)),
      worker_(loop.make_worker("jobs")),
      route_worker_(loop.make_worker("job-routes")) {}

JobStore::~JobStore() = default;

void JobStore::set_running(fabric::Jobs jobs, std::optional<WallTime> since) {
    const auto problems = std::make_shared<std::vector<Problem>>();
    worker_->submit(
        [&file = *file_, change = File::Change{std::move(jobs), since.value_or(loop_.wall_now()), !since},
         problems] { *problems = file.save(change); },
        [this, problems] { problems_ = std::move(*problems); });
}

void JobStore::note_routes(std::shared_ptr<const fabric::Snapshot> snapshot, fabric::Jobs jobs) {
    // Each holds a snapshot in memory.
    constexpr std::size_t most_waiting = 16;
    if (sweeps_.size() == most_waiting) sweeps_.erase(sweeps_.begin() + 1);
    sweeps_.push_back({std::move(snapshot), std::move(jobs)});
    if (sweeps_.size() == 1) follow_routes();
}

void JobStore::follow_routes() {
    const auto crossings = std::make_shared<std::vector<TrunkTracker::Crossing>>();
    const auto follow = [&tracker = tracker_, sweep = sweeps_.front(), crossings] {
        *crossings = tracker.follow(*sweep.snapshot, sweep.jobs);
    };
    route_worker_->submit(follow, [this, crossings] {
        if (!crossings->empty())
            worker_->submit([&file = *file_, crossings] { file.note(*crossings); }, [] {});
        sweeps_.pop_front();
        if (!sweeps_.empty()) follow_routes();
    });
}

Task<> JobStore::flush() {
    auto nothing = [] { return true; };
    co_await compute_on(*worker_, std::move(nothing));
}

}  // namespace weft::archive
