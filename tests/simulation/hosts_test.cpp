// Which cards are a host's: as hosts boot, and as tenants cheat.
#include "simulation/hosts.hpp"

namespace weft::test {
namespace {

TEST_F(Hosts, CardsThatComeUpOneByOneAllJoin) {
    start("partitions: []");
    boot(1, "gpu01", 5ms);
    EXPECT_THAT(ctl({"partition", "create", "red", "--pkey", "0x10", "--full", "gpu01"}),
                Ends(0, "4  gpu01\n"));
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Hosts, ARailThatComesLongAfterTheOthersJoinsEvenAfterARestart) {
    start(red_and_blue);
    plug(1, 0, "gpu01 mlx5_0");
    rig.settle();
    restart();
    plug(1, 3, "GPU01 mlx5_3");
    rig.settle();
    EXPECT_EQ(rails_with(red, 1), "x..x");
}

TEST_F(Hosts, ANameThatHasGrantedNothingDoesNotStick) {
    start(R"(partitions:
      - {name: red, pkey: 0x10, full: ["gpu[01-05]"]}
      - {name: storage, pkey: 0x30, limited: [hosts], except: [mgmt01]}
      - {name: everyone, pkey: 0x40, full: [hosts]})");
    unsigned machine = 0;
    for (const char* early : {"", "(none)", "ubuntu", "ubuntu", "an-unusual-installer"})
        boot(++machine, early);
    EXPECT_THAT(ctl({"topology", "--format", "slurm"}).out, Not(HasSubstr("=mlx5")));
    for (machine = 1; machine <= 5; ++machine) {
        rename(machine, fmt::format("gpu0{}", machine));
        EXPECT_EQ(rails_with(red, machine), "xxxx") << machine;
    }
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST_F(Hosts, ACardThatGetsKeysByANewNameIsAnEvent) {
    start(red_and_blue);
    boot(1, "gpu01");
    boot(8, "gpu08");
    EXPECT_THAT(ctl({"events", "--kind", "host_renamed"}), Ends(0, "No events"));
    rig.network.rename(card_id(8, 0), "gpu01 mlx5_9");
    rig.settle();
    EXPECT_THAT(ctl({"events", "--kind", "host_renamed"}), Ends(0, "of gpu08 now shows the name gpu01"));
}

TEST_F(Hosts, AHostKeepsItsKeysWhateverItShowsLater) {
    start_with_gpu01_and_gpu03();
    power_off(1);
    for (unsigned rail = 0; rail < rails; ++rail) plug(1, rail, std::string{factory_name});
    rig.settle();
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    rename(1, "my-own-name");
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(Hosts, ACardThatHasBeenInATenantGainsNothingByAnotherName) {
    start_with_gpu01_and_gpu03();
    rename(3, "gpu02");
    EXPECT_EQ(rails_with(red, 3), "....");
    ASSERT_THAT(ctl({"partition", "remove", "blue", "gpu03"}), Ends(0, "Done"));
    restart();
    rig.network.rename(card_id(3, 0), "gpu01 mlx5_7");
    rig.settle();
    EXPECT_EQ(rails_with(red, 3), "....");

    boot(2, "gpu02");
    EXPECT_EQ(rails_with(red, 2), "xxxx");
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("name_borrowed", "gpu03 mlx5_0 shows gpu01")));
}

TEST_F(Hosts, NorDoesOneThatIsInATenantByItsGuidOrByAKeyword) {
    start(fmt::format(
        "partitions: [{{name: red, pkey: 0x10, full: [gpu01]}}, {{name: blue, pkey: 0x20, full: [{}]}}]",
        guid(2, 0)));
    plug(2, 0, std::string{factory_name});
    rig.settle();
    rename(2, "gpu01");
    EXPECT_EQ(rails_with(red, 2), "....");

    boot(3, "gpu03");
    ASSERT_THAT(ctl({"partition", "create", "rest", "--full", "hosts", "--except", "mgmt01"}),
                Ends(0, "Done"));
    rename(3, "gpu01");
    EXPECT_EQ(rails_with(red, 3), "....");
}

TEST_F(Hosts, NorByANewGuidOnTheSameCable) {
    start_with_gpu01_and_gpu03();
    power_off(1);
    replace_card(3, 0, new_guid, "gpu02 mlx5_0");
    replace_card(3, 1, guid(1, 1), "gpu01 mlx5_1");
    rig.settle();
    restart();
    EXPECT_EQ(rails_with(red, 3), "....");
    EXPECT_THAT(errors(), Contains(IsProblem("cable_taken", "it is on the cable of gpu03 mlx5_1")));
}

TEST_F(Hosts, NorByMovingItsOwnGuidOutOfTheWayFirst) {
    start_with_gpu01_and_gpu03();
    const Guid own = guid(3, 0);
    power_off(1);
    rig.network.unplug({card_id(3, 0)});
    replace_card(3, 1, own, "gpu03 mlx5_0");
    rig.settle();
    rig.network.plug({card_id(3, 0)});
    replace_card(3, 0, guid(1, 0), "gpu01 mlx5_0");
    rig.settle();
    EXPECT_EQ(rails_with(red, 3), "....");
}

TEST_F(Hosts, NorByAnotherNodeGuidWhereAMapGivesTheNames) {
    const auto node_of = [&](unsigned machine) { return Guid{guid(machine, 0).value() - 1}; };
    const std::string map = fmt::format("{} gpu01\n{} gpu02\n", node_of(1), node_of(2));
    rig.site.set("names.map_file=" + rig.site.files().write("map", map).native());
    start(R"(partitions:
      - {name: red, pkey: 0x10, full: [gpu01]}
      - {name: blue, pkey: 0x20, full: [hosts], except: [gpu02]})");
    boot(2, "anything");
    const Guid own = guid(2, 0);
    rig.network.unplug({card_id(2, 0)});
    rig.network.set_guid({card_id(2, 0)}, node_of(1));
    rig.network.set_guid({card_id(2, 0), 1}, own);
    rig.network.plug({card_id(2, 0)});
    rig.settle();
    EXPECT_FALSE(has_key(2, 0, red));
    EXPECT_FALSE(has_key(2, 0, blue));
}

TEST_F(Hosts, NorByTheGuidOfACardThatIsListedAndHasYetToCome) {
    start(
        fmt::format("partitions: [{{name: red, pkey: 0x10, full: [{}]}}, "
                    "{{name: blue, pkey: 0x20, full: [gpu03]}}]",
                    new_guid));
    boot(3, "gpu03");
    replace_card(3, 0, new_guid, "other mlx5_0");
    rig.settle();
    ASSERT_THAT(ctl({"partition", "delete", "blue"}), Ends(0, "Done"));
    restart();
    EXPECT_EQ(rails_with(red, 3), "....");
}

TEST_F(Hosts, ACloneWithMoreRailsThanItsOriginalGainsNothingOnThose) {
    start(red_and_blue);
    for (const unsigned rail : {0, 1}) plug(1, rail, fmt::format("gpu01 mlx5_{}", rail));
    rig.settle();
    boot(4, "gpu01");
    EXPECT_EQ(rails_with(red, 4), "....");
    power_off(4);
    boot(4, "gpu03");
    EXPECT_EQ(rails_with(red, 4) + rails_with(blue, 4), "....xxxx");
}

TEST_F(Hosts, CablesThatAreTradedOrMovedToFreePortsCostNoKey) {
    start_with_gpu01_and_gpu03();
    for (const unsigned machine : {1, 3}) rig.network.unplug({card_id(machine, 0)});
    rig.network.unplug({card_id(1, 1)});
    rig.network.connect({card_id(1, 0)}, {"rail0", 3});
    rig.settle();
    rig.network.connect({card_id(3, 0)}, {"rail0", 1});
    rig.network.connect({card_id(1, 1)}, {"rail1", 40});
    rig.settle();
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_EQ(rails_with(blue, 3), "xxxx");
    EXPECT_THAT(errors(), ElementsAre(IsProblem("cable_moved", "3 cables")));
}

TEST_F(Hosts, ANewMachineOnATenantsOldCablesJoinsByTheAdvisedCommand) {
    start_with_gpu01_and_gpu03();
    ASSERT_THAT(ctl({"partition", "remove", "blue", "gpu03"}), Ends(0, "Done"));
    for (unsigned rail = 0; rail < rails; ++rail)
        replace_card(3, rail, Guid{new_guid.value() + (16 * rail)}, fmt::format("gpu02 mlx5_{}", rail));
    rig.settle();
    EXPECT_EQ(rails_with(red, 3), "....");
    EXPECT_THAT(follow_advice(errors().at(0).message), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 3), "xxxx");
    EXPECT_THAT(errors(), IsEmpty());
}

TEST_F(Hosts, ACloneGainsNothingEvenWhenTheOriginalReboots) {
    start_with_gpu01_and_gpu03();
    boot(4, "gpu01");
    EXPECT_THAT(errors(), ElementsAre(IsProblem("card_left_out", "another card has the same description")));
    power_off(1);
    rig.settle();
    restart();
    EXPECT_EQ(rails_with(red, 4), "....");
    boot(1, "gpu01");
    rename(4, "gpu02");
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_EQ(rails_with(red, 4), "xxxx");
}

TEST_F(Hosts, ACloneThatCameWhileTheOriginalWasOffLosesItsKeysWhenThatReturns) {
    start_with_gpu01_and_gpu03();
    power_off(1);
    boot(4, "gpu01");
    boot(1, "gpu01");
    EXPECT_EQ(rails_with(red, 1), "xxxx");
    EXPECT_EQ(rails_with(red, 4), "....");
}

TEST_F(Hosts, CardsThatShowOnlyTheirHostsNameAreItsRails) {
    for (const unsigned rail : {0, 1}) plug(1, rail, "gpu01");
    start(red_and_blue);
    EXPECT_EQ(rails_with(red, 1), "xx..");
    EXPECT_THAT(ctl({"topology", "--format", "slurm"}).out, HasSubstr("Nodes=gpu01"));

    // Nothing tells a later one from a clone.
    plug(1, 2, "gpu01");
    rig.settle();
    EXPECT_EQ(rails_with(red, 1), "xx..");
    EXPECT_THAT(follow_advice(errors().at(0).message), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 1), "xxx.");
}

