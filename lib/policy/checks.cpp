#include "policy/checks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "policy/diff.hpp"

namespace weft::policy {
namespace {

using config::Keyword;
using config::Partition;
using config::Selector;

// By port and by the keys of two partitions that it is in, the member as the second one writes it.
using Overlaps = std::map<std::tuple<Selector, PKey, PKey>, Selector>;

// By port, the key of each exclusive partition that lists it, and the member as it is written there.
using Listings = std::map<Selector, std::vector<std::pair<PKey, Selector>>>;

void add_listings(Listings& listings, const Partition& partition, const Levels& levels,
                  const partition::HostDirectory& hosts) {
    for (const config::Member& member : partition.mentions()) {
        if (member.ports == Selector{Keyword::switches} || member.ports == Selector{Keyword::routers})
            continue;
        const Selector written = member.ports == Selector{Keyword::all} ? Keyword::hosts : member.ports;
        for (const Selector& port : ports_of(written, hosts)) {
            if (levels.of(port)) listings[port].emplace_back(partition.pkey, written);
        }
    }
}

// A host that has not been seen may be written with and without its domain.
void add_listings_of_shorter_names(Listings& listings) {
    for (auto& [port, partitions] : listings) {
        const auto* name = std::get_if<config::HostName>(&port);
        if (name == nullptr) continue;
        for (std::size_t dot = name->text.find('.'); dot != std::string::npos;
             dot = name->text.find('.', dot + 1)) {
            const auto shorter = listings.find(config::HostName{name->text.substr(0, dot)});
            if (shorter != listings.end())
                partitions.insert(partitions.end(), shorter->second.begin(), shorter->second.end());
        }
    }
}

Overlaps exclusive_overlaps(const config::Policy& policy, const partition::HostDirectory& hosts) {
    Listings listings;
    std::map<PKey, Levels> of_any_host;
    for (const Partition& partition : policy.partitions) {
        if (!partition.exclusive) continue;
        Levels levels{partition, hosts};
        add_listings(listings, partition, levels, hosts);
        if (levels.of(Keyword::hosts)) of_any_host.emplace(partition.pkey, std::move(levels));
    }
    add_listings_of_shorter_names(listings);
    Overlaps overlaps;
    for (const auto& [port, partitions] : listings) {
        const auto add = [&, &port = port, &first = partitions.front()](PKey other) {
            if (other != first.first)
                overlaps.emplace(std::tuple{port, std::min(other, first.first), std::max(other, first.first)},
                                 first.second);
        };
        for (const auto& [key, written] : partitions) add(key);
        for (const auto& [key, levels] : of_any_host) {
            if (levels.of(port)) add(key);
        }
    }
    return overlaps;
}

}  // namespace

Result<> check_exclusive(const config::Policy& before, const config::Policy& after,
                         const partition::HostDirectory& hosts) {
    Overlaps overlaps = exclusive_overlaps(after, hosts);
    if (overlaps.empty()) return {};
    for (const auto& [old, written] : exclusive_overlaps(before, hosts)) overlaps.erase(old);
    if (overlaps.empty()) return {};
    const PKey one = std::get<1>(overlaps.begin()->first);
    const PKey other = std::get<2>(overlaps.begin()->first);
    std::vector<Selector> members;
    for (const auto& [overlap, written] : overlaps) {
        if (std::get<1>(overlap) == one && std::get<2>(overlap) == other) members.push_back(written);
    }
    return fail(
        ErrorCode::conflict,
        "{} would be in both {} and {}, which are exclusive; `weftctl partition move` takes a host from "
        "one to the other",
        listed(config::fold_selectors(members)), partition_with_key(after, one)->name,
        partition_with_key(after, other)->name);
}

Result<> check_names(const config::Policy& before, const config::Policy& after, const Hosts& hosts) {
    config::Policy changed;
    for (const config::PartitionChange& change : changed_partitions(before, after)) {
        if (change.after != nullptr) changed.partitions.push_back(*change.after);
    }
    std::optional<std::set<std::string>> old;
    for (const std::string& name : host_names_in(changed)) {
        const Result<> clear = hosts.check_unambiguous(name);
        if (!clear && !old) old = host_names_in(before);
        if (!clear && !old->contains(name)) return clear;
    }
    return {};
}

Result<> check_mlids(const config::Policy& before, const config::Policy& after, const MlidUse& use) {
    std::set<PKey> had_ipoib;
    for (const Partition& partition : before.partitions) {
        if (partition.ipoib) had_ipoib.insert(partition.pkey);
    }
    std::size_t needed = 0;
    const Partition* added = nullptr;
    for (const Partition& partition : after.partitions) {
        const auto in_use = use.by_partition.find(partition.pkey);
        const bool is_added = partition.ipoib && !had_ipoib.contains(partition.pkey);
        const std::size_t for_broadcast = partition.ipoib ? 1 : 0;
        needed += in_use != use.by_partition.end() ? in_use->second : for_broadcast;
        if (is_added) added = &partition;
    }
    if (added == nullptr || needed <= use.capacity) return {};
    return fail(ErrorCode::conflict,
                "{} cannot have IPoIB, because no multicast LID is left of the {} that the switches hold; "
                "`weftctl multicast` shows what uses them",
                added->name, use.capacity);
}

}  // namespace weft::policy
