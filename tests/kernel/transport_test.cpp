#include <deque>
#include <numeric>

#include <infiniband/umad_sa.h>
#include <infiniband/umad_types.h>

#include "kernel/guest.hpp"
#include "kernel/soft_port.hpp"
#include "wire/between_managers.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAreArray;
using testing::IsEmpty;

RawBytes counting_bytes(std::size_t size) {
    RawBytes bytes(size);
    std::iota(bytes.begin(), bytes.end(), std::uint8_t{1});
    return bytes;
}

struct KernelTransport : SoftPort, mad::Receiver {
    KernelTransport() { transport.deliver_to(this); }

    void on_packet(const mad::Packet& packet) override { received.push_back(packet); }
    void on_unanswered(const wire::Header& request) override { unanswered.push_back(request); }

    mad::Packet next_packet() {
        await([&] { return !received.empty(); });
        const mad::Packet first = received.front();
        received.pop_front();
        return first;
    }

    mad::Packet report(std::uint32_t transaction) const {
        mad::Packet packet{.peer = mad::Address::general_services(Lid{}, 0)};
        packet.peer.global = {.peer = own_gid(), .hop_limit = 64};
        packet.mad.bytes.back() = 0x5a;
        packet.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                               .class_version = 2,
                               .method = wire::Method::report,
                               .transaction = transaction,
                               .attribute = wire::AttributeId::notice});
        return packet;
    }

    std::deque<mad::Packet> received;
    std::vector<wire::Header> unanswered;
};

TEST_F(KernelTransport, AnswersARequestAlongItsGlobalRoute) {
    client.send({.method = UMAD_METHOD_GET, .traffic_class = 0x28});
    const mad::Packet request = next_packet();
    EXPECT_EQ(request.peer.global.value().peer, own_gid());
    EXPECT_EQ(request.peer.global.value().traffic_class, 0x28);

    const wire::Mad response = wire::response_to(request.mad);
    ASSERT_THAT(transport.send({request.peer, response}, 0s), Succeeds());
    const RawMessage answer = next_message(client);
    EXPECT_THAT(answer.bytes, ElementsAreArray(response.bytes));
    EXPECT_EQ(answer.from.traffic_class, 0x28);
}

TEST_F(KernelTransport, ForgetsTheGlobalRouteOfThePacketBefore) {
    mad::Packet packet = report(1);
    ASSERT_THAT(transport.send(packet, 0s), Succeeds());
    packet = report(2);
    packet.peer.global.reset();
    // RoCE cannot send without one.
    EXPECT_THAT(transport.send(packet, 0s), testing::Not(Succeeds()));
}

TEST_F(KernelTransport, TakesKnownAndUnknownMethods) {
    for (const std::uint8_t method : RawBytes{0x01, 0x02, 0x12, 0x13, 0x14, 0x15, 0x3f, 0x40, 0x7f}) {
        client.send({.method = method});
        EXPECT_EQ(next_packet().mad.header().method, wire::Method{method});
    }
}

