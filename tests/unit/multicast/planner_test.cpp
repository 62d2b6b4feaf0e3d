#include "multicast/planner.hpp"

#include <random>
#include <set>

#include <gmock/gmock.h>

#include "inspection.hpp"
#include "support/fabrics.hpp"
#include "support/groups.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using fabric::mlid_at;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Branches = std::set<fabric::PortId>;

struct Garden {
    explicit Garden(Cabling start) : cabling(std::move(start)) { rewire(); }

    const fabric::Fabric& fabric() const { return *routes.fabric; }
    Guid guid(std::string_view name) const {
        return fabric()[fabric::resolve_port(fabric(), name).value()].guid;
    }
    Guid host(std::size_t number) const { return guid(fmt::format("host{}", number)); }

    void rewire() {
        routes = routing::route(cabling.build(), routes.fabric ? &routes : nullptr);
        fabric::PerNode<std::uint16_t> capacities(fabric().nodes().size(), 1024);
        for (const auto& [name, capacity] : small_tables) capacities[node_named(fabric(), name)] = capacity;
        graph = std::make_shared<const multicast::UplinkGraph>(routes.fabric, *routes.ranks, capacities);
        plan();
    }

    void plan() {
        trees = trees.graph ? multicast::plan_trees(graph, groups.demand(), trees)
                            : multicast::adopt_trees(graph, groups.demand(),
                                                     fabric::MulticastTables(fabric().nodes().size()));
    }

    void join(std::size_t group, std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) groups.join(group, guid(name));
        plan();
    }

    fabric::PortSet exits(std::string_view name, std::size_t group) const {
        return exits_for((*trees.tables)[node_named(fabric(), name)].get(), mlid_at(group));
    }

    // Both ends of each cable between switches that the group uses.
    Branches branches(std::size_t group) const {
        Branches ends;
        for (const fabric::PortIndex port : fabric().ports().indices()) {
            const fabric::Port& end = fabric()[port];
            if (end.peer && fabric().node_of(*end.peer).is_switch() &&
                exits_for((*trees.tables)[end.node].get(), mlid_at(group))[end.number.value()])
                ends.insert(fabric().id_of(port));
        }
        return ends;
    }

    std::vector<std::string> findings() const { return inspect(routes, trees); }

    Cabling cabling;
    std::map<std::string, std::uint16_t> small_tables;
    Groups groups;
    routing::Routes routes;
    std::shared_ptr<const multicast::UplinkGraph> graph;
    multicast::Trees trees;
};

TEST(Trees, MembersOfOneSwitchNeedNoOther) {
    Garden garden{Cabling{"Leaf-alice Leaf-bob Leaf-carol Leaf-Spine"}};
    garden.join(0, {"alice", "carol"});
    EXPECT_EQ(garden.exits("Leaf", 0), fabric::PortSet{0b1010});
    EXPECT_EQ((*garden.trees.tables)[node_named(garden.fabric(), "Spine")], nullptr);
}

TEST(Trees, ASenderGetsABranchButNoCopies) {
    Garden garden{Cabling{"Left-alice Right-bob Left-Right"}};
    garden.groups.join(0, garden.guid("alice"), false);
    garden.join(0, {"bob"});
    EXPECT_EQ(garden.exits("Left", 0), fabric::PortSet{0b100});
    EXPECT_EQ(garden.exits("Right", 0), fabric::PortSet{0b110});
}

TEST(Trees, ASwitchsOwnPortCanBeAMemberAndAnAbsentPortIsPassedOver) {
    Garden garden{Cabling{"Leaf-alice"}};
    garden.groups.join(40, Guid{0xdead});
    garden.join(40, {"alice", "Leaf"});
    EXPECT_EQ(garden.exits("Leaf", 40), fabric::PortSet{0b11});
}

TEST(Trees, HostsThatAreCabledBackToBackNeedNoTable) {
    Garden garden{Cabling{"alice-bob"}};
    garden.join(0, {"alice", "bob"});
    EXPECT_THAT(*garden.trees.tables, ElementsAre(nullptr, nullptr));
    EXPECT_THAT(garden.trees.problems, IsEmpty());
}

