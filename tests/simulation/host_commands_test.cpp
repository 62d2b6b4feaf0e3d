// What weftctl says of hosts, and how an administrator swaps their cards.
#include "simulation/hosts.hpp"

namespace weft::test {
namespace {

TEST_F(Hosts, ACommandThatLeavesOutACardSaysSoAndCallsOnlyWhatIsDownPending) {
    start(red_and_blue);
    boot(4, "gpu04");
    rig.network.unplug({card_id(4, 2)});
    plug(5, 0, "gpu04 mlx5_0");
    rig.settle();
    for (unsigned tries = 0; tries < 2; ++tries) {
        const ctl::Outcome added = ctl({"partition", "add", "red", "gpu04", "gpu09"});
        EXPECT_THAT(added, Ends(1, fmt::format("gpu04 mlx5_0 ({}): another card", guid(5, 0))));
        EXPECT_THAT(added.out, testing::ContainsRegex("Pending: +gpu09, gpu04 mlx5_2\n"));
    }
    EXPECT_EQ(rails_with(red, 4), "xx.x");
}

TEST_F(Hosts, ARunningHostThatCannotHaveItsNewNameIsLeftOutAndNotPending) {
    start_with_gpu01_and_gpu03();
    rename(3, "gpu77");
    const ctl::Outcome added = ctl({"partition", "add", "red", "gpu77"});
    EXPECT_THAT(added, Ends(1, "it belongs to gpu03"));
    EXPECT_THAT(added.out, Not(HasSubstr("Pending")));
}

TEST_F(Hosts, ARemovalThatLeavesACardInTheTenantSaysSo) {
    plug(1, 0, std::string{factory_name});
    start(fmt::format("partitions: [{{name: red, pkey: 0x10, full: [{}]}}]", guid(1, 0)));
    rename(1, "gpu01");
    EXPECT_THAT(ctl({"partition", "remove", "red", "gpu01"}), Ends(1, to_string(guid(1, 0))));
}

TEST_F(Hosts, ANewCardOnItsHostsOwnCableNeedsNoCommand) {
    start_with_gpu01_and_gpu03();
    replace_card(1, 2, new_guid, std::string{factory_name});
    rig.settle();
    rename(1, "gpu01");
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu01"}).out, Not(HasSubstr("Pending")));
}

TEST_F(Hosts, SwappingOneCardLeavesTheOtherRailsAloneAndUndoTakesItBack) {
    start_with_gpu01_and_gpu03();
    const Guid old_card = guid(1, 2);
    ASSERT_THAT(ctl({"partition", "add", "blue", to_string(old_card)}), Ends(0, "Done"));
    replace_card(1, 2, new_guid, "gpu01 mlx5_2");
    rig.network.unplug({card_id(1, 3)});
    rig.settle();
    EXPECT_EQ(rails_with(red, 1), "xx..");
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", to_string(new_guid)}),
                Ends(0, "replaces " + to_string(old_card)));
    rig.network.plug({card_id(1, 3)});
    rig.settle();
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "xxxx..x.");

    restart();
    EXPECT_THAT(ctl({"undo"}), Ends(0, "Done"));
    rig.settle();
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "xx.x....");
    replace_card(1, 2, old_card, "gpu01 mlx5_2");
    rig.settle();
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "xxxx..x.");
}

TEST_F(Hosts, ASiteThatListsGuidsSwapsACardByEditingItsFile) {
    const auto listing = [](Guid port) {
        return fmt::format("partitions: [{{name: red, pkey: 0x10, full: [{}]}}]", port);
    };
    start(listing(guid(1, 0)));
    boot(1, "gpu01");
    replace_card(1, 0, new_guid, std::string{factory_name});
    rig.settle();
    ASSERT_THAT(rig.site.reload(listing(new_guid)), Succeeds());
    EXPECT_EQ(rails_with(red, 1), "x...");
}

TEST_F(Hosts, PinAsksBeforeItTakesAnotherTenantsRunningPort) {
    start_with_gpu01_and_gpu03();
    rename(3, "gpu02");
    EXPECT_THAT(ctl({"partition", "pin", "gpu02"}),
                Ends(1, "is running as gpu03 mlx5_0, which is in a tenant"));
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", to_string(guid(3, 1))}), Ends(1, "--yes"));
    EXPECT_THAT(ctl({"partition", "pin", "gpu02", "--dry-run"}), Ends(0, "loses"));
    EXPECT_EQ(rails_with(blue, 3), "xxxx");
    EXPECT_THAT(ctl({"partition", "pin", "gpu02", "--yes"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 3) + rails_with(blue, 3), "xxxx....");
    EXPECT_THAT(ctl({"undo"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 3) + rails_with(blue, 3), "....xxxx");
}

TEST_F(Hosts, PinAsksBeforeItTakesAnotherTenantsCardThatIsDown) {
    start_with_gpu01_and_gpu03();
    rig.network.unplug({card_id(3, 1)});
    rig.settle();
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", to_string(guid(3, 1))}),
                Ends(1, "is gpu03 mlx5_1, which is down"));
}

TEST_F(Hosts, PinNoticesANodesGuidAndAMistypedOne) {
    start_with_gpu01_and_gpu03();
    replace_card(1, 0, new_guid, std::string{factory_name});
    rig.settle();
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", to_string(Guid{new_guid.value() - 1})}),
                Ends(1, "give its port's, " + to_string(new_guid)));
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", "0x1234567812345678"}).out,
                AllOf(testing::ContainsRegex("Pending: +0x1234567812345678"), Not(HasSubstr("replaces"))));
}

