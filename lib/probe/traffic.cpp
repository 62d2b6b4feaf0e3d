#include "probe/traffic.hpp"

#include <algorithm>
#include <optional>

#include "probe/tcp.hpp"

namespace weft::probe {
namespace {

constexpr std::uint64_t small_message_bytes = 8;
// The adapter gives a request up much sooner. This is for an adapter that has itself stopped.
constexpr Duration longest_stall = 60s;
constexpr Duration time_for_flushes = 2s;
// The clock is slow beside a poll, and would show in the latency.
constexpr unsigned polls_between_looks_at_clock = 4096;

}  // namespace

Traffic::Traffic(rdma::Connection& connection, const Workload& workload, rdma::RemoteMemory remote)
    : workload_(workload), remote_(remote), queue_(connection) {
    for (std::size_t slot = 0; slot < workload.slots(); ++slot)
        segments_.push_back(workload.segments_of(slot));
}

rdma::WorkRequest Traffic::request_for(rdma::Operation operation, std::size_t slot) const {
    return {operation, segments_[slot], {remote_.address + slot * workload_.message_bytes, remote_.key}};
}

rdma::Segment Traffic::small_segment() const {
    return {0, static_cast<std::uint32_t>(std::min(small_message_bytes, workload_.message_bytes))};
}

// After a failure it waits for the flushes instead, so that they can be counted.
Result<> Traffic::await_credit(std::size_t credit) {
    const auto has_failed = [this] { return !credits().failures().empty(); };
    std::optional<TimePoint> waiting_since;
    for (unsigned polls = 1; has_failed() ? credits().outstanding() > 0 : credits().credit() < credit;
         ++polls) {
        if (WEFT_TRY(queue_.poll()) > 0) waiting_since.reset();
        if (polls % polls_between_looks_at_clock != 0) continue;
        if (!waiting_since) waiting_since = time_now();
        if (time_now() - *waiting_since > (has_failed() ? time_for_flushes : longest_stall)) break;
    }
    if (has_failed()) return fail(ErrorCode::io_error, "a request failed");
    if (credits().credit() >= credit) return {};
    return fail(ErrorCode::timeout, "the adapter has completed nothing for {}; see the kernel's log",
                format_duration(longest_stall));
}

Result<> Traffic::post_when_there_is_room(std::span<const rdma::WorkRequest> batch) {
    WEFT_TRY(await_credit(batch.size()));
    Result<> posted = queue_.post(batch);
    // Some providers refuse requests once one has failed, and that one's completion says more.
    if (!posted) WEFT_TRY(drain());
    return posted;
}

Result<> Traffic::write_small_packets() {
    const rdma::Segment segment = small_segment();
    const std::vector batch(workload_.batch,
                            rdma::WorkRequest{rdma::Operation::write, {&segment, 1}, remote_});
    WEFT_TRY(post_when_there_is_room(batch));
    return drain();
}

Result<> Traffic::transfer_every_slot(rdma::Operation operation) {
    std::vector<rdma::WorkRequest> batch;
    for (std::size_t slot = 0; slot < segments_.size(); ++slot) {
        batch.push_back(request_for(operation, slot));
        if (batch.size() < workload_.batch && slot + 1 < segments_.size()) continue;
        WEFT_TRY(post_when_there_is_room(batch));
        batch.clear();
    }
    return drain();
}

Result<Latency> Traffic::measure_latency(rdma::Operation operation) {
    const rdma::Segment segment = small_segment();
    const rdma::WorkRequest request{operation, {&segment, 1}, remote_};
    std::vector<Duration> samples;
    samples.reserve(workload_.samples);
    const TimePoint end = time_now() + workload_.duration;
    while (samples.size() < workload_.samples) {
        const TimePoint posted = time_now();
        if (posted >= end && !samples.empty()) break;
        WEFT_TRY(post_when_there_is_room({&request, 1}));
        WEFT_TRY(drain());
        samples.push_back(time_now() - posted);
    }
    return summarise(std::move(samples));
}

Result<BitRate> Traffic::measure_bandwidth(rdma::Operation operation) {
    // One slot over and over, so that the figure is the fabric's and not the memory's.
    const std::vector batch(workload_.batch, request_for(operation, 0));
    const std::uint64_t before = credits().succeeded();
    const TimePoint start = time_now();
    do {
        WEFT_TRY(post_when_there_is_room(batch));
    } while (time_now() - start < workload_.duration);
    WEFT_TRY(drain());
    const auto bits = static_cast<double>((credits().succeeded() - before) * workload_.message_bytes * 8);
    return BitRate{static_cast<std::uint64_t>(bits / to_seconds(time_now() - start))};
}

}  // namespace weft::probe
