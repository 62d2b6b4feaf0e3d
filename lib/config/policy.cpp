#include "config/policy.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/sharing.hpp"
#include "config/policy_writer.hpp"

namespace weft::config {

std::vector<Selector> Partition::selectors() const {
    std::vector<Selector> all = except;
    for (Member& member : mentions()) all.push_back(std::move(member.ports));
    all.insert(all.end(), index0_members.begin(), index0_members.end());
    return all;
}

PartitionList::PartitionList(std::initializer_list<Partition> partitions) {
    for (const Partition& partition : partitions) push_back(partition);
}

const std::string& PartitionList::yaml_of(std::size_t position) const {
    Entry& entry = *entries()[position];
    std::call_once(entry.is_written, [&] { entry.yaml = to_yaml_item(entry.partition); });
    return entry.yaml;
}

PartitionList::Entries& PartitionList::edit() {
    if (!shared_) shared_ = std::make_shared<Entries>();
    return unshare(shared_);
}

void PartitionList::splice(std::size_t position, std::size_t removed, const PartitionList& added) {
    if (removed == 0 && added.empty()) return;
    Entries& all = edit();
    const auto first = all.begin() + static_cast<std::ptrdiff_t>(position);
    if (removed == added.size()) {
        std::ranges::copy(added.entries(), first);
        return;
    }
    all.insert(all.erase(first, first + static_cast<std::ptrdiff_t>(removed)), added.entries().begin(),
               added.entries().end());
}

PartitionList PartitionList::slice(std::size_t position, std::size_t count) const {
    const auto first = entries().begin() + static_cast<std::ptrdiff_t>(position);
    PartitionList part;
    part.edit().assign(first, first + static_cast<std::ptrdiff_t>(count));
    return part;
}

bool PartitionList::operator==(const PartitionList& other) const {
    return std::ranges::equal(*this, other, are_equal);
}

bool Policy::operator==(const Policy& other) const {
    return partitions == other.partitions && have_same_value(qos, other.qos);
}

bool are_equal(const Partition& one, const Partition& other) {
    return &one == &other || one == other;
}

std::vector<PartitionChange> changed_partitions(const Policy& before, const Policy& after) {
    const PartitionList& old = before.partitions;
    const PartitionList& now = after.partitions;
    std::size_t old_end = old.size();
    std::size_t new_end = now.size();
    for (; old_end > 0 && new_end > 0 && are_equal(old[old_end - 1], now[new_end - 1]); --old_end) --new_end;

    std::map<PKey, PartitionChange> by_key;
    for (std::size_t at = 0; at < std::max(old_end, new_end); ++at) {
        if (at < std::min(old_end, new_end) && are_equal(old[at], now[at])) continue;
        if (at < old_end) by_key[old[at].pkey].before = &old[at];
        if (at < new_end) by_key[now[at].pkey].after = &now[at];
    }
    std::vector<PartitionChange> changes;
    for (const auto& [key, change] : by_key) {
        if (change.before == nullptr || change.after == nullptr || !are_equal(*change.before, *change.after))
            changes.push_back(change);
    }
    return changes;
}

bool PartitionChange::keeps_settings() const {
    const auto settings = [](const Partition& one) {
        return std::tie(one.name, one.exclusive, one.index0, one.ipoib, one.service_level,
                        one.bandwidth_percent, one.multicast, one.labels);
    };
    return before != nullptr && after != nullptr && settings(*before) == settings(*after);
}

bool differ_only_in_members(const Policy& before, const Policy& after) {
    return before.partitions.size() == after.partitions.size() && have_same_value(before.qos, after.qos) &&
           std::ranges::all_of(changed_partitions(before, after), &PartitionChange::keeps_settings);
}

}  // namespace weft::config
