#include "sa/mlids.hpp"

#include "sa/mgid.hpp"

namespace weft::sa {

bool Mlids::is_free(Lid mlid) const {
    return mlid >= first_multicast_lid && mlid.value() < first_multicast_lid.value() + capacity_ &&
           !uses_.contains(mlid);
}

std::map<PKey, std::size_t> Mlids::by_partition() const {
    std::map<PKey, std::size_t> counts;
    for (const auto& [mlid, use] : uses_) ++counts[use.family.partition];
    return counts;
}

std::optional<Lid> Mlids::choose(const wire::MemberRecord& group) const {
    if (const auto shared = solicited_.find(Family::of(group));
        mgid::is_solicited_node(group.mgid) && shared != solicited_.end())
        return shared->second;
    constexpr std::size_t eighth = 8;
    if (uses_.size() >= capacity_ - capacity_ / eighth) {
        if (const std::optional<Lid> shared = least_shared(Family::of(group))) return shared;
    }
    if (is_free(group.mlid)) return group.mlid;
    Lid lowest = first_multicast_lid;
    for (auto use = uses_.begin(); use != uses_.end() && use->first == lowest; ++use)
        lowest = Lid{lowest.value() + 1};
    return is_free(lowest) ? std::optional{lowest} : std::nullopt;
}

std::optional<Lid> Mlids::least_shared(Family family) const {
    std::optional<std::pair<std::size_t, Lid>> least;
    for (const auto& [mlid, use] : uses_) {
        const std::pair load{use.groups + use.ports.size(), mlid};
        if (use.family == family && (!least || load < *least)) least = load;
    }
    return least ? std::optional{least->second} : std::nullopt;
}

void Mlids::add_group(const wire::MemberRecord& group) {
    Use& use = uses_[group.mlid];
    use.family = Family::of(group);
    ++use.groups;
    if (mgid::is_solicited_node(group.mgid)) solicited_.emplace(use.family, group.mlid);
}

void Mlids::remove_group(const wire::MemberRecord& group) {
    if (--uses_[group.mlid].groups > 0) return;
    uses_.erase(group.mlid);
    std::erase_if(solicited_, [&](const auto& entry) { return entry.second == group.mlid; });
}

void Mlids::change_member(Lid mlid, Guid port, wire::JoinState before, wire::JoinState after) {
    const auto change = [](bool was, bool is) { return (is ? 1 : 0) - (was ? 1 : 0); };
    std::map<Guid, Memberships>& ports = uses_[mlid].ports;
    Memberships& counts = ports[port];
    counts.all += change(before != wire::JoinState{}, after != wire::JoinState{});
    counts.receiving += change(before.receives(), after.receives());
    if (counts.all == 0) ports.erase(port);
    changed_.insert(mlid);
}

std::shared_ptr<const fabric::MulticastDemand> Mlids::take_demand() {
    bool is_new = false;
    for (const Lid mlid : std::exchange(changed_, {})) {
        const auto use = uses_.find(mlid);
        if (use == uses_.end() || use->second.ports.empty()) {
            is_new |= demand_.erase(mlid) > 0;
            continue;
        }
        std::vector<fabric::MulticastMember> members;
        members.reserve(use->second.ports.size());
        for (const auto& [port, counts] : use->second.ports) members.push_back({port, counts.receiving > 0});
        auto& listed = demand_[mlid];
        if (listed && *listed == members) continue;
        listed = std::make_shared<const std::vector<fabric::MulticastMember>>(std::move(members));
        is_new = true;
    }
    return is_new ? std::make_shared<const fabric::MulticastDemand>(demand_) : nullptr;
}

}  // namespace weft::sa
