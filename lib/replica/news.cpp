#include "replica/news.hpp"

#include <algorithm>
#include <unordered_map>

namespace weft::replica {
namespace {

// Calls `take` with each entry that is new or has another value. Entries never go.
template <class Map>
void for_each_changed(const Map& before, const Map& now, const auto& take) {
    for (const auto& entry : now) {
        const auto found = before.find(entry.first);
        if (found == before.end() || found->second != entry.second) take(entry);
    }
}

sm::Memory memory_since(const sm::Memory& before, const sm::Memory& now) {
    std::unordered_map<Guid, Lid> known;
    for (const fabric::LidLease& lease : before.leases) known[lease.port] = lease.lid;
    sm::Memory news;
    std::ranges::copy_if(now.leases, std::back_inserter(news.leases),
                         [&](const fabric::LidLease& lease) { return known[lease.port] != lease.lid; });
    for_each_changed(before.key_pasts, now.key_pasts,
                     [&](const auto& entry) { news.key_pasts.insert(entry); });
    return news;
}

}  // namespace

News difference(const std::optional<State>& confirmed, const State& now) {
    const State before = confirmed.value_or(State{.memory = std::make_shared<const sm::Memory>(),
                                                  .pins = std::make_shared<const tenancy::Pins>()});
    News news{.policy = {.is_whole = !confirmed, .lineage = now.lineage}};
    if (!before.policy || (before.policy != now.policy && before.policy->revision != now.policy->revision))
        news.policy.revision = now.policy->revision;
    if (before.pins != now.pins)
        for_each_changed(*before.pins, *now.pins,
                         [&](const auto& entry) { news.policy.pins.push_back(entry.second); });
    if (before.memory != now.memory) news.memory = memory_since(*before.memory, *now.memory);
    if (!confirmed || before.holds != now.holds) news.holds = now.holds;
    return news;
}

}  // namespace weft::replica
