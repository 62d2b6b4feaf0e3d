// Another manager writes to the fabric while one is not looking.
#include <fstream>

#include "soak/scenario/moves.hpp"

namespace weft::soak {
namespace {

using wire::AttributeId;

std::vector<std::string> nodes_not_led_by(const Stage& stage, const Machine& master) {
    std::vector<std::string> nodes;
    for (const char* node : {"gpu001", "gpu002", "gpu003", "gpu004", "gpu005", "gpu006"}) {
        if (stage.network.port_info({node}).sm_lid != stage.network.lid({master.name()}))
            nodes.emplace_back(node);
    }
    for (const char* node : {"leaf01", "leaf02", "leaf03", "spine01", "spine02"}) {
        if (stage.network.port_info({node, 0}).sm_lid != stage.network.lid({master.name()}))
            nodes.emplace_back(node);
    }
    return nodes;
}

// The second manager leads because it cannot see the first one's host, whose port thus shows nothing of it.
class UnseenMaster : public testing::Test, protected Stage {
protected:
    UnseenMaster() {
        // One lost request holds the first up for as long as the second needs to come and go.
        first.set("sm.smp_timeout=2s");
        second.set("sm.smp_timeout=10ms");
        for (const Machine* machine : {&first, &second}) machine->write_secret();
    }

    // They would find the rival's writes by chance.
    void put_off_routine_checks() {
        first.set("sm.poll_interval=1h");
        first.set("sm.verify_interval=1d");
    }

    void hide_the_master() { lose_requests(*this, "gpu001", AttributeId::node_info); }
    bool rival_takes_the_fabric() {
        return loop.run_until(
            [&] { return nodes_not_led_by(*this, second) == std::vector<std::string>{"gpu001"}; }, 10s);
    }
    void make_way_with_a_lost_handover() {
        lose_nothing(*this, "gpu001");
        second.run(keep_reply(second.manager().reload(policy::Requester{"alice"}), reloaded));
        ASSERT_TRUE(loop.run_until([&] { return !second.claims_the_fabric(); }, 10s));
        lose_requests(*this, "gpu001", AttributeId::sm_info);
        loop.run_for(300ms);
        lose_nothing(*this, "gpu001");
    }
    void expect_the_fabric_back() {
        settle();
        EXPECT_TRUE(first.has_role(sm::Role::master));
        EXPECT_THAT(nodes_not_led_by(*this, first), IsEmpty());
        EXPECT_THAT(sim::audit(network), IsEmpty());
    }

