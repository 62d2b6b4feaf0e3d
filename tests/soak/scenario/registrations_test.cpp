// Ways in which a host could lose its multicast groups without knowing that it has to join them again.
#include <fstream>

#include "soak/scenario/moves.hpp"
#include "wire/records.hpp"

namespace weft::soak {
namespace {

// A host's side of the broadcast group of red.
class RedBroadcast final : private mad::Receiver {
public:
    RedBroadcast(Stage& stage, std::string host)
        : stage_(stage), host_(std::move(host)), transport_(stage.network.attach(host_)) {
        transport_->deliver_to(this);
    }

    bool join() { return ask(wire::Method::set); }
    bool leave() { return ask(wire::Method::remove); }
    bool reaches(const std::string& host) const {
        return stage_.network.multicast({host_}, mlid_, Stage::red).copies.contains(host);
    }

private:
    bool ask(wire::Method method) {
        const std::vector<PKey>& keys = stage_.network.pkey_table({host_});
        const auto key_index = std::ranges::find(keys, default_partition, &PKey::base) - keys.begin();
        mad::Packet request{mad::Address::general_services(stage_.network.port_info({host_}).sm_lid,
                                                           static_cast<std::uint16_t>(key_index))};
        request.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                                .class_version = 2,
                                .method = method,
                                .transaction = ++transaction_,
                                .attribute = wire::MemberRecord::id});
        request.mad.set_payload(wire::AdministrationHeader{.components = wire::ComponentMask{0x10083}});
        request.mad.set_payload(wire::MemberRecord{
            .mgid = {0xff12'401b'0000'0000 | std::uint64_t{Stage::red.value()} << 16, 0xffff'ffff},
            .port_gid = Gid::of_port(link_local_prefix, stage_.network.guid({host_})),
            .pkey = Stage::red,
            .join_state = wire::JoinState{unsigned{wire::JoinState::full}}});
        is_granted_ = false;
        return transport_->send(request, 2s) && stage_.loop.run_until([this] { return is_granted_; }, 2s);
    }

    void on_packet(const mad::Packet& packet) override {
        const wire::Header header = packet.mad.header();
        if (header.attribute != wire::MemberRecord::id || header.status != wire::Status::ok) return;
        is_granted_ = true;
        mlid_ = packet.mad.payload<wire::MemberRecord>().mlid;
    }
    void on_unanswered(const wire::Header& /*request*/) override {}

    Stage& stage_;
    std::string host_;
    std::unique_ptr<mad::Transport> transport_;
    std::uint32_t transaction_ = 0;
    bool is_granted_ = false;
    Lid mlid_;
};

class Reregistration : public testing::Test, protected Stage {
protected:
    unsigned requests() const { return network.reregistrations({"gpu004"}); }
};

// Only the switch's old branch shows that the host is in a group, and the SM LID never changes.
TEST_F(Reregistration, IsAskedOfAHostThatHungFromTheLossOfTheStateFolderUntilARestart) {
    write_policy("ipoib: true, full: [gpu002, gpu004]");
    first.write_secret();
    start(first);
    RedBroadcast member{*this, "gpu004"};
    ASSERT_TRUE(member.join());
    settle();
    first.crash();
    network.silence("gpu004");
    Machine reinstalled{loop, network, disks, "gpu001"};
    reinstalled.set("counters.enabled=false");
    reinstalled.write_secret();
    reinstalled.write_policy(fmt::format("partitions: [{{name: red, pkey: 0x10, ipoib: true, full: [{}]}}]",
                                         network.guid({"gpu004"})));
    start(reinstalled);
    reinstalled.crash();
    network.silence("gpu004", false);
    const unsigned before = requests();
    start(reinstalled);
    EXPECT_GT(requests(), before);
}

// Its last join may never have reached a switch.
TEST_F(Reregistration, StaysDueOverAnOrderlyRestartAfterTheStateFolderWasLost) {
    first.write_secret();
    start(first);
    first.crash();
    remove_all(first.state_folder());
    network.silence("gpu004");
    start(first);
    first.stop();
    settle();
    network.silence("gpu004", false);
    const unsigned before = requests();
    start(first);
    EXPECT_EQ(requests(), before + 1);

    first.stop();
    settle();
    start(first);
    EXPECT_EQ(requests(), before + 1);
}

