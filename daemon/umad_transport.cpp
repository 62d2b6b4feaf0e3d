#include "daemon/umad_transport.hpp"

#include "base/text.hpp"
#include "daemon/thread_worker.hpp"

namespace weft::daemon {
namespace {

// Nothing but a MAD ends a wait in libibumad, so this is also how long stopping can take.
constexpr auto receive_patience = 100ms;

// Past this, requests from the fabric are dropped. Answers never are: our own windows bound them.
constexpr std::size_t most_queued = 4096;

constexpr auto pause_after_failure = 10ms;
constexpr unsigned most_failures_in_a_row = 100;

}  // namespace

UmadTransport::UmadTransport(SystemLoop& loop, std::unique_ptr<UmadPort> port, Log log)
    : loop_(loop),
      port_(std::move(port)),
      log_(std::move(log)),
      queue_filled_(loop, [this] { deliver_batch(); }),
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
    while (!stop.stop_requested()) {
        const Result<std::optional<Arrival>> received = port_->receive(receive_patience);
        if (received) {
            failures = 0;
            if (*received) enqueue(**received);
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

// So that the port is closed with nothing on its way to it.
void UmadTransport::let_answers_land() {
    constexpr auto quiet = 20ms;
    const TimePoint deadline = loop_.now() + 10 * quiet;
    while (loop_.now() < deadline && port_->receive(quiet).value_or(std::nullopt)) {
    }
}

void UmadTransport::enqueue(const Arrival& arrival) {
    bool is_first = false;
    {
        const std::scoped_lock lock{queue_mutex_};
        if (queue_.size() >= most_queued && !arrival.is_returned &&
            !arrival.packet.mad.header().is_response()) {
            ++shed_;
            return;
        }
        is_first = queue_.empty();
        queue_.push_back(arrival);
    }
    if (is_first) queue_filled_.ring();
}

void UmadTransport::deliver_batch() {
    std::size_t shed = 0;
    batch_.clear();
    {
        const std::scoped_lock lock{queue_mutex_};
        batch_.swap(queue_);
        shed = std::exchange(shed_, 0);
    }
    if (shed > 0) report_shedding(shed);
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

void UmadTransport::report_shedding(std::size_t shed) {
    shed_unreported_ += shed;
    if (loop_.now() < next_shedding_report_) return;
    next_shedding_report_ = loop_.now() + 10s;
    log_.warning("dropped {} that came faster than they could be served",
                 counted(std::exchange(shed_unreported_, 0), "request"));
}

}  // namespace weft::daemon
