#include "daemon/umad_transport.hpp"

#include "base/text.hpp"
#include "daemon/thread_worker.hpp"

namespace weft::daemon {
namespace {

// Nothing but a MAD ends a wait in libibumad, so this is also how long stopping can take.
constexpr auto receive_patience = 100ms;

constexpr std::size_t longest_burst = 64;

constexpr auto pause_after_failure = 10ms;
constexpr unsigned most_failures_in_a_row = 100;
constexpr auto pause_between_attempts_to_open = 1s;

// Waits for one MAD, then takes what else is there already, so that the loop is woken once for all of them.
Result<> receive_burst(UmadPort& device, std::vector<Arrival>& burst) {
    burst.clear();
    while (burst.size() < longest_burst) {
        const std::optional<Arrival> arrival =
            WEFT_TRY(device.receive(burst.empty() ? receive_patience : 0ms));
        if (!arrival) break;
        burst.push_back(*arrival);
    }
    return {};
}

}  // namespace

UmadTransport::UmadTransport(SystemLoop& loop, PortDevices devices, Reopen reopen, Log log)
    : loop_(loop),
      devices_(std::move(devices)),
      reopen_(std::move(reopen)),
      log_(std::move(log)),
      inbox_filled_(loop, [this] { deliver_batch(); }),
      device_failed_(loop, [this] { close_after_failure(); }) {
    start_receiving();
}

UmadTransport::~UmadTransport() {
    give_up_claim();
    stop_receiving();
    for (const auto& device : devices_) let_answers_land(*device);
}

Result<UmadPort*> UmadTransport::device_for(wire::MadClass mad_class) const {
    if (!is_open()) return fail(ErrorCode::unavailable, "the port's device is away");
    return (devices_.front()->has_agent(mad_class) ? devices_.front() : devices_.back()).get();
}

Result<> UmadTransport::send(const mad::Packet& packet, Duration answer_within) {
    return WEFT_TRY(device_for(packet.mad.header().mad_class))->send(packet, answer_within);
}

Result<> UmadTransport::send_rmpp(const mad::Address& peer, wire::ConstBytes message) {
    return WEFT_TRY(device_for(wire::MadClass::subnet_administration))->send_rmpp(peer, message);
}

Result<> UmadTransport::claim_subnet_manager() {
    for (const auto& device : devices_) WEFT_TRY(device->claim());
    is_claimed_ = true;
    return {};
}

void UmadTransport::give_up_claim() {
    is_claimed_ = false;
    for (const auto& device : devices_) device->give_up_claim();
}

void UmadTransport::start_receiving() {
    for (const auto& device : devices_) {
        threads_.emplace_back(
            [this, &own = *device](const std::stop_token& stop) { receive_until(own, stop); });
        name_thread(threads_.back(), "receiver");
    }
}

void UmadTransport::stop_receiving() {
    for (std::jthread& thread : threads_) thread.request_stop();
    threads_.clear();
}

void UmadTransport::receive_until(UmadPort& device, const std::stop_token& stop) {
    unsigned failures = 0;
    std::vector<Arrival> burst;
    while (!stop.stop_requested()) {
        const Result<> received = receive_burst(device, burst);
        enqueue(burst);
        if (received) {
            failures = 0;
        } else if (++failures < most_failures_in_a_row) {
            std::this_thread::sleep_for(pause_after_failure);
        } else {
            log_.error("{}; waiting for the device to return", received.error().message);
            device_failed_.notify();
            return;
        }
    }
}

void UmadTransport::close_after_failure() {
    stop_receiving();
    devices_.clear();
    last_obstacle_.clear();
    next_attempt_ = loop_.after(pause_between_attempts_to_open, [this] { try_to_open_again(); });
}

Result<> UmadTransport::open_again() {
    PortDevices devices = WEFT_TRY(reopen_());
    for (const auto& device : devices) {
        if (is_claimed_) WEFT_TRY(device->claim());
    }
    devices_ = std::move(devices);
    start_receiving();
    return {};
}

void UmadTransport::try_to_open_again() {
    const Result<> opened = open_again();
    if (opened) {
        log_.info("the device has returned, and its port is open again");
        return;
    }
    if (std::exchange(last_obstacle_, opened.error().message) != opened.error().message)
        log_.warning("cannot open the port again yet: {}", last_obstacle_);
    next_attempt_ = loop_.after(pause_between_attempts_to_open, [this] { try_to_open_again(); });
}

// So that the device is closed with nothing on its way to it.
void UmadTransport::let_answers_land(UmadPort& device) {
    constexpr auto quiet = 20ms;
    const TimePoint deadline = loop_.now() + 10 * quiet;
    while (loop_.now() < deadline && device.receive(quiet).value_or(std::nullopt)) {
    }
}

void UmadTransport::enqueue(const std::vector<Arrival>& burst) {
    if (burst.empty()) return;
    bool was_empty = false;
    {
        const std::scoped_lock lock{inbox_mutex_};
        was_empty = inbox_.empty();
        for (const Arrival& arrival : burst) inbox_.push(arrival);
    }
    if (was_empty) inbox_filled_.notify();
}

void UmadTransport::deliver_batch() {
    Shedding shedding;
    bool has_more = false;
    {
        const std::scoped_lock lock{inbox_mutex_};
        inbox_.take_batch(batch_);
        shedding = inbox_.take_shedding();
        has_more = !inbox_.empty();
    }
    if (has_more) inbox_filled_.notify();
    if (shedding.requests > 0) report_shedding(shedding);
    for (const Arrival& arrival : batch_) {
        if (receiver_ == nullptr) return;
        // A returned request may bear the response bit, so this is asked before anything else.
        if (arrival.is_returned) {
            receiver_->on_unanswered(arrival.packet.mad.header());
        } else {
            receiver_->on_packet(arrival.packet);
        }
    }
}

void UmadTransport::report_shedding(const Shedding& shedding) {
    shed_unreported_ += shedding.requests;
    if (loop_.now() < next_shedding_report_) return;
    next_shedding_report_ = loop_.now() + 10s;
    log_.warning("dropped {} that came faster than they could be served; LID {} had the most waiting",
                 counted(std::exchange(shed_unreported_, 0), "request"), shedding.last_sender);
}

}  // namespace weft::daemon
