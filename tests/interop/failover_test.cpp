// Two managers on ibsim: two weftd, or weftd and OpenSM. How long it takes is in `./dev bench failover`.
#include <csignal>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::Contains;
using testing::Not;

class TwoManagers : public testing::Test {
protected:
    TwoManagers() {
        for (Weftd* weftd : {&first, &second}) weftd->write_policy(policy);
    }

    // Every LID, and every host's table of keys index by index.
    std::string addresses() const {
        std::string text;
        for (const auto& [node, lid] : fabric.lids()) {
            text += fmt::format("{} {}\n", node, lid);
            if (node.starts_with('h')) text += fabric.tool({"smpquery", "pkeys", std::to_string(lid)});
        }
        return text;
    }

    Ibsim fabric{leaves_and_spines(3, 2, 2)};
    const std::string policy =
        fmt::format("Default=0x7fff : ALL=full;\nred=0x10 : {}=full, {}=full, {}=limited;\n",
                    fabric.wiring().port_guid({"h1"}), fabric.wiring().port_guid({"h3"}),
                    fabric.wiring().port_guid({"h5"}));
    Weftd first{fabric.environment("h2")};
    Weftd second{fabric.environment("h6")};
};

class TwoWefts : public TwoManagers, public testing::WithParamInterface<int> {};

TEST_P(TwoWefts, TheStandbyTakesOverWithNoLidOrKeyChanged) {
    first.start();
    second.start({}, "standby");
    ASSERT_THAT(second.control({"enrol", first.ask({"enrol"})["token"]}), ExitsWith(0));
    ASSERT_TRUE(
        eventually([&] { return first.control({"status"}).output.find("in step") != std::string::npos; }));
    const std::string before = addresses();

    first.process().signal(GetParam());
    first.process().wait();
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }));
    EXPECT_EQ(addresses(), before);
    EXPECT_EQ(second.ask({"status"})["healthy"], true);
}

INSTANTIATE_TEST_SUITE_P(After, TwoWefts, testing::Values(SIGKILL, SIGTERM),
                         [](const auto& each) { return each.param == SIGKILL ? "Kill" : "Stop"; });

TEST_F(TwoManagers, ARemovedHostStaysOutAfterAKillAndTheOldMastersReturn) {
    for (Weftd* weftd : {&first, &second})
        weftd->write_secrets("shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462");
    first.start();
    second.start({}, "standby");
    ASSERT_TRUE(eventually([&] { return first.ask({"status"})["other_managers"][0]["state"] == "standby"; }));

    const Json reply = first.ask({"partition", "remove", "red", "h3"});
    first.process().signal(SIGKILL);
    EXPECT_EQ(reply["unreplicated"], Json::array());
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }));
    EXPECT_THAT(fabric.pkeys("h3"), Not(Contains(0x8010)));

    first.start();
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h2"); }));
    EXPECT_THAT(fabric.pkeys("h3"), Not(Contains(0x8010)));
    EXPECT_THAT(fabric.pkeys("h1"), Contains(0x8010));
}

class WithOpenSm : public TwoManagers {
protected:
    void start_opensm(unsigned priority) {
        Environment environment = fabric.environment("h6");
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = opensm_home.path();
        opensm.emplace(Command{
            {"opensm", "--config", "/dev/null", "--Pconfig", opensm_home.write("partitions.conf", policy),
             "--priority", std::to_string(priority), "-f", "opensm.log"},
            opensm_home.path(),
            environment});
    }
    void let_opensm_bring_up(unsigned priority) {
        start_opensm(priority);
        ASSERT_TRUE(
            eventually([&] { return fabric.link_states()["Active"] == 24 && fabric.is_served_by("h6"); }));
    }
    bool weft_sees_opensm_as(const std::string& state) const {
        return eventually([&] { return first.ask({"status"})["other_managers"][0]["state"] == state; });
    }

    const std::string both = fmt::format("sm.managers=[{}, {}]", fabric.wiring().port_guid({"h2"}),
                                         fabric.wiring().port_guid({"h6"}));
    ScratchFolder opensm_home;
    std::optional<Process> opensm;
};

TEST_F(WithOpenSm, WeftTakesOverByPriorityAndHandsBack) {
    let_opensm_bring_up(3);
    const std::string before = addresses();

    first.start({"--set", "sm.priority=9", "--set", both});
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h2"); }));
    EXPECT_EQ(addresses(), before);

    ASSERT_TRUE(weft_sees_opensm_as("standby"));
    EXPECT_THAT(first.control({"handover"}), ExitsSaying(0, "is master now"));
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }));
    EXPECT_EQ(addresses(), before);

    // OpenSM looks at the others in each sweep, and would hand over to a better standby.
    opensm->signal(SIGHUP);
    EXPECT_FALSE(eventually([&] { return first.ask({"status"})["state"] != "standby"; }, 2s));
    EXPECT_THAT(first.control({"status"}), ExitsSaying(0, "priority 3, not Weft"));
}

TEST_F(WithOpenSm, WeftTakesOverWhenItIsKilled) {
    let_opensm_bring_up(12);
    first.start({}, "standby");
    const std::string before = addresses();

    opensm.reset();
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h2"); }, 20s));
    EXPECT_EQ(addresses(), before);
}

TEST_F(WithOpenSm, WeftMakesWayForAHigherPriority) {
    first.start({"--set", both});
    const std::string before = addresses();

    start_opensm(12);
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }, 20s));
    EXPECT_EQ(addresses(), before);
    EXPECT_EQ(first.ask({"status"})["state"], "standby");
}

TEST_F(WithOpenSm, AWeftThatIsStoppedHandsOverToIt) {
    first.start({"--set", "sm.priority=9", "--set", both});
    start_opensm(3);
    ASSERT_TRUE(weft_sees_opensm_as("standby"));

    EXPECT_THAT(first.stop(), ExitsSaying(0, "handed the fabric over to h6"));
    EXPECT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }, 20s));
}

}  // namespace
}  // namespace weft::test
