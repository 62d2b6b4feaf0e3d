// Routes for the jobs that are running. They are laid over the plain routes, which are kept and repaired as
// if there were no jobs, so that those are whole again when a job ends. docs/dev/routing.md tells how.
#pragma once

#include "fabric/job.hpp"
#include "routing/router.hpp"

namespace weft::routing {

const Routes& plain_routes_of(const Routes& routes);
const Routes& plain_routes_of(const Routes&& routes) = delete;

// Only the entries for the jobs' base LIDs differ from `plain`. Of the jobs that `previous` has too, only
// those LIDs move whose plain routes have changed, or whose own are broken. Without it all are laid out
// together.
Routes with_jobs(Routes plain, const fabric::Jobs& jobs, const Routes* previous);

// route() for the plain routes, and then that.
Routes route_with_jobs(std::shared_ptr<const fabric::Fabric> fabric, const fabric::Jobs& jobs,
                       const Routes* previous);

// The same for routes that were adopted from the tables `found`, which another manager had laid out for these
// jobs. Every route that was adopted stays.
Routes with_adopted_jobs(Routes adopted, const fabric::Jobs& jobs, const fabric::ForwardingTables& found);

}  // namespace weft::routing