TEST_F(KernelTransport, SendsTablesOfAnyLength) {
    for (const std::size_t size : {56, 64, 256, 264, 456, 400'000, 64}) {
        client.send({.method = UMAD_SA_METHOD_GET_TABLE});
        const mad::Packet request = next_packet();
        RawBytes table = counting_bytes(size);
        std::copy_n(wire::response_to(request.mad).bytes.begin(), sa_header_size, table.begin());
        put_number(table, wire::mad_header_size, 3, 0x01'01'01);  // RMPP: version 1, data, active
        ASSERT_THAT(transport.send_rmpp(request.peer, table), Succeeds());

        const RawBytes answer = next_message(client).bytes;
        ASSERT_EQ(answer.size(), size);
        EXPECT_TRUE(std::equal(table.begin() + sa_header_size, table.end(), answer.begin() + sa_header_size))
            << size;
    }
}

// The kernel refuses the first read of each with ENOSPC, and keeps the message at the head of its queue.
TEST_F(KernelTransport, CutsARequestThatIsTooLongForItsBufferAndGoesOn) {
    for (const std::size_t size : {5000, 201}) {
        const RawBytes record = counting_bytes(size);
        client.send({.method = UMAD_SA_METHOD_GET_MULTI, .record = record});
        const mad::Packet request = next_packet();
        EXPECT_EQ(request.mad.header().method, wire::Method::get_multi);
        EXPECT_THAT(std::span{request.mad.bytes}.subspan(sa_header_size),
                    ElementsAreArray(record.data(), 200));

        client.send({.method = UMAD_METHOD_GET});
        EXPECT_EQ(next_packet().mad.header().method, wire::Method::get);
    }
}

TEST_F(KernelTransport, ReachesASubscriberOnItsOwnPort) {
    PlainClient subscriber{UMAD_METHOD_REPORT};
    ASSERT_THAT(transport.send(report(7), 50s), Succeeds());
    subscriber.acknowledge(next_message(subscriber));

    const wire::Header answer = next_packet().mad.header();
    EXPECT_EQ(answer.method, wire::Method::report_response);
    EXPECT_EQ(static_cast<std::uint32_t>(answer.transaction), 7);
}

// The kernel hands a request of a vendor's class only to an agent with the OUI that it carries.
TEST_F(KernelTransport, CarriesReplicationBothWays) {
    mad::Packet part = report(9);
    part.mad.set_header({.mad_class = wire::MadClass::replication,
                         .method = wire::Method::set,
                         .transaction = 9,
                         .attribute = wire::AttributeId::replica_part});
    part.mad.set_payload(wire::ReplicaFrame{.session = 77});
    ASSERT_THAT(transport.send(part, 50s), Succeeds());
    const mad::Packet request = next_packet();
    EXPECT_EQ(request.mad.payload<wire::ReplicaFrame>().session, 77);

    mad::Packet response{request.peer, wire::response_to(request.mad)};
    response.mad.set_payload(wire::ReplicaFrame{.session = 78});
    ASSERT_THAT(transport.send(response, 0s), Succeeds());
    EXPECT_EQ(next_packet().mad.payload<wire::ReplicaFrame>().session, 78);
}

TEST_F(KernelTransport, HearsOfARequestThatTimedOut) {
    ASSERT_THAT(transport.send(report(8), 20ms), Succeeds());
    await([&] { return !unanswered.empty(); });
    EXPECT_EQ(unanswered.front().attribute, wire::AttributeId::notice);
    EXPECT_EQ(static_cast<std::uint32_t>(unanswered.front().transaction), 8);
    EXPECT_THAT(received, IsEmpty());
}

TEST_F(KernelTransport, PadsTheBareHeaderOfATimeOutWithZeros) {
    const auto port = open_soft_port().value();
    // A whole MAD first, to leave something in the port's buffer.
    PlainClient subscriber{UMAD_METHOD_REPORT};
    ASSERT_THAT(port->send(report(1), 50s), Succeeds());
    subscriber.acknowledge(next_message(subscriber));
    ASSERT_EQ(port->receive(50s).value().value().packet.mad.bytes.back(), 0x5a);

    ASSERT_THAT(port->send(report(2), 20ms), Succeeds());
    const daemon::Arrival returned = port->receive(50s).value().value();
    EXPECT_TRUE(returned.is_returned);
    EXPECT_THAT(std::span{returned.packet.mad.bytes}.subspan(wire::mad_header_size), Each(0));
}

TEST_F(KernelTransport, DeliversABacklogOfSeveralBatchesInOrder) {
    constexpr unsigned requests = 400;
    for (unsigned count = 0; count < requests; ++count) client.send({.method = UMAD_METHOD_GET});
    await([&] { return received.size() == requests; });
    EXPECT_TRUE(std::ranges::is_sorted(
        received, {}, [](const mad::Packet& each) { return each.mad.header().transaction; }));
}

TEST_F(KernelTransport, HoldsThePortAgainstASecondManager) {
    EXPECT_THAT(transport.claim_subnet_manager(), Succeeds());
    EXPECT_THAT(open_soft_port().value()->claim(), FailsWith(ErrorCode::conflict, "another subnet manager"));
}

TEST_F(KernelTransport, OpensAndClaimsADeviceAgainThatWasRemoved) {
    require_guest();
    for (int removal = 0; removal < 2; ++removal) {
        shell_output("rdma link delete rxe0");
        await([&] { return !transport.is_open(); });
        EXPECT_THAT(transport.send(report(1), 0s), FailsWith(ErrorCode::unavailable, "away"));

        shell_output("rdma link add rxe0 type rxe netdev wire0; udevadm settle");
        await([&] { return transport.is_open(); });
        PlainClient newcomer;
        newcomer.send({.method = UMAD_METHOD_GET});
        const mad::Packet request = next_packet();
        ASSERT_THAT(transport.send({request.peer, wire::response_to(request.mad)}, 0s), Succeeds());
        EXPECT_EQ(next_message(newcomer).status(), 0);
    }
}

TEST(KernelPort, SaysThatItHasNoSubnetManagement) {
    EXPECT_THAT(open_soft_port(daemon::Interfaces::both),
                FailsWith(ErrorCode::unavailable, "rxe0 port 1 refuses management class 0x01"));
}

}  // namespace
}  // namespace weft::test
