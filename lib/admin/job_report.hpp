// What the fabric did to a job, by the image of its time. Pure, so for any thread.
#pragma once

#include "api/jobs.hpp"
#include "archive/job_store.hpp"
#include "base/events.hpp"
#include "history/criteria.hpp"
#include "history/image.hpp"

namespace weft::admin {

api::Job describe_job(const archive::JobRun& run);

struct JobEvidence {
    archive::JobRun run;
    archive::TimeRange span;
    std::vector<archive::JobRun> others;  // that ran meanwhile; it may be among them
    std::vector<Event> lost_links;        // meanwhile
    std::vector<Event> returned_links;    // meanwhile, and in the images at either end
    history::ImagePtr image;
};

api::JobReport report_on_job(const JobEvidence& evidence, const history::Criteria& criteria,
                             const api::Page& page);

}  // namespace weft::admin
