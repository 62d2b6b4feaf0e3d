#include "routing/router.hpp"

#include "routing/check.hpp"
#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using routing::route;
using routing::Routes;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

bool is_routed_soundly(const Cabling& cabling) {
    const Routes routes = route(cabling.build(), nullptr);
    return routes.problems.empty() && routing::check(*routes.fabric, *routes.tables).is_sound();
}

TEST(Router, GivesASwitchItsOwnLidAndThoseOfItsHosts) {
    const Routes routes = route(Cabling{"S-alice S-router"}.build(), nullptr);
    EXPECT_THAT(contents_of(routes),
                ElementsAre(ElementsAre(wire::no_route, PortNumber{0}, PortNumber{1}, PortNumber{2})));
    EXPECT_EQ((*routes.tables)[node_named(*routes.fabric, "alice")], nullptr);
}

TEST(Router, HasNothingToDoWithoutASwitch) {
    for (const std::string_view literal : {"", "alice-bob"}) {
        const Routes routes = route(Cabling{literal}.build(), nullptr);
        EXPECT_THAT(*routes.tables, SizeIs(routes.fabric->nodes().size()));
        EXPECT_THAT(routes.problems, IsEmpty());
        EXPECT_EQ(route(routes.fabric, &routes).tables, routes.tables);
    }
}

TEST(Router, CopesWithOddCabling) {
    for (const std::string_view literal : {
             "Alone",
             "A-A A-x",
             "A-B A-B A-B A-x B-y",
             "A-B B-C C-D D-E E-A",
             "A-B A-dual A-dual B-dual B-router",
             "L1-S1 L1-S2 L2-S1 L2-S2 L1-x L2-y S1-aggregator1 S2-aggregator2",
         }) {
        EXPECT_TRUE(is_routed_soundly(Cabling{literal})) << literal;
    }
}

TEST(Router, RoutesTheUsualShapesWithoutACreditLoop) {
    EXPECT_TRUE(is_routed_soundly(two_level_fat_tree(8, 4)));
    EXPECT_TRUE(is_routed_soundly(three_level_fat_tree(6)));
    EXPECT_TRUE(is_routed_soundly(ring(9, 2)));
    EXPECT_TRUE(is_routed_soundly(torus(6, 5, 2)));
    EXPECT_TRUE(is_routed_soundly(dragonfly(5, 4)));
}

TEST(Router, RoutesEveryLidOfARange) {
    Cabling cabling{"S-alice"};
    cabling.set_lmc(1);
    EXPECT_THAT(contents_of(route(cabling.build(), nullptr)),
                ElementsAre(ElementsAre(wire::no_route, PortNumber{0}, PortNumber{1}, PortNumber{1})));
}

TEST(Router, LeavesOutPortsWithoutALidButRoutesThroughSuchSwitches) {
    const Cabling cabling{"A-B B-C C-x A-y"};
    fabric::FabricBuilder builder = cabling.builder();
    builder.port(cabling.port("B", 0)).lid = Lid{};
    builder.port(cabling.port("y", 1)).lid = Lid{};
    const Routes routes = route(share(builder), nullptr);
    EXPECT_THAT(routes.problems, IsEmpty());
    EXPECT_THAT(contents_of(routes).front(),
                ElementsAre(wire::no_route, PortNumber{0}, wire::no_route, PortNumber{1}, PortNumber{1}));
}

TEST(Router, StopsARangeAtTheLastUnicastLid) {
    const Cabling cabling{"A-B B-x"};
    fabric::FabricBuilder builder = cabling.builder();
    builder.port(cabling.port("x", 1)).lid = last_unicast_lid;
    builder.port(cabling.port("x", 1)).lmc = 3;
    const Routes routes = route(share(builder), nullptr);
    EXPECT_THAT(routes.problems, IsEmpty());
    EXPECT_THAT(contents_of(routes).front(), SizeIs(last_unicast_lid.value() + 1));
}

TEST(Router, CutsATableToItsCapacityAndSaysSo) {
    const Cabling cabling{"Old-New New-x New-y"};
    fabric::FabricBuilder builder = cabling.builder();
    fabric::Node old = builder.build().nodes().nth(0);
    old.forwarding_capacity = 4;
    builder.add_node(old);

    const Routes routes = route(share(builder), nullptr);
    EXPECT_THAT(contents_of(routes), ElementsAre(SizeIs(4), SizeIs(5)));
    EXPECT_THAT(routes.problems, Contains(IsProblem("forwarding_table_too_small", "Old (4 entries)")));
    EXPECT_EQ(route(routes.fabric, &routes).tables, routes.tables);
}

TEST(Router, RoutesEachIslandAndReportsTheGap) {
    const Cabling cabling{"A-B B-C C-D A-x D-y"};
    const auto whole = cabling.build();
    fabric::Ports ports = whole->ports();
    ports.edit(*whole->find_port(cabling.port("B", 2))).peer.reset();
    ports.edit(*whole->find_port(cabling.port("C", 1))).peer.reset();

    const Routes routes =
        route(std::make_shared<const fabric::Fabric>(whole->nodes(), ports, std::nullopt), nullptr);
    EXPECT_THAT(routes.problems, ElementsAre(IsProblem("missing_routes", "12 routes")));
}

TEST(Router, DoesNotCareWhereTheManagerIs) {
    const Cabling cabling = torus(4, 4, 1);
    fabric::FabricBuilder builder = cabling.builder();
    const Routes from_a_host = route(share(builder), nullptr);
    builder.set_manager_port(cabling.port("S2.3", 0));
    EXPECT_EQ(contents_of(route(share(builder), nullptr)), contents_of(from_a_host));
}

TEST(Router, StaysSoundOnRandomFabricsAsCablesComeAndGo) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        const unsigned switches = 1 + (seed % 30);
        Cabling cabling =
            random_cabling(random, switches, static_cast<unsigned>(random() % (3UL * switches)));
        cabling.set_lmc(seed % 7 == 0 ? 2 : 0);
        Routes routes;
        for (unsigned step = 0; step < 10; ++step) {
            routes = route(cabling.build(), &routes);
            ASSERT_TRUE(routing::check(*routes.fabric, *routes.tables).is_sound()) << "step " << step;
            ASSERT_EQ(route(routes.fabric, &routes).tables, routes.tables) << "step " << step;

            // Any port at all, so that hosts and whole parts of the fabric leave too.
            const fabric::Fabric& fabric = *routes.fabric;
            const fabric::PortIndex port{random() % fabric.ports().size()};
            if (const auto peer = fabric[port].peer) {
                cabling.unplug(fabric.node_of(port).name(), fabric.node_of(*peer).name());
            } else {
                cabling.connect(fabric.node_of(port).name(), fmt::format("S{}", random() % switches));
            }
        }
    }
}

}  // namespace
}  // namespace weft::test