TEST(Trees, ABroadcastOnAFatTreeTakesTheFewestCables) {
    Garden garden{three_level_fat_tree(6)};
    for (const fabric::PortIndex port : host_ports(garden.fabric()))
        garden.groups.join(0, garden.fabric()[port].guid);
    garden.plan();
    EXPECT_EQ(garden.branches(0).size(), 2 * (18 + 6))
        << "one from each leaf, and one from a spine of each pod";
    EXPECT_THAT(garden.findings(), IsEmpty());
}

TEST(Trees, GroupsSpreadOverTheSpines) {
    Garden garden{two_level_fat_tree(8, 4)};
    for (std::size_t group = 0; group < 40; ++group) {
        for (std::size_t leaf = 0; leaf < 8; ++leaf) garden.groups.join(group, garden.host(4 * leaf));
        garden.plan();
    }
    for (const char* spine : {"Spine0", "Spine1", "Spine2", "Spine3"}) {
        std::size_t trees = 0;
        for (std::size_t group = 0; group < 40; ++group) trees += garden.exits(spine, group).any() ? 1 : 0;
        EXPECT_EQ(trees, 10) << spine;
    }
}

TEST(Trees, GroupsSpreadOverParallelCables) {
    Garden garden{Cabling{"Left-Right Left-Right Left-Right Left-alice Right-bob"}};
    std::set<Branches> different;
    for (std::size_t group = 0; group < 3; ++group) {
        garden.join(group, {"alice", "bob"});
        different.insert(garden.branches(group));
    }
    EXPECT_EQ(different.size(), 3);
}

TEST(Trees, AJoinGraftsABranchAndALeavePrunesIt) {
    Garden garden{three_level_fat_tree(4)};
    garden.join(0, {"host0", "host2"});
    const Branches before = garden.branches(0);
    garden.join(0, {"host9"});
    EXPECT_THAT(garden.branches(0), ::testing::IsSupersetOf(before));
    EXPECT_EQ(garden.branches(0).size(), 2 * 5);

    garden.groups.leave(0, garden.host(9));
    garden.plan();
    EXPECT_EQ(garden.branches(0), before);
}

TEST(Trees, TablesThatDidNotChangeAreShared) {
    Garden garden{two_level_fat_tree(3, 2)};
    garden.join(0, {"host0", "host2", "host4"});
    const multicast::Trees before = garden.trees;
    garden.rewire();
    EXPECT_EQ(garden.trees.tables, before.tables);

    garden.join(0, {"host1"});
    for (const fabric::NodeIndex node : garden.fabric().switches())
        EXPECT_EQ((*garden.trees.tables)[node] == (*before.tables)[node],
                  garden.fabric()[node].name() != "Leaf0");
}

TEST(Trees, ALostCableMovesOnlyTheTreesThatUsedIt) {
    Garden garden{two_level_fat_tree(6, 4)};
    std::vector<Branches> before;
    for (std::size_t group = 0; group < 8; ++group) {
        garden.join(group, {"host4", "host8", "host12"});
        before.push_back(garden.branches(group));
    }
    garden.cabling.unplug("Leaf2", "Spine1");
    const std::shared_ptr<const fabric::Fabric> cut = garden.cabling.build();
    garden.rewire();

    std::size_t moved = 0;
    for (std::size_t group = 0; group < 8; ++group) {
        const bool used_it = std::ranges::any_of(
            before[group], [&](fabric::PortId end) { return !(*cut)[*cut->find_port(end)].peer; });
        EXPECT_EQ(garden.branches(group) != before[group], used_it);
        moved += used_it ? 1 : 0;
    }
    EXPECT_EQ(moved, 2);
    EXPECT_THAT(garden.findings(), IsEmpty());
}

TEST(Trees, GoRoundATableThatIsTooSmallAndSaySo) {
    Garden garden{two_level_fat_tree(3, 2)};
    garden.small_tables = {{"Spine0", 32}, {"Leaf2", 32}};
    garden.rewire();
    garden.join(31, {"host0", "host2", "host4"});
    EXPECT_THAT(garden.trees.problems, IsEmpty());

    garden.join(32, {"host0", "host2", "host4"});
    EXPECT_EQ(garden.exits("Spine1", 32).count(), 2);
    EXPECT_TRUE(garden.exits("Spine0", 32).none() && garden.exits("Leaf2", 32).none());
    ASSERT_EQ(garden.trees.problems.size(), 1);
    EXPECT_EQ(garden.trees.problems.front().code, "multicast_table_too_small");
    EXPECT_THAT(garden.trees.problems.front().message, HasSubstr("Spine0"));
}

