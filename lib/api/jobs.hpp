// The jobs that routes are laid out for, and what the fabric did to them.
#pragma once

#include "api/focus.hpp"

namespace weft::api {

struct Job {
    WEFT_FIELDS((std::string, id),
                (std::string, hosts, "As they were announced"),
                (Count, rails),
                (Count, ports),
                (bool, standing, "It is an exclusive partition, and `id` is `partition:NAME`"),
                (WallTime, started),
                (std::optional<std::string>, started_by),
                (std::optional<WallTime>, ended),
                (bool, may_have_ended_earlier, "This SM was away, and learnt of the end only at `ended`"))
};

struct JobList {
    WEFT_FIELDS((std::vector<Job>, jobs, "Those that are running, oldest first; then those that have ended, latest first"))
};

struct ListJobs {
    static constexpr Endpoint endpoint{"GET", "/v1/jobs", Audience::readers,
                                       "List the jobs that are running, or those of a range of time"};
    using Reply = JobList;
    WEFT_FIELDS((Flat<Range>, range),
                (std::optional<Count>, limit, "The most that have ended; 50 by default"))
};

struct JobChoice {
    WEFT_FIELDS((std::string, id, "The job's id"),
                (std::optional<std::string>, at, "A time. Of several runs, take the last that had started by then"))
};

struct GetJob {
    static constexpr Endpoint endpoint{"GET", "/v1/jobs/{id}", Audience::readers,
                                       "Describe the latest job with this id"};
    using Reply = Job;
    WEFT_FIELDS((Flat<JobChoice>, job))
};

struct JobChange {
    WEFT_FIELDS((Flat<Job>, job),
                (Strings, unknown_hosts, "They have never been seen, and are left out"),
                (Strings, absent_hosts, "They get their routes when they return"),
                (Strings, replaced, "The jobs that still had one of its hosts, and have now ended"),
                (Strings, unreplicated, "The live managers that do not have the change"),
                (Strings, notes))
};

struct StartJob {
    static constexpr Endpoint endpoint{"PUT", "/v1/jobs/{id}", Audience::schedulers,
                                       "Lay out the routes to a job's hosts"};
    using Reply = JobChange;
    WEFT_FIELDS((std::string, id, "Up to 64 letters, digits and `._+-`"),
                (std::string, hosts, "A Slurm host list, in the order of the ranks"))
};

struct EndJob {
    static constexpr Endpoint endpoint{"DELETE", "/v1/jobs/{id}", Audience::schedulers, "End a job"};
    using Reply = JobChange;
    WEFT_FIELDS((std::string, id, "The job's id"))
};

struct JobTraffic {
    WEFT_FIELDS((Count, xmit_bytes, "By its hosts' ports, as is the next"),
                (Count, rcv_bytes),
                (Spread, utilization_percent, "Among those ports"),
                (Count, ports_not_read, "They were down or silent, for some of the time at least"))
};

struct JobLink {
    WEFT_FIELDS((Flat<Link<JudgedPort>>, link),
                (Count, outages, "How often it went down"),
                (bool, over_integrity_threshold),
                (bool, over_congestion_threshold, "Only between switches"),
                (Strings, shared_with, "The first 16 other jobs whose routes crossed it"))
};

struct SharingJob {
    WEFT_FIELDS((std::string, id),
                (Count, links, "That the routes of both crossed"))
};

struct JobFindings {
    WEFT_FIELDS((Flat<ImageSpan>, span),
                (bool, routes_known, "If not, links between switches are missing"),
                (JobTraffic, traffic),
                (Count, total, "The links that its routes crossed, its hosts' own included"),
                (std::vector<JobLink>, links, "The worst first; 10 by default. `from` is the worse end"),
                (std::vector<SharingJob>, shared_with, "Those with the most links first"))
};

struct JobReport {
    WEFT_FIELDS((Job, job),
                (std::optional<bool>, slowed, "By the fabric. Null if no counters cover its time"),
                (std::string, verdict, "One sentence"),
                (Flat<std::optional<JobFindings>>, findings))
};

struct GetJobReport {
    static constexpr Endpoint endpoint{"GET", "/v1/jobs/{id}/report", Audience::readers,
                                       "Say what the fabric did to a job"};
    using Reply = JobReport;
    WEFT_FIELDS((Flat<JobChoice>, job),
                (Flat<Page>, page))
};

}  // namespace weft::api
