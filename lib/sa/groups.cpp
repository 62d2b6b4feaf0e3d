#include "sa/groups.hpp"

#include "sa/mgid.hpp"

namespace weft::sa {
namespace {

using wire::JoinState;
using wire::MemberRecord;

constexpr std::string_view group_kind = "group";
constexpr std::string_view member_kind = "member";

store::Registration::Name group_name(Gid mgid) {
    return {std::string{group_kind}, to_string(mgid)};
}

store::Registration::Name member_name(Gid mgid, Guid joined_as) {
    return {std::string{member_kind}, fmt::format("{} {}", mgid, joined_as)};
}

}  // namespace

GroupQuota GroupQuota::of(const MemberRecord& group, JoinState state) {
    if (state == JoinState{} || mgid::is_broadcast(group.mgid)) return {};
    if (mgid::is_solicited_node(group.mgid) && !state.receives()) return {Kind::neighbours};
    return {Kind::partition, group.pkey.base()};
}

std::size_t Groups::count_of(Guid port, GroupQuota quota) const {
    const auto found = counts_.find({port, quota});
    return found != counts_.end() ? found->second : 0;
}

void Groups::restore(const store::Registrations& stored) {
    for_each_stored<MemberRecord>(
        stored, group_kind, [&](const store::Registration&, const MemberRecord& record) {
            const bool has_mlid = record.mlid >= first_multicast_lid && record.mlid <= last_multicast_lid;
            // It counts as the policy's until the policy is known, or it would lose its MLID with its last
            // member.
            const Group group{.record = record, .is_from_policy = true};
            if (has_mlid && groups_.emplace(record.mgid, group).second) mlids_.add_group(record);
        });
    for_each_stored<MemberRecord>(
        stored, member_kind, [&](const store::Registration& row, const MemberRecord& record) {
            const auto found = groups_.find(record.mgid);
            if (found != groups_.end())
                book(found->second, record.port_gid.guid(), {row.owner, record.join_state});
        });
}

const Group* Groups::find(Gid mgid) const {
    const auto found = groups_.find(mgid);
    return found != groups_.end() ? &found->second : nullptr;
}

const std::set<std::pair<Gid, Guid>>& Groups::memberships_of(Guid port) const {
    const auto found = memberships_.find(port);
    return found != memberships_.end() ? found->second : no_memberships_;
}

Group* Groups::create(MemberRecord record) {
    const std::optional<Lid> mlid = mlids_.choose(record);
    if (!mlid) return nullptr;
    record.mlid = *mlid;
    mlids_.add_group(record);
    journal_.put(group_name(record.mgid), Guid{}, record);
    listener_.on_group(record, true);
    return &(groups_[record.mgid] = {record});
}

void Groups::book(Group& group, Guid joined_as, Group::Member member) {
    const std::pair membership{group.record.mgid, joined_as};
    const JoinState before = std::exchange(group.members[joined_as], member).state;
    if (before.sustains_group()) --group.sustaining_members;
    if (member.state.sustains_group()) ++group.sustaining_members;
    mlids_.change_member(group.record.mlid, member.port, before, member.state);
    if (member.state != JoinState{}) ++counts_[{member.port, GroupQuota::of(group.record, member.state)}];
    const std::pair counted_before{member.port, GroupQuota::of(group.record, before)};
    if (before != JoinState{} && --counts_[counted_before] == 0) counts_.erase(counted_before);
    memberships_[member.port].insert(membership);
    if (member.state != JoinState{}) return;
    group.members.erase(joined_as);
    memberships_[member.port].erase(membership);
    if (memberships_[member.port].empty()) memberships_.erase(member.port);
}

void Groups::set_member(Gid mgid, Guid joined_as, Group::Member member) {
    const auto found = groups_.find(mgid);
    if (found == groups_.end()) return;
    const auto earlier = found->second.members.find(joined_as);
    if (earlier != found->second.members.end() && earlier->second.state == member.state) {
        earlier->second.last_joined = member.last_joined;
        return;
    }
    book(found->second, joined_as, member);
    listener_.on_members();
    if (member.state == JoinState{}) {
        journal_.erase(member_name(mgid, joined_as));
    } else {
        journal_.put(
            member_name(mgid, joined_as), member.port,
            MemberRecord{.mgid = mgid, .port_gid = Gid::of_port(0, joined_as), .join_state = member.state});
    }
    remove_if_empty(mgid);
}

void Groups::mark_from_policy(Gid mgid, bool is_from_policy) {
    groups_.at(mgid).is_from_policy = is_from_policy;
    remove_if_empty(mgid);
}

void Groups::remove_if_empty(Gid mgid) {
    const Group& group = groups_.at(mgid);
    if (group.sustaining_members == 0 && !group.is_from_policy) remove(mgid);
}

void Groups::remove(Gid mgid) {
    Group& group = groups_.at(mgid);
    while (!group.members.empty()) {
        const auto [joined_as, member] = *group.members.begin();
        book(group, joined_as, {member.port, JoinState{}});
        journal_.erase(member_name(mgid, joined_as));
    }
    const MemberRecord record = group.record;
    groups_.erase(mgid);
    mlids_.remove_group(record);
    journal_.erase(group_name(mgid));
    listener_.on_members();
    listener_.on_group(record, false);
}

void Groups::forget(Guid port, std::optional<Guid> joined_as) {
    const std::set<std::pair<Gid, Guid>> memberships = memberships_of(port);
    for (const auto& [mgid, guid] : memberships) {
        if (guid == joined_as.value_or(guid)) set_member(mgid, guid, {port, JoinState{}});
    }
}

void Groups::forget_joins_before(Guid port, TimePoint time) {
    const std::set<std::pair<Gid, Guid>> memberships = memberships_of(port);
    for (const auto& [mgid, guid] : memberships) {
        const Group* group = find(mgid);
        if (group != nullptr && group->members.at(guid).last_joined < time)
            set_member(mgid, guid, {port, JoinState{}});
    }
}

void Groups::drop_if_no_member(const View& view, Guid port) {
    const std::set<std::pair<Gid, Guid>> memberships = memberships_of(port);
    for (const auto& [mgid, joined_as] : memberships) {
        const Group* group = find(mgid);
        if (group != nullptr && view.has_left(port, group->record.pkey))
            set_member(mgid, joined_as, {port, JoinState{}});
    }
}

}  // namespace weft::sa
