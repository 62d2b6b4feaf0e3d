// How many members each partition has, for the status.
#pragma once

#include "admin/view.hpp"
#include "partition/intent.hpp"

namespace weft::manager {

std::vector<admin::PartitionSummary> summarise(const partition::Intent& intent,
                                               const fabric::Snapshot& snapshot, sm::Role role);

}  // namespace weft::manager
