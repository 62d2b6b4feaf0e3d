// Things that happened on the fabric or to its policy: the latest are kept for the API, and all are logged.
// For the event loop's thread.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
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

struct EventFilter {
    struct Port {
        Guid guid;
        std::optional<PortNumber> number;  // nothing for all of a switch's
    };

    std::optional<std::string> kind;
    std::vector<Port> ports;  // any of them; empty for every event
    WallTime from = WallTime::min();
    WallTime to = WallTime::max();
    // Sequence numbers, neither included.
    std::uint64_t after = 0;
    std::uint64_t before = INT64_MAX;
    std::size_t limit = 0;
    bool takes_newest = true;  // where more than the limit pass

    bool passes(const Event& event) const;
};

class Events {
public:
    static constexpr std::size_t most_kept = 10'000;
    static constexpr std::size_t most_unsaved = 100'000;  // in a burst, or while the disk is full

    Events(const EventLoop& loop, Log log) : loop_(loop), log_(std::move(log)) {}

    void record(Event event);
    // For one of a crowd, of which the log gets a summary.
    void record_quietly(Event event);

    // The log gets the first few, and a count of the rest.
    void record_all(std::vector<Event> events);

    // Those of earlier runs. Any that have been recorded meanwhile are numbered anew, after them.
    void restore(std::vector<Event> earlier);
    // Later ones wait for the disk, also beyond most_kept.
    void note_saved(std::uint64_t sequence);
    void listen(std::function<void()> listener) { listener_ = std::move(listener); }

    const std::deque<Event>& latest() const { return latest_; }  // oldest first
    std::vector<Event> unsaved(std::size_t most) const;

private:
    void drop_oldest();

    const EventLoop& loop_;
    Log log_;
    std::deque<Event> latest_;
    std::uint64_t saved_ = UINT64_MAX;  // with no disk, none waits
    std::function<void()> listener_ = [] {};
};

}  // namespace weft
