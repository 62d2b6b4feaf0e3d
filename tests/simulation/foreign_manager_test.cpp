// Weft beside a manager that speaks only the standard, and that the test plays.
#include <deque>

#include "simulation/managers.hpp"
#include "wire/between_managers.hpp"
#include "wire/smp.hpp"

namespace weft::test {
namespace {

using wire::SmControl;
using wire::SmState;

// It answers SMInfo and sends controls, and configures nothing.
class PlayedManager final : private mad::Receiver {
public:
    PlayedManager(Rig& rig, const std::string& host, wire::SmInfo shown)
        : info(shown), rig_(rig), transport_(rig.network.attach(host)) {
        info.guid = rig.network.guid({host});
        transport_->deliver_to(this);
        EXPECT_THAT(transport_->claim_subnet_manager(), Succeeds());
    }

    wire::Mad ask(const std::string& host, Method method, unsigned modifier = 0) {
        mad::Packet request{.peer = {.lid = rig_.network.lid({host})}};
        request.mad.set_header({.mad_class = wire::MadClass::subnet,
                                .method = method,
                                .transaction = ++transactions_,
                                .attribute = wire::SmInfo::id,
                                .modifier = modifier});
        request.mad.set_payload(method == Method::set ? info : wire::SmInfo{});
        answer_.reset();
        EXPECT_THAT(transport_->send(request, 1s), Succeeds());
        rig_.loop.run_for(1ms);
        return answer_.value();
    }
    wire::SmInfo info_of(const std::string& host) { return ask(host, Method::get).payload<wire::SmInfo>(); }
    bool is_obeyed(const std::string& host, SmControl control) {
        return ask(host, Method::set, static_cast<unsigned>(control)).header().status == Status::ok;
    }

    wire::SmInfo info;
    bool is_busy = false;
    bool takes_handovers = true;
    std::vector<SmControl> controls;  // that it was sent

private:
    void on_packet(const mad::Packet& packet) override {
        const wire::Header header = packet.mad.header();
        if (header.attribute != wire::SmInfo::id || is_busy) return;
        if (header.method == Method::get_response) {
            answer_ = packet.mad;
            return;
        }
        const bool is_set = header.method == Method::set;
        if (is_set) controls.push_back(static_cast<SmControl>(header.modifier));
        if (is_set && controls.back() == SmControl::handover && takes_handovers) info.state = SmState::master;
        if (is_set && controls.back() == SmControl::disable) info.state = SmState::not_active;
        if (is_set && controls.back() == SmControl::standby) info.state = SmState::standby;
        mad::Packet response{
            packet.peer,
            response_to(packet.mad, is_set && !takes_handovers ? Status::invalid_field : Status::ok)};
        response.mad.set_payload(wire::ExtendedSmInfo{info});
        EXPECT_THAT(transport_->send(response, 0s), Succeeds());
    }
    void on_unanswered(const wire::Header& /*request*/) override {}

    Rig& rig_;
    std::unique_ptr<mad::Transport> transport_;
    std::uint32_t transactions_ = 0;
    std::optional<wire::Mad> answer_;
};

class BesideAnotherMake : public ThreeSites {
protected:
    // Weft brings a fabric with no tenants up, and the other gets it by its higher priority.
    void SetUp() override {
        first.write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
        rig.bring_up();
        other.emplace(rig, "gpu003", wire::SmInfo{.key = 1, .priority = 12, .state = SmState::standby});
    }
    void await_handover() {
        ASSERT_TRUE(first.becomes(Role::standby, 5s));
        rig.settle();
    }

    std::optional<PlayedManager> other;
};

TEST_F(BesideAnotherMake, WeftHandsOverToTheHigherPriorityAndIsUnhealthyUnderAStranger) {
    await_handover();
    EXPECT_THAT(other->controls, ElementsAre(SmControl::handover));
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("stranger_is_master", "gpu003")));
    EXPECT_THAT(ctl(first, {"status"}),
                ::testing::ContainsRegex("master on gpu003 .*, priority 12, not Weft"));
}

