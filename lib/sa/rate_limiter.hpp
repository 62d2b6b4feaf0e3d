// Holds each port to its share of requests. What a port sends too fast waits behind its own earlier requests,
// never behind another's, and past a limit it is dropped: Linux takes any refusal for a failure, but repeats
// a request that got no answer. Paths, joins and leaves have a share of their own, so that they never wait
// behind a table: IPoIB gives a path query up after a second.
#pragma once

#include <functional>
#include <list>
#include <unordered_map>
#include <vector>

#include "base/event_loop.hpp"
#include "mad/transport.hpp"

namespace weft::sa {

struct PortLoad {
    Guid port;
    std::uint64_t requests = 0;
    std::uint64_t delayed = 0;
    std::uint64_t dropped = 0;
    std::optional<TimePoint> last_held_back;
};

class RateLimiter {
public:
    using Serve = std::function<void(const mad::Packet& request)>;

    RateLimiter(EventLoop& loop, Serve serve) : loop_(loop), serve_(std::move(serve)) {}

    void set_rate(unsigned requests_per_second) { cost_of_one_ = Duration{1s} / requests_per_second; }
    void admit(Guid port, const mad::Packet& request);
    // For the work that a request took, of which `admit` has charged one.
    void charge(Guid port, const wire::Mad& request, std::size_t requests);
    void count_as_dropped(Guid port);

    std::vector<PortLoad> loads() const;  // the busiest first

private:
    struct Waiting {
        mad::Packet request;
        TimePoint arrived;
    };
    struct Line {
        TimePoint paid_until;  // it may run a second ahead of the clock
        std::list<Waiting> waiting;
        Timer next_turn;

        TimePoint next_allowed() const { return paid_until - 1s; }
    };
    struct Sender {
        PortLoad load;
        Line urgent;
        Line other;

        Line& line_for(const wire::Mad& request);
    };

    void charge(Line& line, std::size_t requests, TimePoint now) const;
    void serve_waiting(Guid port, Line& line);

    EventLoop& loop_;
    Serve serve_;
    Duration cost_of_one_{};
    std::unordered_map<Guid, Sender> senders_;
};

}  // namespace weft::sa
