// Things that happened on the fabric or to its policy: the latest are kept for the API, and all are logged.
// For the event loop's thread.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/ids.hpp"
#include "base/log.hpp"

namespace weft {

struct EventPort {
    std::string name;
    Guid guid;  // of the end port that answers for it
    Lid lid;
    PortNumber number;
};

struct Event {
    std::string kind;  // stable, for programs: "link_down"
    LogLevel level = LogLevel::info;
    std::string message;
    std::vector<EventPort> ports;  // the one most concerned first

    // Filled in when it is recorded.
    std::uint64_t sequence = 0;  // from 1, without gaps
    WallTime time;
};

class Events {
public:
    static constexpr std::size_t most_kept = 10'000;

    Events(const EventLoop& loop, Log log) : loop_(loop), log_(std::move(log)) {}

    void record(Event event);
    // For one of a crowd, of which the log gets a summary.
    void record_quietly(Event event);

    const std::deque<Event>& latest() const { return latest_; }  // oldest first

private:
    const EventLoop& loop_;
    Log log_;
    std::deque<Event> latest_;
};

}  // namespace weft