TEST_F(Hosts, AHostThatHasNotBeenSeenIsOneHostWithAndWithoutItsDomain) {
    start(R"(partitions:
      - {name: red, pkey: 0x10, full: [gpu01], exclusive: true}
      - {name: blue, pkey: 0x20, exclusive: true})");
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu01.lab"}), Ends(1, "which are exclusive"));
    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu01.lab"}), Ends(0, "Done"));
    boot(1, "gpu01");
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "....xxxx");
}

TEST_F(Hosts, AClaimOnIndex0ForAHostThatIsNoMemberIsReported) {
    boot(1, "gpu01", 0ms);
    boot(2, "gpu02", 0ms);
    start("partitions: [{name: red, pkey: 0x10, full: [gpu01], index0: [gpu02]}]");
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("index0_unused", "gpu02 in red")));
}

TEST_F(Hosts, PinOnlyTakesTheOtherCardsFromAHostForGood) {
    start_with_gpu01_and_gpu03();
    EXPECT_THAT(ctl({"partition", "pin", "gpu01", to_string(guid(1, 1)), "--only"}), Ends(0, "Done"));
    restart();
    EXPECT_EQ(rails_with(red, 1), ".x..");
}

TEST_F(Hosts, ExplainAnswersForEachRail) {
    start_with_gpu01_and_gpu03();
    boot(2, "gpu02");
    EXPECT_THAT(ctl({"explain", "gpu01", "gpu02"}), Ends(0, "They can talk on all 4 rails"));
    EXPECT_THAT(ctl({"explain", "gpu01", "gpu03"}), Ends(1, "They CANNOT talk on 4 of 4 rails"));
    EXPECT_THAT(ctl({"explain", "mgmt01", "gpu03"}), Ends(0, "all 4 rails"));
    rig.network.unplug({card_id(2, 1)});
    rig.settle();
    EXPECT_THAT(ctl({"explain", "gpu01", "gpu02"}).out,
                testing::ContainsRegex(
                    "gpu01 mlx5_1 +gpu02 mlx5_1 +NO +- +gpu02 mlx5_1 is not on the fabric: it is down"));
}

TEST_F(Hosts, ExplainCallsOnlyAHostThatIsOffOff) {
    start_with_gpu01_and_gpu03();
    boot(2, "gpu02");
    rename(2, "renamed");
    EXPECT_THAT(ctl({"explain", "gpu01", "gpu02"}), Ends(0, "all 4 rails"));
    EXPECT_THAT(ctl({"explain", "gpu01", "renamed"}), Ends(0, "all 4 rails"));
    EXPECT_THAT(ctl({"explain", "gpu01 mlx5_1", "gpu02 mlx5_1"}), Ends(0, "can talk, in red"));
    EXPECT_THAT(ctl({"explain", "gpu01 mlx5_9", "gpu02"}), Ends(1, "it has gpu01 mlx5_0, gpu01 mlx5_1"));
    power_off(2);
    rename(3, "gpu02");
    EXPECT_THAT(ctl({"explain", "gpu01", "gpu02"}), Ends(1, "gpu02 is not on the fabric: it is off"));
}

TEST_F(Hosts, FocusAndSlurmsFileGoByTheHostAndNotByWhatItsCardsShow) {
    rig.site.set("counters.enabled=true");
    start_with_gpu01_and_gpu03();
    boot(4, "n4.lab.example.org");
    rename(1, "renamed");
    rename(3, "gpu01");
    rig.loop.run_for(1min);
    EXPECT_THAT(ctl({"topology", "--format", "slurm"}).out, HasSubstr("Nodes=gpu[01,03],n4.lab.example.org"));
    const auto ports_of = [&](const std::string& hosts) {
        return send({.method = "GET", .path = "/v1/focus", .query = {{"hosts", hosts}}}).body;
    };
    EXPECT_THAT(ports_of("gpu01"),
                AllOf(HasSubstr(to_string(guid(1, 3))), Not(HasSubstr(to_string(guid(3, 3))))));
    EXPECT_THAT(ports_of("n4"), HasSubstr(to_string(guid(4, 0))));
}

}  // namespace
}  // namespace weft::test
