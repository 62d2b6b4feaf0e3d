#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using routing::route;
using routing::Routes;
using testing::ElementsAre;
using testing::IsEmpty;

// The switches whose table is no longer the same object.
std::vector<std::string> rewritten(const Routes& before, const Routes& after) {
    std::vector<std::string> names;
    for (const fabric::NodeIndex index : after.fabric->switches()) {
        const fabric::Node& node = (*after.fabric)[index];
        const auto& earlier = (*before.tables)[*before.fabric->find_node(node.guid)];
        if ((*after.tables)[index] != earlier) names.push_back(node.name());
    }
    return names;
}

// Routes between hosts that run differently although all their cables are still there.
std::size_t needless_moves(const Routes& before, const Routes& after) {
    const fabric::Fabric& then = *before.fabric;
    const fabric::Fabric& now = *after.fabric;
    const auto is_cabled = [&](fabric::PortId port) { return now[*now.find_port(port)].peer.has_value(); };
    const std::vector<fabric::PortIndex> hosts = host_ports(then);
    std::size_t moves = 0;
    for (const fabric::PortIndex from : hosts) {
        for (const fabric::PortIndex to : hosts) {
            const Path path = path_between(before, from, to);
            if (!std::ranges::all_of(path, is_cabled)) continue;
            if (path != path_between(after, *now.find_port(then.id_of(from)), *now.find_port(then.id_of(to))))
                ++moves;
        }
    }
    return moves;
}

TEST(Change, TheSameFabricKeepsTheSameTables) {
    const Cabling cabling = three_level_fat_tree(4);
    const Routes before = route(cabling.build(), nullptr);
    EXPECT_EQ(route(cabling.build(), &before).tables, before.tables);
}

TEST(Change, ARebootChangesOnlyTheTableOfTheHostsSwitch) {
    const Cabling whole = three_level_fat_tree(4);
    Cabling without = whole;
    without.unplug("Leaf3.1", "host15");
    fabric::FabricBuilder booting = whole.builder();
    booting.port(whole.port("host15", 1)).lid = Lid{};

    const Routes before = route(whole.build(), nullptr);
    const Routes off = route(without.build(), &before);
    EXPECT_THAT(rewritten(before, off), ElementsAre("Leaf3.1"));
    const auto& table = *(*off.tables)[node_named(*off.fabric, "Leaf3.1")];
    EXPECT_EQ(fabric::exit_for(table, lid_named(*before.fabric, "host15")), wire::no_route);

    const Routes without_lid = route(share(booting), &off);
    EXPECT_THAT(rewritten(off, without_lid), IsEmpty());

    const Routes back = route(whole.build(), &without_lid);
    EXPECT_THAT(rewritten(without_lid, back), ElementsAre("Leaf3.1"));
    EXPECT_EQ(contents_of(back), contents_of(before));
}

TEST(Change, ANewHostMovesNoOtherRoute) {
    Cabling cabling = torus(4, 4, 2);
    const Routes before = route(cabling.build(), nullptr);
    cabling.connect("S1.2", "newcomer");
    const Routes after = route(cabling.build(), &before);
    EXPECT_THAT(after.problems, IsEmpty());
    EXPECT_EQ(needless_moves(before, after), 0);
}

TEST(Change, ALidFollowsItsHostToAnotherSwitch) {
    Cabling cabling{"A-B B-C A-x C-y"};
    const Routes before = route(cabling.build(), nullptr);
    cabling.unplug("A", "x");
    const Routes off = route(cabling.build(), &before);

    const fabric::PortId moved = cabling.connect("C", "x").second;
    fabric::FabricBuilder builder = cabling.builder();
    const Lid lid = builder.port(moved).lid =
        before.fabric->lid_of(*before.fabric->find_port(cabling.port("x", 1)));
    const Routes after = route(share(builder), &off);
    EXPECT_THAT(after.problems, IsEmpty());
    EXPECT_EQ(path_of(after, node_named(*after.fabric, "A"), lid).size(), 2);
}

TEST(Change, ALostCableMovesOnlyTheRoutesThatCrossedIt) {
    Cabling cabling = three_level_fat_tree(6);
    Routes before = route(cabling.build(), nullptr);
    for (const auto& [lower, upper] : {std::pair{"Leaf1.1", "Spine1.0"}, {"Spine2.2", "Core2.1"}}) {
        cabling.unplug(lower, upper);
        const Routes after = route(cabling.build(), &before);
        EXPECT_EQ(needless_moves(before, after), 0) << lower;
        before = after;
    }
}

TEST(Change, NoLostCableOfAFatTreeMovesAnyOtherRoute) {
    for (const Cabling& whole :
         {two_level_fat_tree(6, 3), three_level_fat_tree(4), three_level_fat_tree(6)}) {
        const Routes before = route(whole.build(), nullptr);
        for (unsigned seed = 0; seed < 40; ++seed) {
            std::mt19937 random{seed};
            Cabling cabling = whole;
            ASSERT_TRUE(cabling.unplug_at_random(random));
            const Routes after = route(cabling.build(), &before);
            EXPECT_THAT(after.problems, IsEmpty()) << "seed " << seed;
            EXPECT_EQ(needless_moves(before, after), 0) << "seed " << seed;
        }
    }
}

TEST(Change, ALostParallelCableChangesTheTablesAtItsEnds) {
    Cabling cabling{"A-B B-C B-C C-D A-w A-x D-y D-z"};
    const Routes before = route(cabling.build(), nullptr);
    cabling.unplug("B", "C");
    EXPECT_THAT(rewritten(before, route(cabling.build(), &before)), ElementsAre("B", "C"));
}

TEST(Change, ACableThatReturnsGetsItsRoutesBack) {
    const Cabling whole = three_level_fat_tree(6);
    Cabling cut = whole;
    cut.unplug("Leaf2.1", "Spine2.0");
    const Routes before = route(whole.build(), nullptr);
    const Routes during = route(cut.build(), &before);
    EXPECT_EQ(contents_of(route(whole.build(), &during)), contents_of(before));
}

TEST(Change, AClusterThatPowersUpIsPlannedAfresh) {
    const Cabling whole = two_level_fat_tree(4, 2);
    Cabling dark = whole;
    for (unsigned host = 1; host < 8; ++host)
        dark.unplug(fmt::format("Leaf{}", host / 2), fmt::format("host{}", host));
    const Routes before = route(dark.build(), nullptr);
    EXPECT_EQ(contents_of(route(whole.build(), &before)), contents_of(route(whole.build(), nullptr)));
}

}  // namespace
}  // namespace weft::test
