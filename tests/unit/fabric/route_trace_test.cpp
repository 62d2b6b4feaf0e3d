#include "fabric/route_trace.hpp"

#include <gmock/gmock.h>

#include "fabric/names.hpp"
#include "unit/fabric/small_fabric.hpp"

namespace weft::fabric {
namespace {

// The small fabric, with port 5 of its switch cabled to port 6, and port 7 to nothing.
struct RouteTracing : testing::Test {
    RouteTracing() {
        builder.connect(test::port_id(0x200, 5), test::port_id(0x200, 6));
        const Fabric cabled = builder.build();
        for (const PortIndex port : cabled.ports().indices()) {
            if (cabled[port].peer) builder.port(cabled.id_of(port)).state = wire::PortState::active;
        }
    }

    // The switch sends every LID out by one port.
    RouteEnd trace(std::string_view source, unsigned lid, unsigned exit) {
        const auto fabric = std::make_shared<Fabric>(builder.build());
        const auto routes = std::make_shared<ForwardingTables>(fabric->nodes().size());
        (*routes)[fabric->switches().front()] = std::make_shared<ForwardingTable>(12, PortNumber{exit});
        const RouteTrace found = trace_route({.fabric = fabric, .routes = routes},
                                             resolve_port(*fabric, source).value(), Lid{lid});
        last = port_label(*fabric, found.last);
        hops.clear();
        for (const Hop& hop : found.hops) {
            hops.push_back(port_label(*fabric, hop.from) + " > " + port_label(*fabric, hop.to));
        }
        return found.end;
    }

    FabricBuilder builder = test::small_fabric();
    std::string last;
    std::vector<std::string> hops;
};

TEST_F(RouteTracing, APacketReachesAnyLidOfAPortsRange) {
    EXPECT_EQ(trace("2", 10, 3), RouteEnd::delivered);
    EXPECT_THAT(hops, testing::ElementsAre("gpu001 mlx5_0 > leaf01:1", "leaf01:3 > storage:1"));
}

TEST_F(RouteTracing, ASwitchSendsAndReceivesByItsPortZero) {
    EXPECT_EQ(trace("leaf01", 3, 2), RouteEnd::delivered);
    EXPECT_THAT(hops, testing::ElementsAre("leaf01:2 > gpu001 mlx5_1"));
    EXPECT_EQ(trace("3", 1, 0), RouteEnd::delivered);
    EXPECT_EQ(last, "leaf01");
}

TEST_F(RouteTracing, APortReachesItselfWithoutACable) {
    EXPECT_EQ(trace("2", 2, 7), RouteEnd::delivered);
    EXPECT_THAT(hops, testing::IsEmpty());
}

TEST_F(RouteTracing, ABadTableEndsTheTraceWhereItGoesWrong) {
    EXPECT_EQ(trace("2", 8, 255), RouteEnd::no_route);
    EXPECT_EQ(trace("2", 8, 99), RouteEnd::no_route);
    EXPECT_EQ(trace("2", 500, 3), RouteEnd::no_route);
    EXPECT_EQ(trace("2", 8, 0), RouteEnd::wrong_port);
    EXPECT_EQ(trace("2", 8, 5), RouteEnd::loop);
    EXPECT_EQ(last, "leaf01");
    EXPECT_EQ(trace("2", 8, 2), RouteEnd::wrong_port);
    EXPECT_EQ(last, "gpu001 mlx5_1");
    EXPECT_EQ(trace("2", 8, 7), RouteEnd::link_down);
    EXPECT_EQ(last, "leaf01:7");
}

TEST_F(RouteTracing, ALinkCarriesDataOnlyWhenBothEndsAreActive) {
    builder.port(test::port_id(0x400, 1)).state = wire::PortState::armed;
    EXPECT_EQ(trace("2", 8, 3), RouteEnd::not_active);
    EXPECT_EQ(last, "leaf01:3");
}

}  // namespace
}  // namespace weft::fabric
