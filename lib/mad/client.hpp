// A pipelined MAD client. Any number of tasks may await requests at once; the client decides what is on the
// wire, and owns the deadlines and retries.
//
// VL15 has no flow control and a port need buffer only one SMP, so there is a window overall and one for each
// gate. Both shrink on loss and grow back with success.
#pragma once

#include <coroutine>
#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <unordered_map>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "mad/dispatcher.hpp"
#include "mad/loss_gauge.hpp"
#include "mad/pace.hpp"
#include "mad/window.hpp"

namespace weft::mad {

struct ClientLimits {
    unsigned window = 1;
    unsigned window_per_gate = 1;
    Duration timeout = 200ms;
    unsigned retries = 3;
    bool retries_more_on_loss = false;  // while the fabric is seen to lose MADs, unless the retries are 0
};

// What must be true at the moment that a request, or a retry of it, goes on the wire.
class SendCondition {
public:
    virtual ~SendCondition() = default;
    virtual bool holds() const = 0;
    virtual Task<Result<>> renew() = 0;  // an error ends the request
};

struct Request {
    Packet packet;
    Guid gate;  // the node that bears the load: the target, or the switch that relays to it
    // In place of the client's limits, where a quick answer is worth more than a sure one.
    std::optional<Duration> timeout;
    std::optional<unsigned> retries;
    SendCondition* condition = nullptr;
    Pace* pace = nullptr;  // of the target, which is waited for longer while it is slow
};

struct ClientStatistics {
    std::uint64_t gets = 0;  // every attempt counts
    std::uint64_t sets = 0;
    std::uint64_t lost = 0;    // attempts without an answer
    std::uint64_t failed = 0;  // requests that ran out of attempts
};

class Client {
public:
    // Must outlive the tasks that use it.
    Client(EventLoop& loop, Dispatcher& dispatcher, ClientLimits limits);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() = default;

    // The response to any of its tries, whatever its status, or ErrorCode::timeout. A Set that timed out may
    // have been applied.
    // ErrorCode::unavailable if the dispatcher forbids the request.
    Task<Result<wire::Mad>> exchange(Request request);

    void set_limits(ClientLimits limits);
    const ClientStatistics& statistics() const { return statistics_; }
    unsigned window() const { return window_.size(); }

private:
    class Attempt;
    class Listener;

    struct Gate {
        Guid node;
        Window window;
        std::list<Attempt*> waiting;
        bool has_turn_coming = false;  // it is in turns_
    };

    Duration timeout_of(const Request& request) const;
    Result<wire::Mad> conclude(const Request& request, const std::optional<wire::Mad>& response);
    bool may_send(const Request& request) const;
    Task<Result<>> renew_condition(const Request& request);
    Gate& gate_of(Guid node);
    void offer_turn(Gate& gate);
    void send_what_fits();
    void note_loss(Guid node);

    EventLoop& loop_;
    Dispatcher& dispatcher_;
    ClientLimits limits_;
    Window window_;
    std::unordered_map<Guid, Gate> gates_;  // only those that are busy or still narrowed
    std::deque<Gate*> turns_;               // gates with room and a request waiting, served in turn
    LossGauge loss_;
    Timer refill_;
    ClientStatistics statistics_;
};

// Nothing if the status is ok; otherwise ErrorCode::unsupported or ErrorCode::refused. A node that stays busy
// has said nothing about the request, so that is ErrorCode::timeout.
Result<> check_status(const wire::Mad& response);

}  // namespace weft::mad
