// Tends one group's tree at a time: it keeps what is sound of the tree in the tables, prunes the branches
// that lead to no member, and grafts on those that are missing. A join, a leave, a lost link and a tree that
// an earlier manager left are all this one job.
#pragma once

#include <span>
#include <vector>

#include "multicast/junction.hpp"

namespace weft::multicast {

// The terrain and the draft must outlive it.
class Gardener {
public:
    Gardener(const Terrain& terrain, Draft& draft);

    void tend(Lid mlid, std::span<const fabric::MulticastMember> members);

private:
    void take_in(NodeIndex node);
    void add_uplink(const Uplink& uplink);
    NodeIndex root_of(NodeIndex node) const;

    void place_members(std::span<const fabric::MulticastMember> members);
    void adopt_branches();
    void prune();
    void graft();
    void write_down();

    const Terrain& terrain_;
    const fabric::Fabric& fabric_;
    Draft& draft_;

    // Of the group in hand. The arrays are as large as the fabric, and only the places in `touched_` are in
    // use.
    Lid mlid_;
    Forks forks_;
    fabric::PerNode<fabric::PortSet> exits_;
    std::vector<NodeIndex> touched_;
    JunctionFinder junctions_{terrain_, draft_.loads(), forks_};
};

}  // namespace weft::multicast
