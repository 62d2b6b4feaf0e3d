// Tasks that must not overlap.
#pragma once

#include <cstdint>
#include <memory>
#include <set>

#include "base/waiting.hpp"

namespace weft {

// A lock for tasks, given in the order in which they asked. It must outlive them.
class Turns {
    struct Release {
        std::uint64_t ticket = 0;

        void operator()(Turns* turns) const {
            turns->tickets_.erase(ticket);
            turns->released_.notify_all();
        }
    };

public:
    using Turn = std::unique_ptr<Turns, Release>;

    explicit Turns(EventLoop& loop) : released_(loop) {}

    bool is_taken() const { return !tickets_.empty(); }

    Task<Turn> take() {
        Turn turn{this, Release{++last_ticket_}};
        tickets_.insert(last_ticket_);
        while (*tickets_.begin() != turn.get_deleter().ticket) co_await released_.wait();
        co_return turn;
    }

private:
    std::set<std::uint64_t> tickets_;  // of the holder, and of those that wait
    std::uint64_t last_ticket_ = 0;
    Signal released_;
};

}  // namespace weft
