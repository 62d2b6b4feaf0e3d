// Hosts that talk to each other, as a scheduler has announced them.
#pragma once

#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "wire/between_managers.hpp"

namespace weft::fabric {

// One end port of each host, in the order of the ranks.
using Rail = std::vector<Guid>;

struct Job {
    std::string id;     // "partition:NAME" for a partition that stands for one
    std::string hosts;  // as they were announced
    std::vector<Rail> rails;
    WallTime started;
    std::string started_by;
    wire::LogPosition logged_at;  // blank for a partition

    bool operator==(const Job&) const = default;
};

using JobPtr = std::shared_ptr<const Job>;
using Jobs = std::vector<JobPtr>;  // oldest first. No port is in two

std::unordered_set<Guid> ports_of(const Job& job);
bool has_any_of(const Job& job, const std::unordered_set<Guid>& ports);
// Those with its id, or with one of its ports.
Jobs jobs_replaced_by(const Job& job, const Jobs& running);

}  // namespace weft::fabric