TEST_F(Reregistration, IsAskedAfterACrashOfHostsWithoutGroupsButNotAfterAnOrderlyStop) {
    write_policy("ipoib: true, full: [gpu002, gpu004]");
    start(first);
    RedBroadcast member{*this, "gpu002"};
    ASSERT_TRUE(member.join());
    settle();
    const unsigned before = requests();
    const unsigned of_member = network.reregistrations({"gpu002"});
    first.stop();
    settle();
    start(first);
    EXPECT_EQ(requests(), before);
    first.crash();
    start(first);
    EXPECT_EQ(requests(), before + 1);
    EXPECT_EQ(network.reregistrations({"gpu002"}), of_member);
}

TEST_F(Reregistration, IsNotNeededByAMemberWhoseKeysCannotBeReadDuringAHold) {
    write_policy("ipoib: true, full: [gpu002, gpu004]");
    start(first);
    RedBroadcast sender{*this, "gpu002"};
    RedBroadcast member{*this, "gpu004"};
    ASSERT_TRUE(sender.join() && member.join());
    settle();
    first.crash();
    std::ofstream{first.state_folder() / "policy-on-hold"}.close();
    lose_requests(*this, "gpu004", wire::AttributeId::pkey_table);
    start(first);
    ASSERT_TRUE(first.is_on_hold());
    lose_nothing(*this, "gpu004");
    settle();
    EXPECT_TRUE(sender.reaches("gpu004"));
}

// Its table cannot even be read, so no Set is sent that could fail.
TEST_F(Reregistration, IsAskedOfAHostThatWasRemovedAndAddedWhileItsKeysWereOutOfReach) {
    start(first);
    lose_requests(*this, "gpu004", wire::AttributeId::pkey_table);
    std::ignore = finish(first, first.manager().verify());
    std::ignore = remove(first, "red", "gpu004");
    settle();
    const unsigned before = requests();
    std::ignore = change(first, addition_of("gpu004", "red"));
    lose_nothing(*this, "gpu004");
    loop.run_for(1min);
    EXPECT_TRUE(holds("gpu004", red));
    EXPECT_GT(requests(), before);
}

TEST_F(Reregistration, IsStillAskedOfAHostThatWasCutOffBeforeItCouldBeTold) {
    start(first);
    lose_requests(*this, "gpu004", wire::AttributeId::pkey_table);
    std::ignore = remove(first, "red", "gpu004");
    cut_off("leaf02");
    settle();
    ASSERT_THAT(change(first, addition_of("gpu004", "red")), test::Succeeds());
    lose_nothing(*this, "gpu004");
    const unsigned before = requests();
    reconnect("leaf02");
    settle();
    EXPECT_TRUE(holds("gpu004", red));
    EXPECT_GT(requests(), before);
}

TEST_F(Reregistration, IsAskedOfAHostThatMissedATakeoverAndTurnsUpAsTheMastersLinkRestarts) {
    start(first);
    first.crash();
    cut_off("leaf02");
    start(first);
    const unsigned before = requests();
    replug(*this, "gpu001");
    reconnect("leaf02");
    settle();
    EXPECT_GT(requests(), before);
}

TEST_F(Reregistration, IsAskedOfAHostThatHungWhileTheMastersLinkRestarted) {
    start(first);
    network.silence("gpu004");
    replug(*this, "gpu001");
    settle();
    const unsigned before = requests();
    network.silence("gpu004", false);
    loop.run_for(1min);
    EXPECT_GT(requests(), before);
}

// The simulator garbles an answer in one of seven ways. One of them makes it a refusal, hence the rounds.
TEST(MulticastTop, IsRaisedAgainAfterASwitchLoweredItButAnsweredWithARefusal) {
    Stage stage;
    stage.write_policy("ipoib: true, full: [gpu002, gpu004]");
    stage.start(stage.first);
    RedBroadcast sender{stage, "gpu002"};
    RedBroadcast receiver{stage, "gpu004"};
    const auto top = [&] { return stage.network.switch_info("leaf02").multicast_fdb_top; };
    ASSERT_TRUE(sender.join());
    ASSERT_TRUE(receiver.join());
    stage.settle();
    for (unsigned round = 0; round < 40; ++round) {
        const Lid before = top();
        ASSERT_TRUE(receiver.leave());
        ASSERT_TRUE(stage.loop.run_until([&] { return top() < before; }, 1min));
        stage.network.set_mad_faults({.malformed = 1});
        stage.loop.run_for(sim::mad_latency);
        stage.network.set_mad_faults({});
        ASSERT_TRUE(receiver.join());
        stage.loop.run_for(2s);
        ASSERT_TRUE(sender.reaches("gpu004")) << "in round " << round;
    }
}

}  // namespace
}  // namespace weft::soak
