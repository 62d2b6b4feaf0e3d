#include "bench.hpp"

namespace weft::sim {
namespace {

using testing::IsEmpty;
using testing::SizeIs;
using wire::MadClass;
using wire::Method;

mad::Packet node_info_at(const Exits& exits, std::uint64_t transaction = 0) {
    mad::Packet packet = directed(exits, Method::get, wire::NodeInfo::id);
    wire::Header header = packet.mad.header();
    header.transaction = transaction;
    packet.mad.set_header(header);
    return packet;
}

struct Wires : testing::Test, Bench {
    Wires() : Bench(two_hosts()) { bring_up(); }

    void respond(Program& server) {
        const mad::Packet& request = server.received.back();
        EXPECT_THAT(server.transport->send({request.peer, wire::response_to(request.mad)}, 0s),
                    test::Succeeds());
        loop.run_for(1ms);
    }

    void send(const mad::Packet& request, Duration answer_within = 1s) {
        EXPECT_THAT(program.transport->send(request, answer_within), test::Succeeds());
        loop.run_for(1ms);
    }
};

TEST_F(Wires, ReplaceTheTopHalfOfATransactionId) {
    const std::uint64_t answered = ask(node_info_at({1}, 0xaaaa'aaaa'0000'0007)).value().header().transaction;
    EXPECT_EQ(answered & 0xffff'ffff, 7);
    EXPECT_NE(answered >> 32, 0xaaaa'aaaa);
}

TEST_F(Wires, DropAResponseThatNobodyWaitsFor) {
    send(node_info_at({1}), 0s);
    send(node_info_at({1}), mad_latency);
    EXPECT_THAT(program.received, IsEmpty());
    EXPECT_EQ(program.unanswered, 1);
}

TEST_F(Wires, RefuseAForeignFirstHopAndATransactionInFlight) {
    EXPECT_THAT(program.transport->send(node_info_at({2}), 1s),
                test::FailsWith(ErrorCode::invalid_argument, "local port"));
    send(node_info_at({1, 3}));
    EXPECT_THAT(program.transport->send(node_info_at({1}), 1s),
                test::FailsWith(ErrorCode::invalid_argument, "in flight"));
}

TEST_F(Wires, ForwardOnlyThroughSwitchesThatSpeak) {
    EXPECT_FALSE(ask(node_info_at({1, 2, 1})));
    network.silence("s");
    EXPECT_FALSE(ask(node_info_at({1})));
    EXPECT_FALSE(ask(node_info_at({1, 2})));
}

TEST_F(Wires, LetAProgramOnASwitchLeaveByAnyPort) {
    Program on_switch{network.attach("s")};
    ASSERT_THAT(on_switch.transport->send(node_info_at({2}), 1s), test::Succeeds());
    loop.run_for(1ms);
    ASSERT_THAT(on_switch.received, SizeIs(1));
    EXPECT_EQ(on_switch.received[0].mad.payload<wire::NodeInfo>().port_guid, network.guid({"b"}));
}

TEST_F(Wires, FollowAMovedCable) {
    network.move_cable({"s", 2}, {"s", 4});
    EXPECT_FALSE(ask(node_info_at({1, 2})));
    EXPECT_EQ(get<wire::NodeInfo>({1, 4}).port_guid, network.guid({"b"}));
}

TEST_F(Wires, RouteByLidOnlyAlongWrittenTablesAndActiveLinks) {
    const mad::Packet request = by_lid(Lid{2}, MadClass::subnet, Method::get, wire::NodeInfo::id);
    EXPECT_TRUE(ask(request));
    set_route({1}, Lid{1}, 255);
    EXPECT_FALSE(ask(request)) << "there is no way back";
    set_route({1}, Lid{1}, 1);
    set_state({1}, 2, wire::PortState::down);
    EXPECT_FALSE(ask(request));
}

TEST_F(Wires, CarrySmInfoToTheOneManagerOfAPortUntilItCrashes) {
    std::optional<Program> manager{network.attach("b")};
    EXPECT_EQ(status_of_get({1, 2}, wire::SmInfo::id), wire::Status::unsupported_attribute);
    ASSERT_THAT(manager->transport->claim_subnet_manager(), test::Succeeds());
    EXPECT_THAT(network.attach("b")->claim_subnet_manager(), test::FailsWith(ErrorCode::conflict, "b:1"));

    send(directed({1, 2}, Method::get, wire::SmInfo::id));
    ASSERT_THAT(manager->received, SizeIs(1));
    EXPECT_EQ(manager->received[0].mad.header().hop_pointer, 3);
    respond(*manager);
    EXPECT_THAT(program.received, SizeIs(1));

    manager.reset();
    EXPECT_FALSE(network.port_info({"b"}).capabilities.has(wire::Capability::is_sm));
}

TEST_F(Wires, CarryGeneralServicesWithinAPartition) {
    Program server{network.attach("b")};
    const mad::Packet query =
        by_lid(Lid{2}, MadClass::subnet_administration, Method::get, wire::ClassPortInfo::id);
    set_keys({}, 0, {0x7fff});
    set_keys({1, 2}, 0, {0x8010, 0xffff});
    send(query);
    ASSERT_THAT(server.received, SizeIs(1));
    EXPECT_EQ(server.received[0].peer.lid, Lid{1});
    EXPECT_EQ(server.received[0].peer.pkey_index, 1);
    respond(server);
    EXPECT_THAT(std::exchange(program.received, {}), SizeIs(1));

    set_keys({1, 2}, 0, {0x7fff});
    send(query);
    EXPECT_THAT(server.received, SizeIs(1));
}

TEST_F(Wires, ApplyASetWhoseAnswerIsLost) {
    unsigned applied = 0;
    network.after_each_set([&](const AppliedSet& /*set*/) { ++applied; });
    network.reset_mad_counts();
    const mad::Packet write = directed({1}, Method::set, wire::SwitchInfo::id);
    network.set_loss({.requests = 1});
    EXPECT_FALSE(ask(write));
    EXPECT_EQ(applied, 0);
    network.set_loss({.responses = 1});
    EXPECT_FALSE(ask(write));
    EXPECT_EQ(applied, 1);
    EXPECT_EQ(network.sets_sent(), 2);
    EXPECT_EQ(network.mads_sent({.attribute = wire::PortInfo::id}), 0);
}

TEST_F(Wires, SurviveRandomMads) {
    constexpr std::uint64_t seed = 1;
    Random random{seed};
    for (int count = 0; count < 5000; ++count) {
        const auto attribute = wire::AttributeId{static_cast<std::uint16_t>(0x10 + random.below(0x10))};
        const Method method = random.happens(0.5) ? Method::set : Method::get;
        const auto modifier = static_cast<std::uint32_t>(random.below(6) << 16 * random.below(2));
        mad::Packet packet = random.happens(0.8) ? directed({1}, method, attribute, modifier)
                                                 : by_lid(Lid{3}, MadClass::performance, method, attribute);
        for (int edit = 0; edit < 30; ++edit) {
            packet.mad.bytes[random.below(wire::mad_size)] = static_cast<std::uint8_t>(random.below(256));
        }
        std::ignore = program.transport->send(packet, 0s);
        loop.run_for(1ms);
    }
    network.reboot("a");
    network.reboot("s");
    EXPECT_TRUE(ask(node_info_at({1}))) << "seed " << seed;
}

TEST(Vl15, DropsWhatASwitchCannotBuffer) {
    Bench bench{two_hosts({.vl15_buffers = 2})};
    for (std::uint64_t transaction = 1; transaction <= 5; ++transaction) {
        ASSERT_THAT(bench.program.transport->send(node_info_at({1}, transaction), 1ms), test::Succeeds());
    }
    bench.loop.run_for(1s);
    EXPECT_THAT(bench.program.received, SizeIs(2));
    EXPECT_EQ(bench.network.counter({"s", 1}, wire::PortCounter::vl15_dropped), 3);
}

struct TrapsToManager : Wires {
    TrapsToManager() {
        EXPECT_THAT(program.transport->claim_subnet_manager(), test::Succeeds());
        loop.run_for(1ms);
        respond(program);  // to trap 144, for the claim itself
        program.received.clear();
    }

    wire::Notice last_notice() const { return program.received.back().mad.payload<wire::Notice>(); }
};

TEST_F(TrapsToManager, RepeatUntilRepressed) {
    network.unplug({"b"});
    loop.run_for(2500ms);
    ASSERT_THAT(program.received, SizeIs(3));
    EXPECT_EQ(last_notice().number, wire::TrapNumber::link_state_changed);
    EXPECT_EQ(last_notice().lid, network.lid({"s"}));
    respond(program);
    loop.run_for(10s);
    EXPECT_THAT(program.received, SizeIs(3));
    EXPECT_EQ(network.unrepressed_traps(), 0);
}

TEST_F(TrapsToManager, AreNotRepressedByTheAnswerToAnEarlierEvent) {
    network.unplug({"b"});
    loop.run_for(1ms);
    network.set_loss({.traps = 1});
    network.plug({"b"});
    respond(program);
    EXPECT_THAT(program.received, SizeIs(1));
    EXPECT_EQ(network.unrepressed_traps(), 1);
}

TEST_F(TrapsToManager, TellOfANewDescription) {
    network.rename("b", "tenant's box");
    loop.run_for(1ms);
    ASSERT_THAT(program.received, SizeIs(1));
    EXPECT_EQ(last_notice().number, wire::TrapNumber::local_change);
    EXPECT_EQ(get<wire::NodeDescription>({1, 2}).text(), "tenant's box");
}

}  // namespace
}  // namespace weft::sim