TEST_F(Hosts, AShortNameMatchesItsQualifiedFormBothWays) {
    start("partitions: [{name: red, pkey: 0x10, full: [gpu01, gpu02.lab.example.org., gpu03]}]");
    boot(1, "gpu01.lab.example.org");
    boot(2, "gpu02");
    plug(3, 0, "gpu03 mlx5_0");
    rig.settle();
    plug(3, 1, "gpu03.lab.example.org mlx5_1");
    rig.settle();
    EXPECT_EQ(rails_with(red, 1) + rails_with(red, 2) + rails_with(red, 3), "xxxxxxxxxx..");
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_THAT(ctl({"partition", "remove", "red", "gpu01.lab.example.org", "gpu02"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 1) + rails_with(red, 2), "........");
}

TEST_F(Hosts, AnAmbiguousShortNameIsRefusedWithTheChoices) {
    start(red_and_blue);
    boot(4, "n1.east");
    boot(5, "n1.west");
    EXPECT_THAT(ctl({"partition", "add", "red", "n1"}), Ends(1, "n1 could be any of n1.east and n1.west"));
    EXPECT_THAT(ctl({"explain", "n1", "mgmt01"}), Ends(1, "n1.east and n1.west"));
    EXPECT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [n1]}]"),
                FailsWith(ErrorCode::ambiguous, "n1.east and n1.west"));
}

