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

}  // namespace

UmadTransport::UmadTransport(SystemLoop& loop, std::unique_ptr<UmadPort> port, Log log)
    : loop_(loop),
      port_(std::move(port)),
      log_(std::move(log)),
      inbox_filled_(loop, [this] { deliver_batch(); }),
      thread_([this](const std::stop_token& stop) { receive_until(stop); }) {
    name_thread(thread_, "receiver");
}

UmadTransport::~UmadTransport() {
    port_->give_up_claim();
    thread_.request_stop();
    thread_.join();
    let_answers_land();
}

void UmadTransport::receive_until(const std::stop_token& stop) {
    unsigned failures = 0;
    std::vector<Arrival> burst;
    while (!stop.stop_requested()) {
        const Result<> received = receive_burst(burst);
        enqueue(burst);
        if (received) {
            failures = 0;
        } else if (++failures < most_failures_in_a_row) {
            std::this_thread::sleep_for(pause_after_failure);
        } else {
            loop_.post([&loop = loop_, error = received.error()] {
                loop.stop(fail(error.code, "{}; check the adapter, then start weftd again", error.message));
            });
            return;
        }
    }
}

// Waits for one MAD, then takes what else is there already, so that the loop is woken once for all of them.
Result<> UmadTransport::receive_burst(std::vector<Arrival>& burst) {
    burst.clear();
    while (burst.size() < longest_burst) {
        const std::optional<Arrival> arrival =
            WEFT_TRY(port_->receive(burst.empty() ? receive_patience : 0ms));
        if (!arrival) break;
        burst.push_back(*arrival);
    }
    return {};
}

// So that the port is closed with nothing on its way to it.
void UmadTransport::let_answers_land() {
    constexpr auto quiet = 20ms;
    const TimePoint deadline = loop_.now() + 10 * quiet;
    while (loop_.now() < deadline && port_->receive(quiet).value_or(std::nullopt)) {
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
    if (was_empty) inbox_filled_.ring();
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
    if (has_more) inbox_filled_.ring();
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