TEST_F(BesideAnotherMake, AListedMasterIsNoStranger) {
    await_handover();
    first.files().write(
        "weft.yaml", fmt::format("sm: {{managers: [{}, {}]}}", rig.guid({"gpu001"}), rig.guid({"gpu003"})));
    ASSERT_THAT(first.reload(), Succeeds());
    EXPECT_THAT(first.problems(), IsEmpty());
}

TEST_F(BesideAnotherMake, ItsMasterMayBeBusyForMuchLongerThanAWeft) {
    await_handover();
    other->is_busy = true;
    EXPECT_FALSE(first.becomes(Role::master, 25s));
    other->is_busy = false;
    rig.settle();
    EXPECT_EQ(role_of(first), Role::standby);

    other->is_busy = true;
    EXPECT_TRUE(first.becomes(Role::master, 35s));
}

TEST_F(BesideAnotherMake, ItsDeathIsSeenAtOnceAllTheSame) {
    await_handover();
    other.reset();
    EXPECT_TRUE(first.becomes(Role::master, 1s));
}

TEST_F(BesideAnotherMake, WeftTakesAHandoverAndAcknowledgesIt) {
    await_handover();
    other->info.priority = 0;
    ASSERT_TRUE(other->is_obeyed("gpu001", SmControl::handover));
    other->info.state = SmState::standby;
    EXPECT_TRUE(first.becomes(Role::master, 1s));
    EXPECT_THAT(other->controls, ElementsAre(SmControl::handover, SmControl::acknowledge));
}

TEST_F(BesideAnotherMake, WeftKeepsTheFabricIfTheOtherDoesNotTakeIt) {
    other->takes_handovers = false;
    rig.loop.run_for(45s);
    EXPECT_EQ(role_of(first), Role::master);
    EXPECT_EQ(other->controls.size(), 2);
    EXPECT_THAT(ctl(first, {"events"}), HasSubstr("did not take the fabric"));
}

TEST_F(BesideAnotherMake, ItsMasterCanDisableWeftAndCallItBack) {
    await_handover();
    ASSERT_TRUE(other->is_obeyed("gpu001", SmControl::disable));
    EXPECT_EQ(other->info_of("gpu001").state, SmState::not_active);
    EXPECT_FALSE(other->is_obeyed("gpu001", SmControl::handover));
    ASSERT_TRUE(other->is_obeyed("gpu001", SmControl::standby));
    EXPECT_EQ(other->info_of("gpu001").state, SmState::standby);
}

TEST_F(BesideAnotherMake, ItsMasterCanSendWeftToDiscover) {
    await_handover();
    rig.network.reset_mad_counts();
    ASSERT_TRUE(other->is_obeyed("gpu001", SmControl::discover));
    rig.loop.run_for(100ms);
    EXPECT_GE(rig.sent(Method::get, wire::AttributeId::node_info), 11);
    EXPECT_EQ(other->info_of("gpu001").state, SmState::standby);
}

TEST_F(BesideAnotherMake, ControlsWithAnotherKeyOrInAnotherOnesNameAreRefused) {
    await_handover();
    PlayedManager impostor{rig, "gpu002", {.key = 1}};
    impostor.info = other->info;
    EXPECT_FALSE(impostor.is_obeyed("gpu001", SmControl::handover));
    EXPECT_FALSE(impostor.is_obeyed("gpu001", SmControl::disable));
    EXPECT_EQ(other->ask("gpu001", Method::set, 6).header().status, Status::invalid_field);
    other->info.key = 2;
    EXPECT_FALSE(other->is_obeyed("gpu001", SmControl::handover));
    EXPECT_EQ(role_of(first), Role::standby);
}

TEST_F(BesideAnotherMake, ASecretKeyIsShownOnlyToListedManagers) {
    other->info = {.guid = other->info.guid, .key = 0x5ec2e7, .state = SmState::standby};
    first.write_secrets("sm_key: 0x5ec2e7");
    first.files().write(
        "weft.yaml", fmt::format("sm: {{managers: [{}, {}]}}", rig.guid({"gpu001"}), rig.guid({"gpu003"})));
    ASSERT_THAT(first.reload(), Succeeds());
    rig.settle();
    EXPECT_EQ(other->info_of("gpu001").key, 0x5ec2e7);
    EXPECT_EQ(PlayedManager(rig, "gpu002", {}).info_of("gpu001").key, 0);
}

