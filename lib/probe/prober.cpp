#include "probe/prober.hpp"

#include "probe/channel.hpp"
#include "probe/traffic.hpp"

namespace weft::probe {
namespace {

constexpr Duration time_to_connect = 10s;
constexpr Duration time_to_answer = 60s;

// All that follows the listener's offer.
class Trial {
public:
    Trial(Channel& channel, rdma::Connection& connection, const Workload& workload, const Offer& offer,
          Report& report)
        : channel_(channel),
          buffer_(connection.buffer()),
          workload_(workload),
          report_(report),
          traffic_(connection, workload, offer.memory),
          in_order_(buffer_.size()) {}

    void run() {
        if (const Result<> ran = verify_and_measure(); !ran) record(ran.error());
    }

private:
    Result<> verify_and_measure() {
        WEFT_TRY(traffic_.write_small_packets());
        for (std::uint64_t round = 0; round < workload_.rounds(); ++round) {
            if (!WEFT_TRY(verify_writes(round)) || !WEFT_TRY(verify_reads(round))) return {};
            report_.verified_requests += 2 * workload_.slots();
        }
        report_.write = WEFT_TRY(measure(rdma::Operation::write));
        report_.read = WEFT_TRY(measure(rdma::Operation::read));
        return {};
    }

    Result<bool> verify_writes(std::uint64_t round) {
        const Pattern pattern{round, rdma::Operation::write};
        fill(in_order_, pattern);
        workload_.scatter(in_order_, buffer_);
        WEFT_TRY(traffic_.transfer_every_slot(pattern.operation));
        WEFT_TRY(channel_.send(Written{round}));
        const Message answer = WEFT_TRY(channel_.receive(time_now() + time_to_answer));
        if (!std::holds_alternative<Damage>(answer)) return channel_.out_of_turn();
        return judge(std::get<Damage>(answer), pattern);
    }

    Result<bool> verify_reads(std::uint64_t round) {
        const Pattern pattern{round, rdma::Operation::read};
        WEFT_TRY(traffic_.transfer_every_slot(pattern.operation));
        workload_.gather(buffer_, in_order_);
        return judge(compare(in_order_, pattern), pattern);
    }

    bool judge(const Damage& damage, Pattern pattern) {
        if (damage.wrong_bytes > 0) report_.findings.push_back(explain(damage, pattern));
        return damage.wrong_bytes == 0;
    }

    Result<Performance> measure(rdma::Operation operation) {
        const Latency latency = WEFT_TRY(traffic_.measure_latency(operation));
        const auto bandwidth = WEFT_TRY(traffic_.measure_bandwidth(operation));
        return Performance{latency, bandwidth};
    }

    void record(const Error& error) {
        const rdma::SendCredits& credits = traffic_.credits();
        if (credits.failures().empty())
            report_.findings.push_back(
                {.code = std::string{to_string(error.code)}, .message = error.message});
        const bool only_small_packets_passed = credits.succeeded() == workload_.batch &&
                                               workload_.message_bytes > byte_count(wire::Mtu::bytes_256);
        const FailureContext known{*report_.own_key, report_.peer->pkey, credits.succeeded(),
                                   has_hung_up(channel_.socket()), only_small_packets_passed};
        for (const rdma::Completion& failed : credits.failures())
            report_.findings.push_back(explain(failed, known));
        report_.flushed_requests = credits.flushed();
    }

    Channel& channel_;
    std::span<std::uint8_t> buffer_;
    const Workload& workload_;
    Report& report_;
    Traffic traffic_;
    std::vector<std::uint8_t> in_order_;  // as in the listener's buffer
};

Result<Report> take_refusal(Refusal refusal, Report report) {
    switch (refusal.reason) {
        case Refusal::Reason::not_a_member:
            report.findings.push_back(not_a_member("the listener's port", report.partition));
            return report;
        case Refusal::Reason::other_kind_of_gid:
            return fail(ErrorCode::refused,
                        "the listener's GID is of another kind than {} ({}); choose alike with --device and "
                        "--gid-index",
                        report.local_end.gid.gid, to_string(report.local_end.gid.type));
        default: return fail(ErrorCode::refused, "the listener cannot set up its end; it has printed why");
    }
}

Result<Report> probe_over(rdma::Connection& connection, const ProbeSettings& settings, const SecretKey& token,
                          Report report) {
    Socket socket = WEFT_TRY(connect_to(settings.listener, time_now() + time_to_connect));
    Channel channel = WEFT_TRY(Channel::greet(std::move(socket), token, time_now() + time_to_connect));
    WEFT_TRY(
        channel.send(Request{connection.endpoint(), settings.service_level, connection.buffer().size()}));
    const Message answer = WEFT_TRY(channel.receive(time_now() + time_to_answer));
    if (const auto* refusal = std::get_if<Refusal>(&answer)) return take_refusal(*refusal, std::move(report));
    const auto* offer = std::get_if<Offer>(&answer);
    if (offer == nullptr) return channel.out_of_turn();

    report.peer = offer->endpoint;
    WEFT_TRY(connection.connect(offer->endpoint, settings.service_level));
    Trial{channel, connection, settings.workload, *offer, report}.run();
    // The report stands whether or not the listener is still there to hear of it.
    std::ignore = channel.send(Farewell{report.passed()});
    return report;
}

}  // namespace

Result<Report> run_probe(const ProbeSettings& settings, const SecretKey& token) {
    const Workload& workload = settings.workload;
    WEFT_TRY(workload.check());
    Report report{.local_end = WEFT_TRY(find_local_end(settings.local_end))};
    const local::Port& port = report.local_end.port;
    report.partition =
        settings.partition.value_or(port.pkeys.empty() ? default_partition : port.pkeys.front().key).base();
    const std::optional<local::PKeyEntry> key = local::key_of_partition(port, report.partition);
    if (!key) {
        report.findings.push_back(not_a_member(port.name(), report.partition));
        return report;
    }
    const rdma::Capacity capacity{static_cast<unsigned>(workload.queue_depth),
                                  static_cast<unsigned>(workload.segments), workload.buffer_bytes()};
    rdma::Connection connection = WEFT_TRY(rdma::Connection::open(
        port,
        {.gid = report.local_end.gid, .pkey = *key, .capacity = capacity, .interface = settings.interface}));
    report.own_key = key->key;
    report.interface = connection.interface();
    return probe_over(connection, settings, token, std::move(report));
}

}  // namespace weft::probe