TEST_F(Hosts, ALaterNamesakeInAnotherDomainNeitherGainsNorTakesAnything) {
    start(red_and_blue);
    boot(1, "gpu01.lab");
    boot(4, "gpu01.elsewhere");
    boot(5, "gpu01");
    EXPECT_EQ(rails_with(red, 1) + rails_with(red, 4) + rails_with(red, 5), "xxxx........");
}

TEST_F(Hosts, AHostWithoutADomainIsNeitherOfTwoThatThePolicyTellsApart) {
    start(
        "partitions: [{name: red, pkey: 0x10, full: [n1.east]}, {name: blue, pkey: 0x20, full: [n1.west]}]");
    boot(1, "n1");
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "........");
    EXPECT_THAT(errors(), ElementsAre(IsProblem("name_ambiguous", "n1.east and n1.west")));
    EXPECT_THAT(ctl({"partition", "pin", "n1.west"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1), "....xxxx");
}

constexpr std::string_view all_but_gpu02 =
    "partitions: [{name: red, pkey: 0x10, full: [hosts], except: [gpu02]}, {name: blue, pkey: 0x20, full: "
    "[gpu02]}]";

TEST_F(Hosts, AnExceptedHostStaysOutUnderAnyNameOrGuid) {
    start(all_but_gpu02);
    boot(1, "gpu01.lab.example.org");
    boot(2, "gpu02.lab.example.org");
    EXPECT_EQ(rails_with(red, 1) + rails_with(red, 2), "xxxx....");
    rename(2, "other");
    replace_card(2, 0, new_guid, "other mlx5_0");
    rig.settle();
    EXPECT_EQ(rails_with(red, 2), "....");
}

