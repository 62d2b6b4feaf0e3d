#include "fabric/job.hpp"

#include <algorithm>

namespace weft::fabric {

std::unordered_set<Guid> ports_of(const Job& job) {
    std::unordered_set<Guid> ports;
    for (const Rail& rail : job.rails) ports.insert(rail.begin(), rail.end());
    return ports;
}

bool has_any_of(const Job& job, const std::unordered_set<Guid>& ports) {
    return std::ranges::any_of(job.rails, [&](const Rail& rail) {
        return std::ranges::any_of(rail, [&](Guid port) { return ports.contains(port); });
    });
}

Jobs jobs_replaced_by(const Job& job, const Jobs& running) {
    const std::unordered_set<Guid> ports = ports_of(job);
    Jobs replaced;
    std::ranges::copy_if(running, std::back_inserter(replaced), [&](const JobPtr& other) {
        return other->id == job.id || has_any_of(*other, ports);
    });
    return replaced;
}

}  // namespace weft::fabric
