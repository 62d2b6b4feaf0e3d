#include "simulation/host.hpp"

namespace weft::test {
namespace {

using ::testing::ContainsRegex;

// gpu001 and gpu002 are on leaf01, whose ports 3 and 4 lead to the spines. The other two are on leaf02.
class Cabled : public ::testing::Test {
protected:
    void SetUp() override {
        rig.site.set("counters.enabled=true");
        rig.bring_up();
        accepted = rig.site.files().write("accepted.topo", weftctl(rig, {"topology"}));
    }

    std::string difference() {
        rig.settle();
        return weftctl(rig, {"topology", "diff", accepted});
    }

    Rig rig;
    std::string accepted;
};

TEST_F(Cabled, AnUntouchedFabricIsAsItWasSaved) {
    EXPECT_EQ(difference(), fmt::format("No difference between {} and the fabric.\n", accepted));
}

TEST_F(Cabled, AMissingCableHasBothEndsNamedAndItsCause) {
    rig.network.unplug({"leaf01", 3});
    weftctl(rig, {"link", "disable", "leaf02:1"});
    EXPECT_THAT(difference(),
                ContainsRegex("3 differences.*\nleaf01:3 +[0-9]+ +spine01:1 +[0-9]+ +4xHDR +missing, down\n"
                              "leaf02:1 .* missing, disabled\n"));
}

TEST_F(Cabled, AMovedAndADegradedCableSayWhatTheyWere) {
    rig.network.move_cable({"leaf01", 2}, {"leaf02", 5});
    rig.network.unplug({"leaf01", 3});
    rig.network.connect({"leaf01", 3}, {"spine01", 1}, {wire::Speed::hdr, 1});
    EXPECT_THAT(difference(), ContainsRegex("leaf01:3 .* 1xHDR +degraded, was 4xHDR\n"
                                            "gpu002 mlx5_0 +[0-9]+ +leaf02:5 .* moved, was to leaf01:2\n"));
}

TEST_F(Cabled, AReplacedAdapterIsOneDifference) {
    const std::string old_guid = to_string(sim::fat_tree().node("gpu004").guid);
    rig.network.unplug({"gpu004"});
    rig.settle();
    rig.network.set_guid({"gpu004"}, Guid{0x7700});
    rig.network.set_guid({"gpu004", 1}, Guid{0x7701});
    rig.network.plug({"gpu004"});
    EXPECT_THAT(
        difference(),
        ContainsRegex("^1 difference .*gpu004 mlx5_0 +host +0x0000000000007700 +replaced, was " + old_guid));
}

TEST_F(Cabled, AnEarlierImageHasTheEarlierCables) {
    rig.loop.run_for(1min);
    rig.network.unplug({"leaf01", 3});
    rig.settle();
    EXPECT_THAT(weftctl(rig, {"topology", "diff", "--image", "-4"}),
                ContainsRegex("^1 difference since .*leaf01:3"));
    EXPECT_THAT(weftctl(rig, {"topology", "diff", accepted, "--image", "-4"}),
                ContainsRegex("^No difference between .* and the fabric of "));
    EXPECT_THAT(weftctl(rig, {"topology", "--image", "-4"}), HasSubstr("\n[3]\t"));
    EXPECT_NE(weftctl(rig, {"topology", "--image", "-4"}), weftctl(rig, {"topology"}));
}

TEST_F(Cabled, APictureNamesTheBusiestOrTheWorstCable) {
    rig.network.traffic().add_flow(
        {.source = {"gpu002"}, .destination = {"gpu001"}, .rate = BitRate::gigabits(150)});
    rig.network.traffic().set_cable_errors({"leaf02", 4}, {});
    rig.loop.run_for(30s);
    EXPECT_THAT(weftctl(rig, {"topology", "--format", "svg"}),
                ContainsRegex("Highest utilization.*leaf01:2 - gpu002 mlx5_0, 4xHDR, 75%"));
    EXPECT_THAT(weftctl(rig, {"topology", "--format", "svg", "--by", "integrity", "--from", "25s ago"}),
                ContainsRegex("Highest integrity score.*leaf02:4 - spine02:2"));
}

TEST_F(Cabled, ARenamedHostCannotSteerTheTerminal) {
    rig.network.rename("gpu004", "\x1b[2Jgpu004");
    rig.settle();
    rig.network.move_cable({"leaf02", 2}, {"leaf02", 5});
    EXPECT_THAT(difference(), HasSubstr("\\x1b[2Jgpu004"));
    for (const char* format : {"ibnetdiscover", "dot", "svg"}) {
        EXPECT_THAT(weftctl(rig, {"topology", "--format", format}),
                    AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
    }
    EXPECT_THAT(weftctl(rig, {"topology", "--format", "slurm"}),
                AllOf(HasSubstr("Nodes=gpu[003-004]\n"), Not(HasSubstr("[2J"))));
}

TEST_F(Cabled, JsonHasTheLevels) {
    EXPECT_THAT(weftctl(rig, {"topology", "--json"}), ContainsRegex(R"("name":"spine01"[^}]*"level":2)"));
}

TEST_F(Cabled, OptionsThatDoNotGoTogetherAreExplained) {
    EXPECT_THAT(weftctl(rig, {"topology", "diff"}), HasSubstr("give a FILE or an --image"));
    EXPECT_THAT(weftctl(rig, {"topology", "--by", "integrity"}), HasSubstr("needs --format dot or svg"));
    EXPECT_THAT(weftctl(rig, {"topology", "--format", "dot", "--json"}), HasSubstr("not both"));
}

TEST(Uncounted, APictureNeedsNoCounters) {
    Rig rig;
    rig.bring_up();
    EXPECT_THAT(weftctl(rig, {"topology", "--format", "svg"}),
                AllOf(HasSubstr("no counters read"), HasSubstr(">leaf02<")));
}

}  // namespace
}  // namespace weft::test
