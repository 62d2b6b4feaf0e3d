// weftctl probe between two processes of the virtual machine, on its own address.
#include <csignal>

#include <nlohmann/json.hpp>

#include "kernel/guest.hpp"
#include "probe/listener.hpp"
#include "rdma/send_queue.hpp"
#include "support/matchers.hpp"

namespace weft::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string own_host = "192.0.2.1";
const Words small_and_brief{"--size", "4KiB", "--duration", "50ms"};

TimePoint patient_deadline() {
    return probe::time_now() + patience;
}

struct Probe : testing::Test {
    Probe() { require_guest(); }

    void listen(const Words& flags = {}) {
        listener.emplace(in_guest(Words{"weftctl", "--json", "probe", "listen", own_host + ":0"} + flags));
        if (!eventually([&] { return listener->output().ends_with('\n'); }))
            throw std::runtime_error{listener->errors()};
        const json announcement = json::parse(listener->output());
        address = announcement.at("address");
        token = announcement.at("token");
    }

    Command connecting(const Words& flags) const {
        return in_guest(Words{"weftctl", "probe", "connect", address, "--token", token} + flags);
    }

    static json report_in(const Outcome& outcome, int status) {
        EXPECT_THAT(outcome, ExitsWith(status));
        return json::parse(outcome.output);
    }

    json probe(const Words& flags, int status = 0) const {
        return report_in(run(connecting(flags + Words{"--json"})), status);
    }

    probe::Socket call() const {
        return probe::connect_to(probe::parse_tcp_address(address).value(), patient_deadline()).value();
    }

    std::optional<Process> listener;
    std::string address;
    std::string token = "a token for tests";
};

TEST_F(Probe, VerifiesOverSeveralWrapsAndThenMeasures) {
    listen();
    const json report = probe({"--duration", "200ms", "--pkey", "0x7fff", "--service-level", "3"});
    EXPECT_EQ(report.at("passed"), true);
    EXPECT_EQ(report.at("interface"), "extended");
    EXPECT_EQ(report.at("verified_bytes"), 64 << 20);
    EXPECT_EQ(report.at("send_queue_wraps"), 8);
    EXPECT_EQ(report.at("remote").at("gid"), "::ffff:" + own_host);
    for (const char* operation : {"write", "read"}) {
        const json& latency = report.at(operation).at("latency_microseconds");
        EXPECT_GT(report.at(operation).at("bytes_per_second"), 0);
        EXPECT_GT(latency.at("min"), 0);
        EXPECT_LE(latency.at("p50"), latency.at("p99"));
    }
    EXPECT_THAT(listener->wait(), ExitsSaying(0, R"({"passed":true)"));
}

TEST_F(Probe, VerifiesOddShapesThroughEitherInterface) {
    for (const Words& interface : {Words{}, Words{"--post-send"}}) {
        for (const Words& shape :
             {Words{"--size", "5005", "--segments", "7", "--queue-depth", "13", "--batch", "5"},
              Words{"--size", "1", "--queue-depth", "1"}}) {
            listen();
            const json report = probe(interface + shape + Words{"--duration", "50ms"});
            EXPECT_EQ(report.at("interface"), interface.empty() ? "extended" : "post_send");
            EXPECT_EQ(report.at("send_queue_wraps"), 8);
            EXPECT_THAT(listener->wait(), ExitsWith(0));
        }
    }
}

TEST_F(Probe, StaysWithinTheMtuThatItIsGiven) {
    listen();
    EXPECT_THAT(run(connecting(small_and_brief + Words{"--mtu", "256"})), ExitsSaying(0, "MTU 256"));
}

TEST_F(Probe, ExplainsAPeerThatVanishes) {
    listen();
    const auto packets_received = [] {
        return std::stoull(shell_output("cat /sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts"));
    };
    const std::uint64_t before = packets_received();
    Process prober{connecting({"--size", "1KiB", "--queue-depth", "16", "--batch", "4", "--samples", "1",
                               "--duration", "2m", "--json"})};
    // Far more than verification takes, so that the prober is at its bandwidth.
    ASSERT_TRUE(eventually([&] { return packets_received() > before + 2000; }));
    listener->signal(SIGKILL);

    const json report = report_in(prober.wait(), 1);
    ASSERT_EQ(report.at("failures").size(), 1) << report;
    EXPECT_EQ(report["failures"][0].at("operation"), "write");
    EXPECT_THAT(report["failures"][0].at("likely_cause"), HasSubstr("the peer has vanished")) << report;
    EXPECT_GT(report.at("flushed_requests"), 0);
}

