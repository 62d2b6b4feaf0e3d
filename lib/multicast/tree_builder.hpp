// Updates one group's tree at a time: it keeps what is sound of the tree in the tables, prunes the branches
// that lead to no member, and grafts on those that are missing. A join, a leave, a lost link and a tree that
// an earlier manager left are all this one job.
#pragma once

#include <span>
#include <vector>

#include "multicast/tree_merge.hpp"

namespace weft::multicast {

// The graph and the draft must outlive it.
class TreeBuilder {
public:
    TreeBuilder(const UplinkGraph& graph, Draft& draft);

    void update(Lid mlid, std::span<const fabric::MulticastMember> members);

private:
    void add_switch(NodeIndex node);
    void add_uplink(const Uplink& uplink);
    NodeIndex root_of(NodeIndex node) const;

    void place_members(std::span<const fabric::MulticastMember> members);
    void adopt_branches();
    void prune();
    void graft();
    void write_tables();

    const UplinkGraph& graph_;
    const fabric::Fabric& fabric_;
    Draft& draft_;

    // Of the group in hand. The arrays are as large as the fabric, and only the places in `touched_` are in
    // use.
    Lid mlid_;
    TreeNodes nodes_;
    fabric::PerNode<fabric::PortSet> exits_;
    std::vector<NodeIndex> touched_;
    TreeMerger merger_{graph_, draft_.loads(), nodes_};
};

}  // namespace weft::multicast