    Reply reply;
    std::optional<Result<admin::ReloadReport>> reloaded;
};

TEST_F(UnseenMaster, TakesTheWholeFabricBackWhenOneSwitchNamesARivalThatHasDied) {
    start(first);
    network.set_loss({.traps = 1});
    hide_the_master();
    ASSERT_THAT(second.start(), test::Succeeds());
    ASSERT_TRUE(rival_takes_the_fabric());
    second.crash();
    lose_nothing(*this, "gpu001");
    network.unplug({"leaf03", 4});
    expect_the_fabric_back();
}

TEST_F(UnseenMaster, TakesTheFabricBackFromARivalWhoseHandoverWasLost) {
    put_off_routine_checks();
    start(first);
    start(second);
    network.set_loss({.traps = 1});
    lose_requests(*this, "gpu006", AttributeId::pkey_table);
    begin_change(first, addition_of("gpu006", "red"), reply);
    loop.run_for(100ms);
    lose_nothing(*this, "gpu006");

    hide_the_master();
    second.crash();
    ASSERT_THAT(second.start(), test::Succeeds());
    ASSERT_TRUE(rival_takes_the_fabric());
    loop.run_for(300ms);  // the first asks it, and finds it master
    make_way_with_a_lost_handover();
    expect_the_fabric_back();
}

TEST_F(UnseenMaster, TakesTheFabricBackFromARivalThatMadeWayBeforeItCouldBeAsked) {
    put_off_routine_checks();
    start(first);
    cut_off("leaf02");
    start(second);
    hide_the_master();
    lose_requests(*this, "gpu004", AttributeId::port_info);
    reconnect("leaf02");
    loop.run_for(20ms);  // the first has read all but one host, and asks that again in two seconds
    lose_nothing(*this, "gpu004");
    network.set_loss({.traps = 1});
    ASSERT_TRUE(rival_takes_the_fabric());
    make_way_with_a_lost_handover();
    expect_the_fabric_back();
}

// Both halves of a split may have given their master the same LID, so MasterSMLID shows no rival.
TEST_F(UnseenMaster, ReadsASwitchAgainThatWasGivenALidBetweenDiscoveryAndWriting) {
    put_off_routine_checks();
    cut_off("leaf02");
    start(first);
    lose_requests(*this, "gpu003", AttributeId::port_info);
    reconnect("leaf02");
    loop.run_for(500ms);  // the first has read all but one host, and asks that again in two seconds
    lose_nothing(*this, "gpu003");
    ASSERT_EQ(network.lid({"leaf02", 0}), Lid{});

    network.set_lid({"leaf02", 0}, Lid{77}, 0);
    std::vector<wire::Method> pkey_smps;
    network.before_each_smp([&](const sim::Delivery& smp) {
        const sim::Hardware& hardware = network.hardware();
        if (smp.header.attribute == AttributeId::pkey_table &&
            &hardware.node_of(smp.arrival) == &hardware[hardware.node_named("gpu004")])
            pkey_smps.push_back(smp.header.method);
    });
    expect_the_fabric_back();

    ASSERT_THAT(pkey_smps, Contains(wire::Method::set));
    EXPECT_EQ(pkey_smps.front(), wire::Method::get);
}

TEST_F(UnseenMaster, BringsUpAHostWhoseBlankTableARivalOnHoldHasJustRead) {
    start(first);
    create_directories(second.state_folder());
    std::ofstream{second.state_folder() / "policy-on-hold"}.close();
    first.freeze();
    network.reboot("gpu004");
    hide_the_master();
    bool has_read_keys = false;
    network.before_each_smp([&](const sim::Delivery& smp) {
        const sim::Hardware& hardware = network.hardware();
        has_read_keys |= smp.header.attribute == AttributeId::pkey_table &&
                         &hardware.node_of(smp.arrival) == &hardware[hardware.node_named("gpu004")];
    });
    ASSERT_THAT(second.start(), test::Succeeds());
    ASSERT_TRUE(loop.run_until([&] { return has_read_keys; }, 10s));
    network.before_each_smp([](const sim::Delivery& /*smp*/) {});
    loop.run_for(100us);
    second.freeze();
    network.set_loss({"gpu003"}, {.share = 1});
    first.thaw();
    ASSERT_TRUE(
        loop.run_until([&] { return network.port_info({"gpu004"}).state == wire::PortState::active; }, 1min));
    first.crash();
    lose_nothing(*this, "gpu003");
    second.thaw();
    settle();

    EXPECT_TRUE(second.is_on_hold());
    EXPECT_TRUE(holds("gpu004", red) && admits("gpu004", red));
}

TEST(HungMaster, MendsWhatItWritesOnWakingAfterAnotherHasLed) {
    for (Duration hang = 500ms; hang < 10s && !testing::Test::HasFailure(); hang += 250ms) {
        SCOPED_TRACE(testing::Message() << "for " << hang / 1ms << " ms");
        Stage stage;
        for (const Machine* machine : {&stage.first, &stage.second}) machine->write_secret();
        ASSERT_THAT(stage.first.start(), test::Succeeds());
        ASSERT_THAT(stage.second.start(), test::Succeeds());
        ASSERT_TRUE(stage.loop.run_until([&] { return has_key(stage, "gpu002", Stage::red); }, 1min));
        stage.network.silence("gpu001");
        stage.swap_places({"gpu004"}, {"leaf02", 2}, {"gpu005"}, {"leaf03", 1});
        stage.loop.run_for(hang);
        stage.second.crash();
        stage.network.silence("gpu001", false);
        stage.loop.run_for(20s);
        EXPECT_TRUE(stage.holds("gpu004", Stage::red) && stage.admits("gpu004", Stage::red));
        EXPECT_TRUE(stage.holds("gpu005", Stage::blue) && stage.admits("gpu005", Stage::blue));
        EXPECT_FALSE(has_key(stage, "gpu004", Stage::blue));
        EXPECT_FALSE(has_key(stage, "gpu005", Stage::red));
        EXPECT_THAT(nodes_not_led_by(stage, stage.first), IsEmpty());
        EXPECT_THAT(sim::audit(stage.network), IsEmpty());
    }
}

}  // namespace
}  // namespace weft::soak