TEST_F(Probe, AWrongTokenIsRefusedAndTheRightOneStillServed) {
    listen();
    const std::string right = std::exchange(token, "not the listener's");
    EXPECT_THAT(run(connecting({})), ExitsSaying(1, "refuses the token"));
    token = right;
    EXPECT_THAT(run(connecting(small_and_brief)), ExitsSaying(0, "can talk in partition 0x7fff"));
    EXPECT_THAT(listener->wait(), ExitsSaying(0, R"("callers_turned_away":1)"));
    EXPECT_THAT(run(connecting({})), ExitsSaying(1, "Connection refused"));
}

TEST_F(Probe, SilentAndGarbledCallersDoNotKeepTheProberOut) {
    listen();
    std::vector<probe::Socket> callers;
    while (callers.size() < 2 * probe::most_waiting_callers) callers.push_back(call());
    ASSERT_TRUE(probe::send_all(callers.back(), std::vector<std::uint8_t>(4096, 'x')));
    EXPECT_TRUE(eventually([&] { return has_hung_up(callers.front()) && has_hung_up(callers.back()); }));
    EXPECT_EQ(probe(small_and_brief).at("passed"), true);
}

TEST_F(Probe, TheListenerEndsByItselfIfNobodyComes) {
    listen({"--wait", "100ms"});
    EXPECT_THAT(listener->wait(), ExitsSaying(1, "nobody connected in time"));
}

TEST_F(Probe, ANameThatOnlyThisHostCouldReachIsRefused) {
    shell_output("echo '127.0.1.1 own-name' >> /etc/hosts");
    EXPECT_THAT(run(in_guest({"weftctl", "probe", "listen", "own-name"})),
                ExitsSaying(1, "stands for a loopback address"));
}

TEST_F(Probe, APartitionThatThePortLacksIsAFinding) {
    listen();
    EXPECT_THAT(run(connecting({"--pkey", "0x10"})),
                ExitsSaying(1, "rxe0 port 1 is not a member of partition 0x0010"));
}

TEST_F(Probe, MoreSegmentsThanTheDeviceTakesAreRefused) {
    listen();
    EXPECT_THAT(run(connecting({"--segments", "64"})), ExitsSaying(1, "too many segments: rxe0 takes 32"));
}

TEST_F(Probe, GidsOfDifferentKindsAreRefusedAtBothEnds) {
    listen();
    EXPECT_THAT(run(connecting({"--gid-index", "0"})), ExitsSaying(1, "another kind"));
    EXPECT_THAT(listener->wait(), ExitsSaying(1, "different kinds"));
}

// The real listener, and the test as its prober.
struct ProbeListener : Probe {
    static rdma::Connection open_own_end() {
        const probe::LocalEnd local_end = probe::find_local_end({}).value();
        return rdma::Connection::open(
                   local_end.port,
                   {local_end.gid, local_end.port.pkeys.at(0), {.requests = 4, .buffer_bytes = 64}})
            .value();
    }

    probe::Message request(const rdma::Endpoint& endpoint) {
        listen();
        channel = probe::Channel::greet(call(), SecretKey{token}, patient_deadline()).value();
        EXPECT_THAT(channel->send(probe::Request{endpoint, {}, 64}), Succeeds());
        return channel->receive(patient_deadline()).value();
    }

    rdma::Connection connection = open_own_end();
    std::optional<probe::Channel> channel;
};

TEST_F(ProbeListener, ExposesNothingPastItsBuffer) {
    const auto offer = std::get<probe::Offer>(request(connection.endpoint()));
    ASSERT_THAT(connection.connect(offer.endpoint, {}), Succeeds());
    rdma::SendQueue queue{connection};
    const std::array segments{rdma::Segment{0, 64}};
    const rdma::WorkRequest within{rdma::Operation::read, segments, offer.memory};
    const rdma::WorkRequest beyond{
        rdma::Operation::read, segments, {offer.memory.address + 1, offer.memory.key}};
    EXPECT_THAT(queue.post(std::vector(5, within)),
                FailsWith(ErrorCode::limit_exceeded, "the send queue is full"));
    ASSERT_THAT(queue.post(std::vector(4, within)), Succeeds());
    unsigned completions = 0;
    const auto is_drained = [&] {
        completions += queue.poll().value();
        return queue.credits().outstanding() == 0;
    };
    ASSERT_TRUE(eventually(is_drained));
    EXPECT_EQ(completions, 1) << "only the last of a batch is signalled";

    ASSERT_THAT(queue.post(std::array{beyond}), Succeeds());
    ASSERT_TRUE(eventually(is_drained));
    EXPECT_EQ(queue.credits().succeeded(), 4);
    EXPECT_EQ(queue.credits().failures().at(0).status, rdma::Status::remote_access);
}

