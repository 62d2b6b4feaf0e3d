#include "mad/client.hpp"

#include <algorithm>

#include "base/waiting.hpp"

namespace weft::mad {
namespace {

constexpr unsigned most_renewals = 1024;  // of one request's condition

}  // namespace

// One try at a request: it waits for room, is sent, and ends with an answer or without one.
class Client::Attempt {
public:
    // A request whose condition has just been renewed goes first, or it could run out again in the queue.
    Attempt(Client& client, const Request& request, bool goes_first)
        : client_(client), request_(request), goes_first_(goes_first) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;

    ~Attempt() {
        if (stage_ == Stage::waiting) gate_->waiting.erase(place_);
        if (stage_ == Stage::sent || stage_ == Stage::late) land();
        // The task was cancelled, and others may be about to be: send nothing from inside a destructor.
        if (stage_ != Stage::ended && stage_ != Stage::withheld) {
            client_.refill_ = client_.loop_.after(0s, [&client = client_] { client.send_what_fits(); });
        }
    }

    static bool await_ready() { return false; }

    void await_suspend(std::coroutine_handle<> task) {
        task_ = task;
        gate_ = &client_.gate_of(request_.gate);
        place_ = gate_->waiting.insert(goes_first_
                                           ? std::ranges::find(gate_->waiting, false, &Attempt::goes_first_)
                                           : gate_->waiting.end(),
                                       this);
        stage_ = Stage::waiting;
        client_.offer_turn(*gate_);
        client_.send_what_fits();
    }

    const std::optional<wire::Mad>& await_resume() const { return response_; }

    bool goes_first() const { return goes_first_; }
    bool was_withheld() const { return stage_ == Stage::withheld; }

    void send() {
        if (!client_.may_send(request_)) {
            stage_ = Stage::withheld;
            timer_ = client_.loop_.after(0s, [this] { task_.resume(); });
            return;
        }
        stage_ = Stage::sent;
        client_.window_.enter();
        gate_->window.enter();
        const bool is_set = request_.packet.mad.header().method == wire::Method::set;
        ++(is_set ? client_.statistics_.sets : client_.statistics_.gets);

        const Duration timeout = request_.timeout.value_or(client_.limits_.timeout);
        // A send that fails, as on a port that is down, is left to time out like any other loss.
        transaction_ =
            client_.dispatcher_
                .ask(request_.packet, timeout, [this](const wire::Mad* response) { end(response); })
                .value_or(TransactionId{});
        timer_ = client_.loop_.after(timeout / 4, [this, timeout] { become_late(timeout - timeout / 4); });
    }

private:
    enum class Stage : std::uint8_t { unused, waiting, withheld, sent, late, ended };

    // By now the MAD is in no buffer on the way, so silent nodes need not hold up the rest of the fabric.
    void become_late(Duration time_left) {
        stage_ = Stage::late;
        client_.window_.leave();
        timer_ = client_.loop_.after(time_left, [this] { end(nullptr); });
        client_.send_what_fits();
    }

    void land() {
        client_.dispatcher_.abandon(transaction_);
        if (stage_ == Stage::sent) client_.window_.leave();
        gate_->window.leave();
        client_.offer_turn(*gate_);
    }

    void end(const wire::Mad* response) {
        if (response != nullptr) {
            response_ = *response;
            client_.window_.on_answer();
            gate_->window.on_answer();
        } else {
            ++client_.statistics_.lost;
        }
        land();
        stage_ = Stage::ended;
        timer_ = {};
        client_.send_what_fits();
        task_.resume();
    }

