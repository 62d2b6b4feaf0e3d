// What the two ends say over TCP.
#include "probe/channel.hpp"
#include "probe/workload.hpp"
#include "support/matchers.hpp"

namespace weft::probe {
namespace {

const rdma::Endpoint some_endpoint{.lid = Lid{7},
                                   .gid = {link_local_prefix, 0x21},
                                   .gid_type = local::GidType::infiniband,
                                   .mtu = wire::Mtu::bytes_4096,
                                   .pkey = PKey{0x8010},
                                   .queue_pair = rdma::QueuePairNumber{0xabcdef},
                                   .first_packet = rdma::PacketNumber{0x123456},
                                   .reads_served = 16};
const Request some_request{some_endpoint, rdma::ServiceLevel{3}, 4096};

TEST(Messages, ComeBackAsTheyWent) {
    for (const Message& message : std::vector<Message>{
             some_request, Offer{some_endpoint, {0x7f00'1234'5000, rdma::RemoteKey{0xfedc'ba98}}},
             Refusal{Refusal::Reason::not_a_member}, Written{9}, Damage{3, 4}, Farewell{true}}) {
        EXPECT_EQ(decode(encode(message)), message) << message.index();
    }
}

TEST(Messages, ValuesOutOfRangeAreRefused) {
    std::vector<Request> requests(6, some_request);
    requests[0].buffer_bytes = most_message_bytes + 1;
    requests[1].buffer_bytes = 0;
    requests[2].service_level = rdma::ServiceLevel{16};
    requests[3].endpoint.mtu = wire::Mtu{6};
    requests[4].endpoint.lid = first_multicast_lid;
    requests[5].endpoint.queue_pair = rdma::QueuePairNumber{1};
    for (const Request& request : requests)
        EXPECT_THAT(decode(encode(request)), test::FailsWith(ErrorCode::invalid_argument, "out of range"));
    EXPECT_FALSE(decode(encode(Written{most_rounds})));

    Frame frame{};
    frame[7] = std::variant_size_v<Message>;
    EXPECT_THAT(decode(frame), test::FailsWith(ErrorCode::invalid_argument, "unknown kind"));
}

struct Sealing : testing::Test {
    SecretKey token{"the right token"};
    Greeting first = Greeting::make();
    Greeting second = Greeting::make();
    Seals prober{token, Seals::Side::prober, first, second};
    Seals listener{token, Seals::Side::listener, first, second};
};

TEST_F(Sealing, WorksBothWays) {
    EXPECT_EQ(listener.open(prober.seal(some_request)), Message{some_request});
    EXPECT_EQ(prober.open(listener.seal(Damage{1, 2})), (Message{Damage{1, 2}}));
}

TEST_F(Sealing, AFrameOpensOnlyOnceAndOnlyForItsOwnTokenSessionAndSide) {
    const SealedFrame sealed = prober.seal(some_request);
    EXPECT_FALSE(Seals(SecretKey{"another token"}, Seals::Side::listener, first, second).open(sealed));
    EXPECT_FALSE(Seals(token, Seals::Side::listener, Greeting::make(), second).open(sealed));
    EXPECT_FALSE(prober.open(sealed));
    EXPECT_TRUE(listener.open(sealed));
    EXPECT_FALSE(listener.open(sealed));
}

TEST(Token, IsNewEachTimeAndNeverShort) {
    EXPECT_NE(make_token(), make_token());
    EXPECT_TRUE(parse_token(make_token()));
    EXPECT_THAT(parse_token("1234567"), test::FailsWith(ErrorCode::invalid_argument, "at least 8"));
}

TEST(TcpAddress, HasAHostAndPerhapsAPort) {
    const auto respelt = [](const char* text) { return to_string(parse_tcp_address(text).value()); };
    EXPECT_EQ(respelt("gpu001"), "gpu001:18600");
    EXPECT_EQ(respelt("192.0.2.1:0"), "192.0.2.1:0");
    EXPECT_EQ(respelt("2001:db8::1"), "[2001:db8::1]:18600");
    EXPECT_EQ(respelt("[::]"), "[::]:18600");
    EXPECT_EQ(respelt("[::1]:7000"), "[::1]:7000");
    for (const char* text :
         {"", ":7000", "gpu001:", "gpu001:65536", "gpu001:http", "[::1", "[]", "a b", "a\n"})
        EXPECT_THAT(parse_tcp_address(text),
                    test::FailsWith(ErrorCode::invalid_argument, "is not an address"))
            << text;
}

}  // namespace
}  // namespace weft::probe
