// Multicast groups that a test keeps in place of the subnet administrator.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "fabric/multicast_entries.hpp"

namespace weft::test {

// Groups are numbered from the first MLID.
class Groups {
public:
    void join(std::size_t group, Guid port, bool receives = true) {
        std::vector<fabric::MulticastMember> members = others_in(group, port);
        const fabric::MulticastMember member{port, receives};
        members.insert(std::ranges::lower_bound(members, member), member);
        store(group, std::move(members));
    }
    void leave(std::size_t group, Guid port) { store(group, others_in(group, port)); }

    std::shared_ptr<const fabric::MulticastDemand> demand() const {
        return std::make_shared<const fabric::MulticastDemand>(demand_);
    }

private:
    std::vector<fabric::MulticastMember> others_in(std::size_t group, Guid port) const {
        const auto found = demand_.find(fabric::mlid_at(group));
        if (found == demand_.end()) return {};
        std::vector<fabric::MulticastMember> members = *found->second;
        std::erase_if(members, [&](const fabric::MulticastMember& member) { return member.port == port; });
        return members;
    }

    void store(std::size_t group, std::vector<fabric::MulticastMember> members) {
        demand_.erase(fabric::mlid_at(group));
        if (!members.empty())
            demand_[fabric::mlid_at(group)] =
                std::make_shared<const std::vector<fabric::MulticastMember>>(std::move(members));
    }

    fabric::MulticastDemand demand_;
};

}  // namespace weft::test
