#include "mad/client.hpp"

#include <algorithm>

#include "base/waiting.hpp"

namespace weft::mad {
namespace {

constexpr unsigned most_renewals = 1024;     // of one request's condition
constexpr unsigned pauses_in_a_timeout = 4;  // for a node that is busy

}  // namespace

// Hears the answer to any try at one request, since a slow node answers the first while a later is under way.
class Client::Listener {
public:
    Listener(Client& client, const Request& request) : client_(client), request_(request) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { forget_tries(); }

    const Request& request() const { return request_; }

    // A send that fails, as on a port that is down, is left to time out like any other loss.
    void send() {
        if (latest_ != TransactionId{}) earlier_.push_back(latest_);
        const auto on_answer = [this, sent = client_.loop_.now()](const wire::Mad* answer) {
            hear(sent, answer);
        };
        latest_sent_ = client_.loop_.now();
        latest_ = client_.dispatcher_.ask(request_.packet, listens_for, on_answer).value_or(TransactionId{});
    }

    // Only an answer shows that the node is alive and the fabric dropped a packet. A dead node says nothing
    // about how much the fabric can take, and nor does a slow one.
    void note_losses(unsigned unanswered) {
        const unsigned lost = is_to_latest_try_ ? unanswered : 0;
        client_.loss_.note_answer(lost);
        if (lost > 0) client_.note_loss(request_.gate);
    }

    void forget_tries() {
        client_.dispatcher_.abandon(std::exchange(latest_, {}));
        for (const TransactionId transaction : std::exchange(earlier_, {}))
            client_.dispatcher_.abandon(transaction);
    }

    Duration listens_for{};
    Attempt* attempt = nullptr;  // while one waits for room or for its answer
    std::optional<wire::Mad> response;

private:
    void hear(TimePoint sent, const wire::Mad* answer);

    Client& client_;
    const Request& request_;
    TransactionId latest_;
    TimePoint latest_sent_;
    bool is_to_latest_try_ = false;
    std::vector<TransactionId> earlier_;
};

// One try at a request: it waits for room, is sent, and ends with an answer or without one.
class Client::Attempt {
public:
    // A request whose condition has just been renewed goes first, or it could run out again in the queue.
    Attempt(Client& client, Listener& listener, bool goes_first)
        : client_(client), listener_(listener), request_(listener.request()), goes_first_(goes_first) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;

    ~Attempt() {
        leave();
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
        listener_.attempt = this;
        client_.offer_turn(*gate_);
        client_.send_what_fits();
    }

    void await_resume() const {}

    bool goes_first() const { return goes_first_; }
    bool was_withheld() const { return stage_ == Stage::withheld; }

    void send() {
        if (!client_.may_send(request_)) {
            stage_ = Stage::withheld;
            listener_.attempt = nullptr;
            timer_ = client_.loop_.after(0s, [this] { task_.resume(); });
            return;
        }
        stage_ = Stage::sent;
        client_.window_.enter();
        gate_->window.enter();
        const bool is_set = request_.packet.mad.header().method == wire::Method::set;
        ++(is_set ? client_.statistics_.sets : client_.statistics_.gets);

        listener_.send();
        const Duration timeout = client_.timeout_of(request_);
        timer_ = client_.loop_.after(timeout / 4, [this, timeout] { become_late(timeout - timeout / 4); });
    }

    bool is_sent() const { return stage_ == Stage::sent || stage_ == Stage::late; }

    void end() {
        if (listener_.response) {
            client_.window_.on_answer();
            gate_->window.on_answer();
        } else {
            ++client_.statistics_.lost;
        }
        leave();
        stage_ = Stage::ended;
        timer_ = {};
        client_.send_what_fits();
        task_.resume();
    }

private:
    enum class Stage : std::uint8_t { unused, waiting, withheld, sent, late, ended };

    // By now the MAD is in no buffer on the way, so silent nodes need not hold up the rest of the fabric.
    void become_late(Duration time_left) {
        stage_ = Stage::late;
        client_.window_.leave();
        timer_ = client_.loop_.after(time_left, [this] { end(); });
        client_.send_what_fits();
    }

