#include "topology/levels.hpp"

#include <gmock/gmock.h>

#include "fabric/names.hpp"
#include "support/fabrics.hpp"
#include "topology/layout.hpp"

namespace weft::topology {
namespace {

unsigned level_of(const test::Cabling& cabling, std::string_view name) {
    const auto fabric = cabling.build();
    return Levels{*fabric}.of(fabric->find_node(cabling.port(name, 1).node).value());
}

TEST(Levels, CountFromTheHosts) {
    const test::Cabling tree = test::three_level_fat_tree(4);
    EXPECT_EQ(level_of(tree, "host0"), 0);
    EXPECT_EQ(level_of(tree, "Leaf1.0"), 1);
    EXPECT_EQ(level_of(tree, "Spine1.0"), 2);
    EXPECT_EQ(level_of(tree, "Core1.0"), 3);
}

TEST(Levels, AManagerOnASpineDoesNotMakeItALeaf) {
    test::Cabling tree = test::two_level_fat_tree(4, 3);
    tree.connect("Spine0", "manager");
    EXPECT_EQ(level_of(tree, "Spine0"), 2);
}

TEST(Levels, ALeafWhoseHostsAreOffStaysALeaf) {
    EXPECT_EQ(level_of(test::Cabling{"Leaf-a Leaf-S Leaf-T Empty-S Empty-T"}, "Empty"), 1);
}

TEST(Levels, ARingAndAFabricWithoutHostsAreFlat) {
    EXPECT_EQ(Levels{*test::ring(5, 2).build()}.highest(), 1);
    EXPECT_EQ(Levels{*test::Cabling{"A-B B-C"}.build()}.highest(), 1);
}

TEST(Layout, BoxesNeverOverlap) {
    const auto fabric = test::three_level_fat_tree(6).build();
    const Layout layout = lay_out(*fabric, Levels{*fabric});
    ASSERT_EQ(layout.columns.size(), 3);
    int right = -1;
    for (const LevelColumn& column : layout.columns) {
        EXPECT_GT(column.left, right);
        right = column.right;
        int bottom = 0;
        for (const fabric::NodeIndex node : column.switches) {
            EXPECT_GT(layout.boxes[node].top, bottom);
            bottom = layout.boxes[node].top + box_height;
        }
        EXPECT_LE(bottom, layout.height);
    }
}

TEST(Layout, APodStaysTogetherWhateverItsNames) {
    const auto fabric = test::Cabling{"A-a B-b C-c D-d A-T C-T B-S D-S S-Core T-Core"}.build();
    std::string order;
    for (const LevelColumn& column : lay_out(*fabric, Levels{*fabric}).columns) {
        for (const fabric::NodeIndex node : column.switches) order += node_label((*fabric)[node]);
    }
    EXPECT_EQ(order, "ACBDTSCore");
}

}  // namespace
}  // namespace weft::topology
