// weftd brings up ibsim fabrics, and the stock tools are the judges.
#include <csignal>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

void expect_all_active(const Ibsim& fabric) {
    EXPECT_THAT(fabric.link_states(), ElementsAre(Pair("Active", 2 * fabric.wiring().cable_count())));
}

void expect_everyone_reaches_everyone(const Ibsim& fabric) {
    const auto lids = fabric.lids();
    for (const auto& [from, from_lid] : lids) {
        for (const auto& [to, to_lid] : lids) {
            if (from == to) continue;
            const Words path = fabric.trace(from_lid, to_lid);
            EXPECT_TRUE(!path.empty() && path.back() == to) << from << " cannot reach " << to;
        }
    }
}

TEST(BringUp, StockToolsConfirmAFatTree) {
    Ibsim fabric{leaves_and_spines(2, 2, 2)};
    Weftd weftd{fabric.environment()};
    weftd.start({"--set", "sm.priority=7"});

    std::set<unsigned> lids;
    for (const auto& [node, lid] : fabric.lids()) lids.insert(lid);
    EXPECT_EQ(lids.size(), 8U);
    EXPECT_THAT(lids, Not(Contains(0U)));
    expect_all_active(fabric);
    expect_everyone_reaches_everyone(fabric);
    EXPECT_THAT(fabric.pkeys("h3"), ElementsAre(0xffff));

    const std::string manager = fabric.tool({"sminfo"});
    EXPECT_THAT(manager, HasSubstr(fmt::format("guid {:#x}", fabric.wiring().port_guid({"h1"}).value())));
    EXPECT_THAT(manager, HasSubstr("priority 7 state 3 SMINFO_MASTER"));

    const Json status = weftd.ask({"status"});
    EXPECT_EQ(status["healthy"], true) << status;
    EXPECT_EQ(status["hosts"], 4);
    EXPECT_EQ(status["switches"], 4);
}

TEST(BringUp, ManagesFromASwitch) {
    Ibsim fabric{leaves_and_spines(2, 1, 2)};
    Weftd weftd{fabric.environment("spine1")};
    weftd.start();

    expect_all_active(fabric);
    expect_everyone_reaches_everyone(fabric);
    EXPECT_THAT(fabric.tool({"sminfo"}), HasSubstr(fmt::format("sm lid {} ", fabric.lids().at("spine1"))));
}

TEST(BringUp, ManagesTwoHostsBackToBack) {
    Wiring pair;
    pair.add_host("a");
    pair.add_host("b");
    pair.connect({"a"}, {"b"});
    Ibsim fabric{pair};
    Weftd weftd{fabric.environment()};
    weftd.start();

    expect_all_active(fabric);
    expect_everyone_reaches_everyone(fabric);
}

TEST(BringUp, RoutesARing) {
    Ibsim fabric{ring_of_switches(5)};
    Weftd weftd{fabric.environment()};
    weftd.start();

    expect_all_active(fabric);
    expect_everyone_reaches_everyone(fabric);
}

TEST(BringUp, ActivatesBothPortsOfAHostOnOneSwitch) {
    Wiring wiring;
    wiring.add_host("manager");
    wiring.add_host("twin", 2);
    wiring.add_switch("s", 4);
    wiring.connect({"manager"}, {"s", 1});
    wiring.connect({"twin", 1}, {"s", 2});
    wiring.connect({"twin", 2}, {"s", 3});
    Ibsim fabric{wiring};
    Weftd weftd{fabric.environment()};
    weftd.start();

    expect_all_active(fabric);
    EXPECT_EQ(weftd.ask({"status"})["hosts"], 3);
}