    Client& client_;
    const Request& request_;
    bool goes_first_;
    Gate* gate_ = nullptr;  // which lasts while any attempt waits at it or is in flight
    Stage stage_ = Stage::unused;
    std::coroutine_handle<> task_;
    std::list<Attempt*>::iterator place_;
    TransactionId transaction_;
    Timer timer_;
    std::optional<wire::Mad> response_;
};

Client::Client(EventLoop& loop, Dispatcher& dispatcher, ClientLimits limits)
    : loop_(loop), dispatcher_(dispatcher), limits_(limits), window_(limits.window) {}

Task<Result<wire::Mad>> Client::exchange(Request request) {
    const unsigned attempts = 1 + request.retries.value_or(limits_.retries);
    const bool may_go_on = limits_.retries_more_on_loss && attempts > 1;
    unsigned lost = 0;
    unsigned renewals = 0;
    for (unsigned tried = 0; tried < attempts || (may_go_on && tried < loss_.attempts_needed());) {
        const bool needs_renewal = !may_send(request);
        if (needs_renewal) {
            if (++renewals > most_renewals) break;
            const Result<> renewed = co_await renew_condition(request);
            if (!renewed) co_return fail(renewed.error());
        }
        Attempt attempt{*this, request, needs_renewal};
        const std::optional<wire::Mad>& response = co_await attempt;
        if (attempt.was_withheld()) continue;
        ++tried;
        if (!response) {
            ++lost;
            continue;
        }
        // Only now is it known that the node is alive and the fabric dropped a packet. A dead node says
        // nothing about how much the fabric can take.
        loss_.note_answer(lost);
        if (std::exchange(lost, 0) > 0) note_loss(request.gate);
        if (response->header().status != wire::Status::busy || tried >= attempts) co_return *response;
        co_await sleep_for(loop_, limits_.timeout / 4);
    }
    ++statistics_.failed;
    co_return fail(ErrorCode::timeout, "no answer");
}

bool Client::may_send(const Request& request) const {
    return dispatcher_.allows(request.packet.mad.header()) &&
           (request.condition == nullptr || request.condition->holds());
}

Task<Result<>> Client::renew_condition(const Request& request) {
    if (!dispatcher_.allows(request.packet.mad.header()))
        co_return fail(ErrorCode::unavailable, "this manager is not master");
    co_return co_await request.condition->renew();
}

void Client::set_limits(ClientLimits limits) {
    limits_ = limits;
    window_.set_widest(limits.window);
    for (auto& [node, gate] : gates_) gate.window.set_widest(limits.window_per_gate);
}

Client::Gate& Client::gate_of(Guid node) {
    const auto found = gates_.find(node);
    if (found != gates_.end()) return found->second;
    return gates_.emplace(node, Gate{node, Window{limits_.window_per_gate}}).first->second;
}

void Client::offer_turn(Gate& gate) {
    if (gate.has_turn_coming) return;
    if (gate.waiting.empty()) {
        if (gate.window.is_at_rest()) gates_.erase(Guid{gate.node});
    } else if (gate.window.has_room()) {
        gate.has_turn_coming = true;
        turns_.insert(gate.waiting.front()->goes_first() ? turns_.begin() : turns_.end(), &gate);
    }
}

void Client::send_what_fits() {
    while (window_.has_room() && !turns_.empty()) {
        Gate& gate = *turns_.front();
        turns_.pop_front();
        gate.has_turn_coming = false;
        if (!gate.waiting.empty() && gate.window.has_room()) {
            Attempt* next = gate.waiting.front();
            gate.waiting.pop_front();
            next->send();
        }
        offer_turn(gate);
    }
}

void Client::note_loss(Guid node) {
    window_.on_loss();
    gate_of(node).window.on_loss();
}

Result<> check_status(const wire::Mad& response) {
    const wire::Status status = response.header().status;
    if (status == wire::Status::ok) return {};
    const bool unsupported = status == wire::Status::unsupported_attribute ||
                             status == wire::Status::unsupported_method ||
                             status == wire::Status::bad_version;
    return fail(unsupported ? ErrorCode::unsupported : ErrorCode::refused, "{}", to_string(status));
}

}  // namespace weft::mad