TEST_F(BesideAnotherMake, AWeftWithNoUsablePolicyDoesNotAskForTheFabric) {
    await_handover();
    Site broken{rig.loop, rig.network, {"gpu006"}};
    broken.set("sm.priority=15");
    broken.write_policy("partitions: [{name: red, pkey: 0x10, fool: [gpu002]}]");
    ASSERT_TRUE(broken.becomes(Role::standby));
    rig.settle();
    ASSERT_EQ(broken.manager().policy(), nullptr);
    EXPECT_EQ(other->info_of("gpu006").state, SmState::not_active);
    EXPECT_FALSE(other->is_obeyed("gpu006", SmControl::handover));
}

using AmongTenants = ThreeSites;

TEST_F(AmongTenants, AStrangerIsMadeNotActiveUntilItIsListedAndThenGetsAFabricWithoutMKeys) {
    rig.bring_up();
    const PlayedManager other{rig, "gpu003", {.key = 1, .priority = 12, .state = SmState::standby}};
    rig.settle();
    EXPECT_THAT(other.controls, ElementsAre(SmControl::disable));
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("unlisted_manager", "gpu003")));
    EXPECT_THAT(ctl(first, {"handover"}), HasSubstr("is not enrolled"));
    ASSERT_NE(rig.network.port_info({"gpu002"}).m_key, 0);

    first.files().write(
        "weft.yaml", fmt::format("sm: {{managers: [{}, {}]}}", rig.guid({"gpu001"}), rig.guid({"gpu003"})));
    ASSERT_THAT(first.reload(), Succeeds());
    EXPECT_TRUE(first.becomes(Role::standby, 5s));
    rig.settle();
    EXPECT_THAT(other.controls, ElementsAre(SmControl::disable, SmControl::standby, SmControl::handover));
    EXPECT_EQ(rig.network.port_info({"gpu002"}).m_key, 0);
}

TEST_F(AmongTenants, AnOrderInAPeersNameCountsOnlyWithItsSeal) {
    share_secret();
    start_two();
    // Another program on the master's own machine.
    const std::unique_ptr<mad::Transport> transport = rig.network.attach("gpu001");
    mad::Packet order{.peer = {.lid = rig.network.lid({"gpu003"})}};
    order.mad.set_header({.mad_class = wire::MadClass::subnet,
                          .method = Method::set,
                          .attribute = wire::SmInfo::id,
                          .modifier = static_cast<unsigned>(SmControl::handover)});
    order.mad.set_payload(
        wire::SmInfo{.guid = rig.network.guid({"gpu001"}), .key = 1, .state = SmState::master});
    ASSERT_THAT(transport->send(order, 1s), Succeeds());
    rig.settle();
    EXPECT_THAT(ctl(second, {"events"}), Not(HasSubstr("hands the fabric over")));
}

TEST(AmongSilentStrangers, AStandbyTakesOverAsQuickly) {
    Rig rig{sim::fat_tree({.leaves = 4, .spines = 2, .hosts_per_leaf = 12})};
    Site standby{rig.loop, rig.network, {"gpu048"}};
    for (Site* site : {&rig.site, &standby})
        site->set(fmt::format("sm.managers=[{}, {}]", rig.guid({"gpu001"}), rig.guid({"gpu048"})));
    rig.bring_up();
    std::deque<PlayedManager> strangers;
    for (unsigned host = 2; host < 48; ++host)
        strangers.emplace_back(rig, fmt::format("gpu{:03}", host), wire::SmInfo{}).is_busy = true;
    ASSERT_TRUE(standby.becomes(sm::Role::standby));
    rig.settle();
    rig.site.crash();
    EXPECT_TRUE(standby.becomes(sm::Role::master, 1s));
}

}  // namespace
}  // namespace weft::test