TEST(Trees, MembersOnEitherSideOfATableThatIsTooSmallStillHearTheirNeighbours) {
    Garden garden{Cabling{"Left-Middle Right-Middle Left-a Left-b Right-c Right-d"}};
    garden.small_tables = {{"Middle", 0}};
    garden.rewire();
    garden.join(0, {"a", "b", "c", "d"});
    EXPECT_EQ(garden.exits("Left", 0), fabric::PortSet{0b1100});
    EXPECT_EQ(garden.exits("Right", 0), fabric::PortSet{0b1100});
}

// Every port of every switch forwards each of the first 64 MLIDs.
fabric::MulticastTables flooding_tables(const fabric::Fabric& fabric) {
    fabric::MulticastTables tables(fabric.nodes().size());
    wire::MftBlock full;
    full.masks.fill(0xffff);
    for (const fabric::NodeIndex node : fabric.switches()) {
        const std::size_t positions = fabric::positions_for(fabric[node].port_count);
        tables[node] = std::make_shared<const fabric::MulticastTable>(
            fabric::MulticastTable{positions, std::vector(2 * positions, full)});
    }
    return tables;
}

TEST(Trees, TablesFullOfLoopsAreCutBackToTrees) {
    Garden garden{torus(4, 4, 1)};
    garden.join(3, {"host0", "host5", "host10"});
    garden.trees =
        multicast::adopt_trees(garden.graph, garden.groups.demand(), flooding_tables(garden.fabric()));
    EXPECT_THAT(garden.findings(), IsEmpty());
}

TEST(Inspection, FindsLoopsAndStrayCopies) {
    Garden garden{ring(4, 1)};
    garden.join(0, {"host0", "host1"});
    garden.trees.tables = std::make_shared<const fabric::MulticastTables>(flooding_tables(garden.fabric()));
    EXPECT_THAT(garden.findings(),
                ::testing::IsSupersetOf({HasSubstr("loops"), HasSubstr("wrong ports"),
                                         HasSubstr("credit loop"), HasSubstr("off the tree")}));
}

Cabling fabric_of_any_kind(std::mt19937& random, unsigned seed) {
    switch (seed % 5) {
        case 0: return two_level_fat_tree(18, 3);
        case 1: return three_level_fat_tree(4);
        case 2: return torus(4, 5, 1);
        case 3: return dragonfly(3, 2);
        default: return random_cabling(random, 14, 12);
    }
}

void change_members_at_random(Garden& garden, std::mt19937& random) {
    const std::vector<fabric::PortIndex>& ports = garden.fabric().end_ports();
    for (int change = 0; change < 8; ++change) {
        const std::size_t group = 7 * (random() % 8);
        const auto demand = garden.groups.demand();
        const auto members = demand->find(mlid_at(group));
        if (members != demand->end() && random() % 3 == 0) {
            garden.groups.leave(group, (*members->second)[random() % members->second->size()].port);
        } else {
            garden.groups.join(group, garden.fabric()[ports[random() % ports.size()]].guid,
                               random() % 4 != 0);
        }
    }
    garden.plan();
}

TEST(Trees, StaySoundThroughJoinsLeavesAndLostCablesAndAreAdoptedAsTheyAre) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        Garden garden{fabric_of_any_kind(random, seed)};
        const Cabling whole = garden.cabling;
        for (int step = 0; step < 12; ++step) {
            change_members_at_random(garden, random);
            ASSERT_THAT(garden.findings(), IsEmpty());
            if (step == 9) garden.cabling = whole;
            garden.cabling.unplug_at_random(random);
            garden.rewire();
            ASSERT_THAT(garden.findings(), IsEmpty());
        }
        const multicast::Trees adopted =
            multicast::adopt_trees(garden.graph, garden.groups.demand(), *garden.trees.tables);
        EXPECT_EQ(*adopted.tables, *garden.trees.tables);
    }
}

}  // namespace
}  // namespace weft::test
