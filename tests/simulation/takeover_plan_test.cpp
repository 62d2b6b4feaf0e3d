// weftctl plan on an observer, held against what the takeover then does.
#include "api/json.hpp"
#include "simulation/managers.hpp"

namespace weft::test {
namespace {

// The first site is master, and the second observes.
class TakeoverPlan : public ThreeSites {
protected:
    TakeoverPlan() { second.only_observe(); }

    void start_observing() {
        rig.bring_up();
        ASSERT_TRUE(second.becomes(Role::observing));
    }
    api::JsonValue plan() { return api::JsonValue::parse(ctl(second, {"--json", "plan"}), 16).value(); }
    std::vector<std::string> disruptions() {
        const api::JsonValue reply = plan();
        std::vector<std::string> codes;
        for (const api::JsonValue& one : reply["takeover"]["disruptions"].items())
            codes.emplace_back(one["code"].text());
        return codes;
    }
    void list_both_managers() {
        for (Site* site : {&first, &second})
            site->set(fmt::format("sm.managers={},{}", rig.guid({"gpu001"}), rig.guid({"gpu003"})));
    }
};

TEST_F(TakeoverPlan, WithTheSameFilesNothingWouldChangeAndNoSetIsSent) {
    list_both_managers();
    start_observing();
    rig.network.reset_mad_counts();
    EXPECT_THAT(
        ctl(second, {"plan"}),
        testing::MatchesRegex("Master +gpu001 mlx5_0 .LID [0-9]+., priority 9\n"
                              "Once started, Weft +stands by\n"
                              "(.* +none\n){7}Paths to change +none of the [0-9]+ compared\n\n"
                              "No running host would notice a takeover in what was compared.\n"
                              "Not compared.*groups of partitions that this port is not in: red\n.*"));
    EXPECT_EQ(rig.network.mads_sent({.method = wire::Method::set}), 0);
}

TEST_F(TakeoverPlan, TheFormerMasterWouldLoseItsFullMembershipUnlessItIsListed) {
    start_observing();
    EXPECT_THAT(ctl(second, {"plan"}), HasSubstr("running ports lose memberships: gpu001 mlx5_0\n"));
}

TEST_F(TakeoverPlan, ItReadsThePolicyFileAndTheTablesAsTheyAreNow) {
    list_both_managers();
    start_observing();
    ASSERT_THAT(first.reload(policy_without_gpu004), Succeeds());
    EXPECT_THAT(ctl(second, {"plan"}), testing::ContainsRegex("gains +red +0x8010 +full +1 +gpu004"));
    EXPECT_THAT(disruptions(), ElementsAre("keys_gained"));

    second.write_policy("partitions: [{name: red, pkey: 0x10, full: [gpu006], index0: true}]");
    EXPECT_THAT(ctl(second, {"plan"}), testing::ContainsRegex("loses +red +0x8010 +full +1 +gpu002"));
    EXPECT_THAT(disruptions(), ElementsAre("keys_lost", "keys_move"));

    second.write_policy("partitions: [{name: red}]");
    EXPECT_EQ(plan()["error"]["code"].text(), "refused");
    EXPECT_THAT(ctl(second, {"plan", first.files().path() / "partitions.yaml"}),
                HasSubstr("No running host"));
}

TEST_F(TakeoverPlan, TheLidsThatItForeseesAreThoseThatTheTakeoverGives) {
    first.set("protection.m_keys=false");
    second.set("sm.lmc=1");
    second.set("sm.subnet_prefix=fec0::");
    start_observing();
    const api::JsonValue foreseen = plan();
    EXPECT_THAT(disruptions(), testing::IsSupersetOf({"lids_change", "subnet_prefix_changes"}));
    EXPECT_GT(foreseen["takeover"]["routes_changed"]["host_routes"].count(), 0);
    ASSERT_EQ(foreseen["takeover"]["lids_changed"].count(), 6);

    first.crash();
    Site successor{rig.loop, rig.network, {"gpu003"}};
    second.crash();
    successor.set("sm.lmc=1");
    successor.write_policy(policy);
    ASSERT_TRUE(successor.becomes(Role::master));
    for (const api::JsonValue& change : foreseen["takeover"]["lids"].items()) {
        const std::string host{change["port"]["name"].text().substr(0, 6)};
        EXPECT_EQ(rig.network.lid({host}).value(), change["new_lid"].count()) << host;
    }
}

TEST_F(TakeoverPlan, ItWarnsOfHostsThatReachTheSaOnAnotherLevel) {
    list_both_managers();
    start_observing();
    rig.network.set_sm_service_level({"gpu004"}, 1);
    EXPECT_THAT(disruptions(), ElementsAre("sm_sl_changes"));
}

TEST_F(TakeoverPlan, OnAFabricWithNoManagerItIsAColdStart) {
    ASSERT_TRUE(second.becomes(Role::observing));
    const api::JsonValue reply = plan();
    const api::JsonValue& takeover = reply["takeover"];
    EXPECT_TRUE(takeover["master"].is_null());
    EXPECT_EQ(takeover["state_at_start"].text(), "master");
    EXPECT_EQ(takeover["lids_changed"].count(), 11);
    EXPECT_EQ(takeover["links_activated"].count(), 12);
    EXPECT_EQ(takeover["routes_changed"]["switches"].count(), 5);
    EXPECT_THAT(disruptions(), IsEmpty());
}

TEST_F(TakeoverPlan, ItSaysWhenAStartWouldNotWaitForAHandover) {
    second.set("sm.priority=12");
    start_observing();
    EXPECT_EQ(plan()["takeover"]["state_at_start"].text(), "master");

    second.files().write("weft.yaml", "sm.fail_back: false");
    EXPECT_EQ(ctl(second, {"reload"}), "Done: read the settings again.\nNothing was written.\n");
    EXPECT_EQ(plan()["takeover"]["state_at_start"].text(), "standby");
}

TEST_F(TakeoverPlan, ItWarnsOfKeysThatAreNotItsOwnAndOfAMissingPolicy) {
    first.write_secrets(std::string{secret} + "sm_key: 0x77\n");
    first.set("protection.m_keys=true");
    remove(second.files().path() / "partitions.yaml");
    start_observing();
    EXPECT_THAT(disruptions(), ElementsAre("other_sm_key", "m_keys_hidden", "policy_adopted"));
}

TEST_F(TakeoverPlan, ItWarnsOfAListOfManagersThatLacksTheMaster) {
    second.set("sm.managers=" + rig.guid({"gpu003"}));
    start_observing();
    EXPECT_THAT(disruptions(), Contains("master_unlisted"));
}

}  // namespace
}  // namespace weft::test
