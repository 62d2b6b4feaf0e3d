// Multicast LIDs: which groups use each, and which ports its tree must therefore reach.
//
// Groups may share an MLID, since an adapter drops packets for a group that it is not in. They never share
// across partitions, nor with a group of another MTU.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "fabric/multicast.hpp"
#include "wire/records.hpp"

namespace weft::sa {

class Mlids {
public:
    // So many MLIDs fit the table of every switch.
    void set_capacity(std::size_t count) { capacity_ = count; }
    std::size_t capacity() const { return capacity_; }
    std::size_t in_use() const { return uses_.size(); }
    std::map<PKey, std::size_t> by_partition() const;  // how many each uses

    // For a group that is about to be made: the MLID that it asks for, or a free one. The solicited-node
    // groups of a partition share one. The last eighth is kept for partitions that have none to share, so a
    // tenant that makes many groups cannot stop another's.
    std::optional<Lid> choose(const wire::MemberRecord& group) const;

    void add_group(const wire::MemberRecord& group);
    void remove_group(const wire::MemberRecord& group);
    // A port's state in one of the MLID's groups has changed. No bit set means no member.
    void change_member(Lid mlid, Guid port, wire::JoinState before, wire::JoinState after);

    // Null if nothing has changed since the last call.
    std::shared_ptr<const fabric::MulticastDemand> take_demand();

private:
    struct Family {
        PKey partition;
        wire::Mtu mtu{};

        static Family of(const wire::MemberRecord& group) { return {group.pkey.base(), group.mtu.code}; }
        auto operator<=>(const Family&) const = default;
    };
    struct Memberships {
        int all = 0;
        int receiving = 0;
    };
    struct Use {
        Family family;
        std::size_t groups = 0;
        std::map<Guid, Memberships> ports;
    };

    bool is_free(Lid mlid) const;
    std::optional<Lid> least_shared(Family family) const;

    std::size_t capacity_ = 0;
    std::map<Lid, Use> uses_;
    std::map<Family, Lid> solicited_;
    std::set<Lid> changed_;
    fabric::MulticastDemand demand_;
};

}  // namespace weft::sa