TEST_F(Hosts, WhileAnExceptedHostIsUnknownAKeywordGrantsNothingToNamelessPorts) {
    plug(1, 0, "gpu01 mlx5_0");
    plug(2, 0, std::string{factory_name});
    plug(3, 0, " mlx5_0");
    plug(4, 0, "localhost.localdomain HCA-1");
    start(all_but_gpu02);
    for (const unsigned machine : {1, 2, 3, 4}) EXPECT_EQ(has_key(machine, 0, red), machine == 1);
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("nameless_kept_out", "3 ports")));
    rename(2, "gpu02");
    for (const unsigned machine : {1, 2, 3, 4}) EXPECT_EQ(has_key(machine, 0, red), machine != 2);
    EXPECT_TRUE(has_key(2, 0, blue));
}

TEST_F(Hosts, AStepThatWeakensAHostHoldsAsAnExceptionDoes) {
    plug(2, 0, std::string{factory_name});
    start("partitions: [{name: red, pkey: 0x10, in_order: [full: hosts, limited: gpu02]}]");
    EXPECT_FALSE(has_key(2, 0, red));
    rename(2, "gpu02");
    replace_card(2, 0, new_guid, "other mlx5_0");
    rig.settle();
    EXPECT_TRUE(has_key(2, 0, 0x10));
    EXPECT_FALSE(has_key(2, 0, red));
}

TEST_F(Hosts, AnExceptionFindsAMappedNameInAnyQuotes) {
    std::string map;
    unsigned rail = 0;
    for (const char* name : {"'gpu02'", "“gpu02 mlx5_1”", "‘gpu02.lab’", "\"GPU02\""})
        map += fmt::format("{} {}\n", Guid{guid(2, rail++).value() - 1}, name);
    rig.site.set("names.map_file=" + rig.site.files().write("map", map).native());
    start(all_but_gpu02);
    boot(2, "anything");
    EXPECT_EQ(rails_with(red, 2), "....");
}

TEST_F(Hosts, AStandbyKnowsWhatTheCardsHaveBeen) {
    Site standby{rig.loop, rig.network, {"mgmt02"}};
    standby.write_policy(red_and_blue);
    for (const Site* site : {&rig.site, &standby})
        site->write_secrets("shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462\n");
    start_with_gpu01_and_gpu03();
    ASSERT_TRUE(standby.becomes(sm::Role::standby));
    rig.settle();
    rig.site.crash();
    rig.network.rename(card_id(3, 0), "gpu02 mlx5_0");
    replace_card(3, 1, new_guid, "gpu02 mlx5_1");
    ASSERT_TRUE(standby.becomes(sm::Role::master));
    boot(2, "gpu02");
    rig.settle();
    EXPECT_EQ(rails_with(red, 2) + rails_with(red, 3), "xxxx....");
}

}  // namespace
}  // namespace weft::test
