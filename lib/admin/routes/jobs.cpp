// Starting and ending jobs, and their reports.
#include "admin/event_search.hpp"
#include "admin/job_report.hpp"
#include "admin/routes/families.hpp"
#include "admin/scope.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"
#include "base/wall_time.hpp"

namespace weft::admin {
namespace {

api::JobChange describe_job_change(const JobOutcome& outcome) {
    return {describe_job(outcome.run), outcome.unknown_hosts, outcome.absent_hosts,
            outcome.replaced,          outcome.unreplicated,  outcome.notes};
}

// Slurm's ids have "_" in an array, and "+" in a heterogeneous job.
bool is_job_id(std::string id) {
    constexpr std::size_t longest = 64;
    std::ranges::replace(id, '+', '_');
    return is_plain_name(id) && id.size() <= longest && !id.starts_with('.');
}

Later<api::JobChange> start_job(const Call& call, Control& control, const api::StartJob& request) {
    if (!is_job_id(request.id))
        co_return fail(ErrorCode::invalid_argument,
                       "a job's id is 1 to 64 letters, digits, '.', '_', '+' and '-', with no '.' first");
    const Result<Jobs*> jobs = control.jobs();
    if (!jobs) co_return fail(jobs.error());
    const Result<JobOutcome> outcome =
        co_await (*jobs)->start(request.id, std::string{trim(request.hosts)}, call.caller.name);
    co_return outcome.map(describe_job_change);
}

Later<api::JobChange> end_job(const Call& /*call*/, Control& control, const api::EndJob& request) {
    const Result<Jobs*> jobs = control.jobs();
    if (!jobs) co_return fail(jobs.error());
    const Result<JobOutcome> outcome = co_await (*jobs)->end(request.id);
    co_return outcome.map(describe_job_change);
}

Result<OffLoop<api::JobList>> list_jobs(const Call& call, const api::ListJobs& request) {
    const KnownJobs jobs = WEFT_TRY(known_jobs(call));
    archive::TimeRange range{WallTime::max(), WallTime::max()};
    if (request.range.from || request.range.to) range = WEFT_TRY(time_range(call, request.range));
    // One may have started later than now, if the clock has been set back.
    if (!request.range.to) range.to = WallTime::max();
    return [jobs, range, most = api::Latest{request.limit}.most()]() -> Result<api::JobList> {
        return api::JobList{list_of(WEFT_TRY(jobs.during(range, most)), describe_job)};
    };
}

Result<OffLoop<archive::JobRun>> run_source(const Call& call, const api::JobChoice& job) {
    const WallTime at = job.at ? WEFT_TRY(parse_wall_time(*job.at, call.loop.wall_now())) : WallTime::max();
    return [jobs = WEFT_TRY(known_jobs(call)), id = job.id, at] { return jobs.find(id, at); };
}

Result<OffLoop<api::Job>> get_job(const Call& call, const api::GetJob& request) {
    return [run = WEFT_TRY(run_source(call, request.job))] { return run().map(describe_job); };
}

api::ListEvents events_between(const char* kind, WallTime from, WallTime to) {
    return {api::EventChoice{.kind = kind}, api::Latest{api::limits::entries},
            api::Range{format_utc_time(from), format_utc_time(to)}};
}

api::JobReport without_verdict(const archive::JobRun& run, const Error& reason) {
    return {.job = describe_job(run),
            .verdict = fmt::format("Whether the fabric slowed it is not known: {}.", reason.message)};
}

// Of the places that a time may have, each takes the one nearest to the job.
void mend_times_of_events(JobEvidence& evidence, const archive::Timeline& timeline, WallTime now) {
    const auto distance = [span = evidence.span](WallTime time) {
        return std::chrono::abs(time - std::clamp(time, span.from, span.to));
    };
    for (std::vector<Event>* events : {&evidence.lost_links, &evidence.returned_links}) {
        for (Event& event : *events)
            event.time = std::ranges::min(timeline.places_of(event.time, now), {}, distance);
    }
    std::erase_if(evidence.lost_links,
                  [&](const Event& event) { return distance(event.time) > Duration::zero(); });
}

Later<OffLoop<api::JobReport>> get_job_report(const Call& call, Control& control,
                                              const api::GetJobReport& request) {
    constexpr Duration longest_image = 1h;
    const Result<KnownJobs> jobs = known_jobs(call);
    const Result<OffLoop<archive::JobRun>> source = run_source(call, request.job);
    if (!jobs || !source) co_return fail(jobs ? source.error() : jobs.error());
    OffLoop<archive::JobRun> find = *source;
    const Result<archive::JobRun> run = co_await compute_on(call.worker, std::move(find));
    if (!run) co_return fail(run.error());

    const WallTime now = call.loop.wall_now();
    archive::Timeline timeline = timeline_of(call);
    const Result<archive::TimeRange> span = timeline.mended(run->job->started, run->ended, now);
    if (!span) co_return [report = without_verdict(*run, span.error())] { return report; };
    // Events and other jobs have the times that the clock showed, before a step or after it.
    const Duration length = span->to - span->from;
    const WallTime started = run->job->started;
    const WallTime ended = run->ended.value_or(now);
    const archive::TimeRange noted{std::min(started, ended - length), std::max(ended, started + length)};
    const api::ListEvents losses = events_between("link_down", noted.from, noted.to);
    const api::ListEvents returns =
        events_between("link_up", noted.from - longest_image, noted.to + longest_image);
    Result<EventPage> lost = co_await find_events(call, control, losses);
    Result<EventPage> returned = co_await find_events(call, control, returns);
    if (!lost || !returned) co_return fail(lost ? returned.error() : lost.error());
    JobEvidence found{.run = *run,
                      .span = *span,
                      .lost_links = std::move(lost->events),
                      .returned_links = std::move(returned->events)};
    call.is_slow = true;
    co_return
        [known = *jobs, evidence = std::move(found), page = request.page, criteria = call.view.criteria(),
         timeline = std::move(timeline), noted, now]() mutable -> Result<api::JobReport> {
            const Result<history::ImagePtr> image = image_of_job(evidence.run, timeline, now);
            if (!image && image.error().code == ErrorCode::not_found)
                return without_verdict(evidence.run, image.error());
            evidence.image = WEFT_TRY(image);
            if (evidence.run.job->started != evidence.span.from)
                mend_times_of_events(evidence, timeline, now);
            // A job that this one has replaced, or that has replaced it, overlaps it by a moment.
            const Duration margin = std::min<Duration>(1s, (noted.to - noted.from) / 2);
            evidence.others =
                WEFT_TRY(known.during({noted.from + margin, noted.to - margin}, api::limits::entries));
            known.ended.add_trunks({&evidence.run, 1});
            known.ended.add_trunks(evidence.others);
            return report_on_job(evidence, *criteria, page);
        };
}

}  // namespace

Routes job_routes() {
    return {route<api::ListJobs>(list_jobs), route<api::GetJob>(get_job), route<api::StartJob>(start_job),
            route<api::EndJob>(end_job), route<api::GetJobReport>(get_job_report)};
}

}  // namespace weft::admin
