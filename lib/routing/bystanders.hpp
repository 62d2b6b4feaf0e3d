// Hosts that are in no job, such as storage, announce no traffic. Their routes would look idle, and draw the
// jobs' flows.
#pragma once

#include "routing/job_traffic.hpp"
#include "routing/tables.hpp"
#include "routing/updown_rank.hpp"

namespace weft::routing {

// The share of each channel that jobs should leave to them.
PerChannel<double> shares_of_bystanders(const SwitchGraph& graph, const Ranks& ranks,
                                        const Destinations& destinations, const Tables& tables,
                                        const std::vector<RailPtr>& rails);

}  // namespace weft::routing
