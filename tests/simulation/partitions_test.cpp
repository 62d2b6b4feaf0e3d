#include "simulation/rig.hpp"

namespace weft::test {
namespace {

class Partitions : public ::testing::Test {
protected:
    std::string tenant(std::string_view full, std::string_view limited = "gpu004") const {
        return fmt::format("partitions:\n  - name: a\n    pkey: 0x10\n    full: [{}]\n    limited: [{}]\n",
                           rig.guid({std::string{full}}), rig.guid({std::string{limited}}));
    }

    void SetUp() override {
        rig.site.write_policy(tenant("gpu002"));
        rig.bring_up();
        rig.network.reset_mad_counts();
    }

    Rig rig;
};

TEST_F(Partitions, HostsAndTheirSwitchPortsHoldTheGrantedKeys) {
    for (const auto& [host, keys] :
         std::map<std::string, std::vector<unsigned>>{{"gpu001", {0xffff}},
                                                      {"gpu002", {0x7fff, 0x8010}},
                                                      {"gpu003", {0x7fff}},
                                                      {"gpu004", {0x7fff, 0x10}}}) {
        EXPECT_EQ(rig.keys({host}), keys) << host;
        EXPECT_EQ(rig.keys(rig.facing({host})), keys) << host;
        EXPECT_TRUE(rig.enforces(rig.facing({host}))) << host;
    }
    EXPECT_FALSE(rig.enforces({"leaf01", 3}));
}

TEST_F(Partitions, AReloadEndsWhenTheHardwareHasItAndWritesOnlyWhatChanged) {
    const auto report = rig.site.reload(tenant("gpu003"));
    ASSERT_THAT(report, Succeeds());
    EXPECT_EQ(report->policy.ports.size(), 2);
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff, 0x8010));
    EXPECT_EQ(rig.network.sets_sent(), 4);
}

TEST_F(Partitions, AFileWithAnErrorIsRefusedWholeAndTheLastGoodPolicyStays) {
    EXPECT_THAT(rig.site.reload(tenant("gpu003") + "    limted: [all]\n"),
                FailsWith(ErrorCode::invalid_argument, "partitions.yaml:6:"));
    EXPECT_FALSE(rig.site.manager().status().is_healthy());
    rig.network.reboot("gpu002");
    rig.settle();
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff, 0x8010));

    EXPECT_THAT(rig.site.reload(tenant("gpu003")), Succeeds());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Partitions, AHostThatGoesSilentCannotKeepARevokedKeyAtItsSwitchPort) {
    rig.network.silence("gpu002");
    EXPECT_THAT(rig.site.reload(tenant("gpu003")), FailsWith(ErrorCode::timeout, "gpu002"));
    EXPECT_THAT(rig.keys(rig.facing({"gpu002"})), ElementsAre(0x7fff));
    EXPECT_THAT(rig.site.reload(), FailsWith(ErrorCode::timeout, "gpu002"))
        << "trying again does not hide it";

    rig.network.silence("gpu002", false);
    rig.loop.run_for(30s);
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Partitions, NorByBeingSilentWhenTheManagerStarts) {
    rig.site.crash();
    rig.network.silence("gpu002");
    rig.site.write_policy(tenant("gpu003"));
    rig.bring_up();
    EXPECT_THAT(rig.keys(rig.facing({"gpu002"})), ElementsAre(0x7fff));
    EXPECT_TRUE(rig.enforces(rig.facing({"gpu002"})));
}

TEST(NoPolicy, EveryoneIsAFullMemberOfTheDefaultPartition) {
    Rig rig;
    rig.bring_up();
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0xffff));
}

TEST(BrokenPolicyAtFirstStart, NothingIsConfiguredUntilItIsMended) {
    Rig rig;
    rig.site.write_policy("partitions: [{name: a}]");
    rig.site.start();
    rig.settle();
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("policy_refused", "nothing is configured")));

    EXPECT_THAT(rig.site.reload("partitions: []"), Succeeds());
    EXPECT_THAT(rig.defects(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