TEST(Changes, APulledLinkIsRoutedAroundAndTakenBack) {
    Ibsim fabric{leaves_and_spines(3, 2, 1)};
    Weftd weftd{fabric.environment()};
    weftd.start();
    const auto lids = fabric.lids();
    const auto path = [&] { return fabric.trace(lids.at("h2"), lids.at("h3")); };
    ASSERT_THAT(path(), ElementsAre("leaf2", HasSubstr("spine"), "leaf3", "h3"));
    const bool uses_first = path()[1] == "spine1";
    const std::string uplink = uses_first ? R"("leaf2"[2])" : R"("leaf2"[3])";
    const auto has_links = [&](int count) { return weftd.ask({"status"})["links"] == count; };

    fabric.console("Unlink " + uplink);
    const Words detour{"leaf2", uses_first ? "spine2" : "spine1", "leaf3", "h3"};
    ASSERT_TRUE(eventually([&] { return has_links(8) && path() == detour; }));
    expect_everyone_reaches_everyone(fabric);

    fabric.console("ReLink " + uplink);
    ASSERT_TRUE(eventually([&] { return has_links(9) && fabric.link_states()["Active"] == 18; }));
    EXPECT_EQ(fabric.lids(), lids);
}

TEST(Changes, AQuietFabricGetsNoSet) {
    Ibsim fabric{leaves_and_spines(2, 2, 2)};
    Weftd weftd{fabric.environment()};
    weftd.start({"--set", "sm.poll_interval=100ms"});
    const std::size_t sets = weftd.sets_sent();
    ASSERT_GT(sets, 0U);

    const std::size_t gets = weftd.gets_sent();
    constexpr std::size_t five_polls_of_four_switches = 20;
    ASSERT_TRUE(eventually([&] { return weftd.gets_sent() >= gets + five_polls_of_four_switches; }));
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    EXPECT_EQ(weftd.sets_sent(), sets);
}

TEST(Restart, StoppingLeavesTheFabricUpAndStartingMovesNoLid) {
    Ibsim fabric{leaves_and_spines(2, 2, 2)};
    Weftd weftd{fabric.environment()};
    weftd.start();
    const auto lids = fabric.lids();

    EXPECT_THAT(weftd.stop(), ExitsWith(0));
    EXPECT_FALSE(std::filesystem::exists(weftd.socket));
    expect_all_active(fabric);

    weftd.start();
    EXPECT_EQ(fabric.lids(), lids);
}

TEST(Restart, AWipedFabricGetsItsLidsBackEvenWithAHostMissing) {
    Ibsim fabric{leaves_and_spines(2, 1, 3)};
    Weftd weftd{fabric.environment()};
    weftd.start();
    auto lids = fabric.lids();
    weftd.stop();

    for (const char* host : {"h2", "h3", "h4", "h5", "h6"})
        fabric.console(fmt::format(R"(Clear "{}")", host));
    for (const char* host : {"h3", "h4", "h5", "h6"}) fabric.console(fmt::format(R"(ReLink "{}")", host));
    ASSERT_EQ(fabric.lids().at("h6"), 0U);
    weftd.start();

    lids.erase("h2");
    EXPECT_EQ(fabric.lids(), lids);
}

TEST(Restart, ComesBackAfterAKillThatLeftItsSocketAndItsClaimBehind) {
    Ibsim fabric{leaves_and_spines(2, 1, 1)};
    Weftd weftd{fabric.environment()};
    weftd.start();
    weftd.process().signal(SIGKILL);
    weftd.process().wait();
    ASSERT_TRUE(std::filesystem::exists(weftd.socket));

    weftd.start();
    EXPECT_THAT(fabric.tool({"sminfo"}), HasSubstr("SMINFO_MASTER"));
}

TEST(Queries, AnSaQueryDoesNoHarm) {
    Ibsim fabric{leaves_and_spines(1, 1, 2)};
    Weftd weftd{fabric.environment()};
    weftd.start();

    const std::size_t gets = weftd.gets_sent();
    Process query{{{"saquery", "--classportinfo"}, weftd.home().path(), fabric.environment("h2")}};
    ASSERT_TRUE(eventually([&] { return !query.is_running() || weftd.gets_sent() > gets; }));
    EXPECT_THAT(fabric.tool({"sminfo"}), HasSubstr("SMINFO_MASTER"));
}

}  // namespace
}  // namespace weft::test
