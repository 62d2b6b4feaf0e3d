// The multicast groups and their members. It keeps the books; membership.cpp decides who may join.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sa/journal.hpp"
#include "sa/mlids.hpp"
#include "sa/view.hpp"

namespace weft::sa {

struct Group {
    struct Member {
        Guid port;  // its own GUID
        wire::JoinState state;
        TimePoint last_joined;
    };

    wire::MemberRecord record;       // without a member's GID and state
    std::map<Guid, Member> members;  // by the GUID that each joined under, which may be an alias
    std::size_t sustaining_members = 0;
    bool is_from_policy = false;  // then it stays without members
    std::optional<std::uint64_t>
        made_by;  // the request's transaction id, if the administrator named the group
};

// What a membership counts against.
struct GroupQuota {
    enum class Kind : std::uint8_t {
        none,        // a broadcast group, without which a port has no IPoIB
        neighbours,  // IPv6 joins each peer's solicited-node group, only to send to it
        partition,
    };

    Kind kind{};
    PKey partition;

    static GroupQuota of(const wire::MemberRecord& group, wire::JoinState state);
    auto operator<=>(const GroupQuota&) const = default;
};

class Groups {
public:
    struct Listener {
        std::function<void(const wire::MemberRecord& group, bool exists)> on_group;
        std::function<void()> on_members;
    };

    Groups(Journal& journal, Listener listener) : journal_(journal), listener_(std::move(listener)) {}

    void restore(const store::Registrations& stored);

    const std::map<Gid, Group>& all() const { return groups_; }
    const Group* find(Gid mgid) const;
    // Each as the group, and the GUID that the port joined under.
    const std::set<std::pair<Gid, Guid>>& memberships_of(Guid port) const;
    std::size_t count_of(Guid port, GroupQuota quota) const;
    Mlids& mlids() { return mlids_; }
    const Mlids& mlids() const { return mlids_; }

    // Null if it can have no MLID.
    Group* create(wire::MemberRecord record);
    // With no bit set, the member is gone. A group may go with it.
    void set_member(Gid mgid, Guid joined_as, Group::Member member);
    void mark_from_policy(Gid mgid, bool is_from_policy);
    void remove(Gid mgid);

    // Of all the port's memberships, or only of those under one GUID.
    void forget(Guid port, std::optional<Guid> joined_as = {});
    void forget_joins_before(Guid port, TimePoint time);
    void drop_if_no_member(const View& view, Guid port);  // from the groups of partitions that it has left

private:
    void book(Group& group, Guid joined_as, Group::Member member);
    void remove_if_empty(Gid mgid);

    Journal& journal_;
    Listener listener_;
    std::map<Gid, Group> groups_;
    std::map<Guid, std::set<std::pair<Gid, Guid>>> memberships_;
    std::set<std::pair<Gid, Guid>> no_memberships_;
    std::map<std::pair<Guid, GroupQuota>, std::size_t> counts_;
    Mlids mlids_;
};

}  // namespace weft::sa