TEST_F(ProbeListener, NoticesWritesThatNeverCame) {
    request(connection.endpoint());
    ASSERT_TRUE(channel->send(probe::Written{0}));
    EXPECT_GT(std::get<probe::Damage>(channel->receive(patient_deadline()).value()).wrong_bytes, 0);
    ASSERT_TRUE(channel->send(probe::Farewell{true}));
    EXPECT_THAT(listener->wait(), ExitsSaying(1, R"({"passed":false)"));
}

TEST_F(ProbeListener, RefusesAPartitionThatItsPortLacks) {
    rdma::Endpoint tenant = connection.endpoint();
    tenant.pkey = PKey{0x8010};
    EXPECT_EQ(request(tenant), probe::Message{probe::Refusal{probe::Refusal::Reason::not_a_member}});
    EXPECT_THAT(listener->wait(), ExitsSaying(1, "partition 0x0010, of which rxe0 port 1 is not a member"));
}

TEST_F(ProbeListener, EndsAtAMessageOutOfTurn) {
    request(connection.endpoint());
    ASSERT_TRUE(channel->send(probe::Written{1}));
    EXPECT_THAT(listener->wait(), ExitsSaying(1, "out of turn"));
}

TEST_F(ProbeListener, EndsWhenItsProberHasGone) {
    request(connection.endpoint());
    channel.reset();
    EXPECT_THAT(listener->wait(), ExitsSaying(1, "has gone"));
}

// The real prober, and the test as a listener that gets something wrong. It never fills its buffer.
struct Prober : Probe {
    json report_after(const std::function<void(probe::Offer&)>& spoil, const Words& flags = {}) {
        probe::Socket socket = probe::listen_at({own_host, 0}).value();
        address = to_string(socket.address);
        Process prober{connecting(small_and_brief + flags + Words{"--queue-depth", "16", "--json"})};
        probe::Admission admitted =
            probe::admit_one(std::move(socket), SecretKey{token}, patient_deadline()).value();
        const rdma::Connection connection =
            answer_with_connection(probe::find_local_end({}).value(), admitted.request).value();
        probe::Offer offer{connection.endpoint(), connection.exposed()};
        spoil(offer);
        EXPECT_THAT(admitted.channel.send(offer), Succeeds());
        while (std::holds_alternative<probe::Written>(admitted.channel.receive(patient_deadline()).value()))
            EXPECT_THAT(admitted.channel.send(probe::Damage{}), Succeeds());

        const json report = report_in(prober.wait(), 1);
        EXPECT_EQ(report.at("failures").size(), 1) << report;
        EXPECT_EQ(report.at("verified_requests"), 0);
        return report;
    }
};

TEST_F(Prober, ExplainsAWrongRemoteKeyAndCountsTheFlushes) {
    for (const Words& interface : {Words{}, Words{"--post-send"}}) {
        const json report = report_after(
            [](probe::Offer& offer) { offer.memory.key = rdma::RemoteKey{offer.memory.key.value() ^ 1}; },
            interface);
        const json& failure = report.at("failures").at(0);
        EXPECT_THAT(failure.at("message"),
                    HasSubstr("an RDMA write failed: remote access error (status 10, vendor syndrome"));
        EXPECT_THAT(failure.at("likely_cause"), HasSubstr("the remote key is wrong"));
        EXPECT_EQ(report.at("flushed_requests"), 15);
    }
}

TEST_F(Prober, ExplainsPacketsThatAreNeverAnswered) {
    const json report =
        report_after([](probe::Offer& offer) { offer.endpoint.queue_pair = rdma::QueuePairNumber{0xfffff}; });
    EXPECT_EQ(report.at("failures").at(0).at("code"), "retry_exceeded");
    EXPECT_THAT(report.at("failures").at(0).at("likely_cause"),
                HasSubstr("no shared partition, or no route"));
}

TEST_F(Prober, NoticesWrongData) {
    const json report = report_after([](probe::Offer& /*offer*/) {});
    EXPECT_EQ(report.at("failures").at(0).at("code"), "wrong_data");
    EXPECT_THAT(report.at("failures").at(0).at("message"), HasSubstr("reads of round 1"));
}

}  // namespace
}  // namespace weft::test
