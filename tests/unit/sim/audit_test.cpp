#include "sim/audit.hpp"

#include "bench.hpp"

namespace weft::sim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Audit : testing::Test, Bench {
    Audit() : Bench(two_hosts()) { bring_up(); }
};

TEST_F(Audit, FindsAPortThatIsNotActive) {
    set_state({1}, 2, wire::PortState::down);
    EXPECT_THAT(audit(network), ElementsAre("s:2 is init, not active", "b:1 is init, not active"));
}

TEST_F(Audit, FindsAPortWithoutALidOrAManager) {
    network.reboot("b");
    EXPECT_THAT(audit(network), Contains("b:1 has no valid LID"));
    EXPECT_THAT(audit(network), Contains("b:1 has SM LID 0, which no port holds"));
}

TEST_F(Audit, FindsAPortThatPointsAtSomethingOtherThanAManager) {
    ASSERT_THAT(program.transport->claim_subnet_manager(), test::Succeeds());
    change_port({1, 2}, 1, [](auto& info) { info.sm_lid = Lid{3}; });
    EXPECT_THAT(audit(network), ElementsAre("b:1 has SM LID 3, where no manager runs"));
}

TEST_F(Audit, FindsLidRangesThatOverlap) {
    change_port({1, 2}, 1, [](auto& info) { info.lmc = 1; });
    EXPECT_THAT(audit(network), ElementsAre("s:0 and b:1 share LID 3"));
}

TEST_F(Audit, FindsEndsOfALinkThatDisagree) {
    change_port({1}, 2, [](auto& info) {
        info.neighbor_mtu = wire::Mtu::bytes_1024;
        info.lanes_operational = wire::DataLanes::one;
    });
    EXPECT_THAT(audit(network), ElementsAre(HasSubstr("MTU"), HasSubstr("virtual lanes")));
}

TEST_F(Audit, FindsEveryKindOfBadRoute) {
    for (const unsigned exit : {0, 1, 3, 9, 255}) {
        set_route({1}, Lid{2}, exit);
        EXPECT_THAT(audit(network), ElementsAre(HasSubstr("LID 2 of b:1 is unreachable"))) << exit;
    }
}

TEST_F(Audit, FindsLidsAboveTheTopOfTheTable) {
    set({1}, 0, wire::SwitchInfo{.linear_fdb_top = Lid{2}});
    EXPECT_THAT(audit(network), ElementsAre(HasSubstr("LID 3 of s:0 is unreachable")));
}

TEST_F(Audit, LeavesOutWhatNoManagerCanReach) {
    network.reboot("b");
    network.silence("b");
    EXPECT_THAT(audit(network), IsEmpty());
    network.silence("b", false);
    network.unplug({"b"});
    EXPECT_THAT(audit(network), IsEmpty());
}

TEST(AuditOfRoutes, PassesASpanningTreeOnEveryGeneratedFabric) {
    for (const Topology& topology :
         {fat_tree(), three_level_fat_tree(4), ring(5), torus(3, 3), random_fabric({.seed = 7})}) {
        Bench bench{topology};
        EXPECT_THAT(audit(bench.network), testing::Not(IsEmpty()));
        bench.bring_up();
        EXPECT_THAT(audit(bench.network), IsEmpty());
    }
}

// Port 2 of switch01 leads to switch02; port 3 of each other switch leads to the next.
TEST(AuditOfRoutes, FindsTheCreditLoopOfARingRoutedOneWayRound) {
    Bench bench{ring(3)};
    bench.bring_up();
    const std::vector<Exits> switches{{1}, {1, 2}, {1, 2, 3}};
    for (unsigned at = 0; at < 3; ++at) {
        for (unsigned host = 0; host < 3; ++host) {
            if (host != at) bench.set_route(switches[at], Lid{host + 1}, at == 0 ? 2 : 3);
        }
    }
    EXPECT_THAT(audit(bench.network), ElementsAre(HasSubstr("credit loop")));
}

TEST(AuditOfRoutes, FindsAForwardingLoop) {
    Bench bench{ring(3)};
    bench.bring_up();
    bench.set_route({1, 2}, Lid{2}, 2);
    EXPECT_THAT(audit(bench.network), Contains(HasSubstr("LID 2 of gpu002 mlx5_0:1 is unreachable from 3")));
}

}  // namespace
}  // namespace weft::sim
