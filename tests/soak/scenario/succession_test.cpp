// A manager that has missed a removal comes to lead.
#include "soak/scenario/moves.hpp"

namespace weft::soak {
namespace {

class MissedRemoval : public testing::Test, protected Stage {
protected:
    void TearDown() override {
        EXPECT_THAT(breaches, IsEmpty());
        EXPECT_FALSE(has_key(*this, "gpu004", red));
        EXPECT_TRUE(holds("gpu002", red));
    }
};

TEST_F(MissedRemoval, HoldsIfItsMasterCameAndWentWhileTheNextWasReadingTheFabric) {
    second.set("sm.smp_timeout=2s");
    start_both_with_a_secret();
    first.crash();
    second.crash();
    lose_requests(*this, "gpu006", wire::AttributeId::port_info);
    ASSERT_THAT(second.start(), test::Succeeds());
    loop.run_for(100ms);  // it has read all but one host, and asks that again in two seconds
    lose_nothing(*this, "gpu006");

    ASSERT_THAT(first.start(), test::Succeeds());
    ASSERT_TRUE(loop.run_until([&] { return first.has_role(sm::Role::master); }, 1s));
    Reply reply;
    begin_change(first, removal_of("gpu004", "red"), reply);
    ASSERT_TRUE(loop.run_until([&] { return !has_key(*this, "gpu004", red); }, 500ms));
    forbid("gpu004", red);
    first.crash();
    settle();
}

TEST_F(MissedRemoval, HoldsIfTheStandbyWentAwayAsTheMastersLinkRestarted) {
    start_both_with_a_secret();
    network.unplug({"gpu003"});
    replug(*this, "gpu001");
    network.silence("gpu006");  // draws out the master's reading of the fabric
    loop.run_for(300ms);
    network.silence("gpu006", false);
    loop.run_for(300ms);
    ASSERT_THAT(remove(first, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    first.crash();
    network.plug({"gpu003"});
    settle();
}

// The host has lost its key, but still names the second manager as its master.
TEST_F(MissedRemoval, HoldsIfTheFabricSplitsAgainInTheMiddleOfAMerge) {
    start_both_with_a_secret();
    cut_off("leaf02");
    settle();
    ASSERT_THAT(remove(first, "red", "gpu004"), test::Succeeds());
    reconnect("leaf02");
    ASSERT_TRUE(loop.run_until([&] { return !has_key(*this, "gpu004", red); }, 1min));
    forbid("gpu004", red);
    cut_off("leaf02");
    settle();
}

// The second manager only holds, and then hands over to one that has changes of its own.
TEST_F(MissedRemoval, HoldsThroughTwoManagersInARow) {
    Machine third{loop, network, disks, "gpu005"};
    third.set("counters.enabled=false");
    third.write_secret();
    start_both_with_a_secret();
    start(third);
    second.crash();
    third.crash();
    ASSERT_THAT(change(first, addition_of("gpu002", "blue")), test::Succeeds());
    first.crash();

    start(third);
    ASSERT_THAT(change(third, policy::AcceptPorts{.is_confirmed = true}), test::Succeeds());
    ASSERT_THAT(remove(third, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    third.crash();
    start(second);
    start(first);
}

TEST_F(MissedRemoval, HoldsIfItWasMadeBeforeItsManagerWasGivenTheSecret) {
    for (Machine* machine : {&first, &second}) machine->set("protection.m_keys=false");
    first.write_secret();
    start(first);
    first.crash();
    start(second);
    ASSERT_THAT(remove(second, "red", "gpu004"), test::Succeeds());
    forbid("gpu004", red);
    second.crash();

    second.write_secret();
    ASSERT_THAT(second.start(), test::Succeeds());
    start(first);
}

using Succession = MissedRemoval;

TEST_F(Succession, AStandbyWhoseFirstFilesWereEditedButNotReloadedNeverOpensTheFabric) {
    const std::string both = fmt::format("sm.managers=[{}, {}]", first.guid(), second.guid());
    for (Machine* machine : {&first, &second}) {
        machine->set(both);
        start(*machine);
    }
    write_policy("full: [gpu002]");
    forbid("gpu004", default_partition.as_full());
    first.crash();
    for (const char* leaf : {"leaf01", "leaf02", "leaf03"}) network.reboot(leaf);
    settle();
    std::ignore = change(second, policy::AcceptFiles{});
}

}  // namespace
}  // namespace weft::soak
