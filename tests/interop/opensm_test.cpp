// weftd beside a master OpenSM.
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

class BesideOpenSm : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(eventually([this] { return fabric.link_states()["Active"] == 16; })) << opensm.output();
    }

    Command opensm_command() const {
        Environment environment = fabric.environment();
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = opensm_home.path();
        return {
            {"opensm", "--config", "/dev/null", "--Pconfig", "none", "--priority", "10", "-f", "opensm.log"},
            opensm_home.path(),
            environment};
    }

    Ibsim fabric{leaves_and_spines(2, 2, 2)};
    ScratchFolder opensm_home;
    Process opensm{opensm_command()};
};

TEST_F(BesideOpenSm, StaysStandbyAndWritesNothing) {
    Weftd weftd{fabric.environment("h4")};
    weftd.write_policy("partitions: [{name: tenant, pkey: 0x10, full: [hosts]}]");
    weftd.start({"--set", "sm.priority=1", "--set", "sm.poll_interval=100ms"}, "standby");

    const std::size_t gets = weftd.gets_sent();
    ASSERT_TRUE(eventually([&] { return weftd.gets_sent() >= gets + 5; }));
    EXPECT_THAT(fabric.tool({"sminfo", std::to_string(fabric.lids().at("h4"))}),
                testing::HasSubstr("priority 1 state 2 SMINFO_STANDBY"));
    EXPECT_THAT(fabric.tool({"sminfo"}), testing::HasSubstr("priority 10 state 3 SMINFO_MASTER"));
    EXPECT_EQ(weftd.ask({"status"})["state"], "standby");
    EXPECT_EQ(weftd.sets_sent(), 0U);
}

TEST_F(BesideOpenSm, ObservesCountersFromTheSamePort) {
    Weftd weftd{fabric.environment()};
    weftd.start({"--observe", "--set", "counters.interval=200ms"}, "observing");

    fabric.console(R"(PerformanceSet "leaf2"[1] PortCounters.SymbolErrorCounter=9)");
    EXPECT_TRUE(
        eventually([&] { return weftd.ask({"counters", "leaf2:1"})["counters"]["symbol_errors"] == 9; }));
    EXPECT_EQ(weftd.ask({"status"})["partitions"].size(), 1U);
    EXPECT_THAT(weftd.control({"partition", "export"}).output, testing::HasSubstr("pkey: 0x7fff"));
    EXPECT_EQ(weftd.sets_sent(), 0U);
    // ibsim's library ends a program that is passed a request for counters.
    EXPECT_THAT(fabric.tool({"sminfo"}), testing::HasSubstr("SMINFO_MASTER"));
}

TEST_F(BesideOpenSm, RefusesToManageFromTheSamePort) {
    Weftd weftd{fabric.environment()};
    weftd.launch();

    EXPECT_THAT(weftd.process().wait(), ExitsSaying(3, "another subnet manager is running on ibsim0 port 1"));
}

}  // namespace
}  // namespace weft::test