    void leave() {
        listener_.attempt = nullptr;
        if (stage_ == Stage::waiting) gate_->waiting.erase(place_);
        if (!is_sent()) return;
        if (stage_ == Stage::sent) client_.window_.leave();
        gate_->window.leave();
        client_.offer_turn(*gate_);
    }

    Client& client_;
    Listener& listener_;
    const Request& request_;
    bool goes_first_;
    Gate* gate_ = nullptr;  // which lasts while any attempt waits at it or is in flight
    Stage stage_ = Stage::unused;
    std::coroutine_handle<> task_;
    std::list<Attempt*>::iterator place_;
    Timer timer_;
};

void Client::Listener::hear(TimePoint sent, const wire::Mad* answer) {
    if (answer == nullptr) {
        if (sent == latest_sent_ && attempt != nullptr && attempt->is_sent()) attempt->end();
        return;
    }
    response = *answer;
    is_to_latest_try_ = sent == latest_sent_;
    const TimePoint now = client_.loop_.now();
    if (request_.pace != nullptr && now - sent <= client_.limits_.timeout / 4) {
        request_.pace->note_quick_answer();
    } else if (request_.pace != nullptr) {
        request_.pace->note_slow_answer(sent, now);
    }
    forget_tries();
    if (attempt != nullptr) attempt->end();
}

Client::Client(EventLoop& loop, Dispatcher& dispatcher, ClientLimits limits)
    : loop_(loop), dispatcher_(dispatcher), limits_(limits), window_(limits.window) {}

Task<Result<wire::Mad>> Client::exchange(Request request) {
    const unsigned attempts = 1 + request.retries.value_or(limits_.retries);
    const bool may_go_on = limits_.retries_more_on_loss && attempts > 1;
    Listener listener{*this, request};
    listener.listens_for = attempts * timeout_of(request);
    unsigned lost = 0;
    unsigned renewals = 0;
    unsigned pauses = 0;
    for (unsigned tried = 0; tried < attempts || (may_go_on && tried < loss_.attempts_needed());) {
        const bool needs_renewal = !may_send(request);
        if (needs_renewal) {
            if (++renewals > most_renewals)
                co_return fail(ErrorCode::unavailable, "no moment was fit to send it");
            const Result<> renewed = co_await renew_condition(request);
            if (!renewed) co_return fail(renewed.error());
        }
        if (!listener.response) {
            Attempt attempt{*this, listener, needs_renewal};
            co_await attempt;
            if (attempt.was_withheld() && !listener.response) continue;
        }
        if (!listener.response) {
            ++tried;
            ++lost;
            continue;
        }
        listener.note_losses(std::exchange(lost, 0));
        if (listener.response->header().status != wire::Status::busy ||
            ++pauses > attempts * pauses_in_a_timeout)
            break;
        listener.response.reset();
        co_await sleep_for(loop_, request.timeout.value_or(limits_.timeout) / pauses_in_a_timeout);
    }
    co_return conclude(request, listener.response);
}

Result<wire::Mad> Client::conclude(const Request& request, const std::optional<wire::Mad>& response) {
    const bool has_failed = !response || (response->header().status != wire::Status::ok &&
                                          response->header().status != wire::Status::redirect);
    if (has_failed) dispatcher_.failures().add({loop_.wall_now(), request.packet, response});
    if (response) return *response;
    ++statistics_.failed;
    return fail(ErrorCode::timeout, "no answer");
}

Duration Client::timeout_of(const Request& request) const {
    return std::max(request.timeout.value_or(limits_.timeout),
                    request.pace != nullptr ? 2 * request.pace->delay() : Duration::zero());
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
    if (status == wire::Status::busy) return fail(ErrorCode::timeout, "busy");
    const bool unsupported = status == wire::Status::unsupported_attribute ||
                             status == wire::Status::unsupported_method ||
                             status == wire::Status::bad_version;
    return fail(unsupported ? ErrorCode::unsupported : ErrorCode::refused, "{}", to_string(status));
}

}  // namespace weft::mad
