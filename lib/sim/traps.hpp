// The traps that agents send to their subnet manager, again and again until it represses them.
#pragma once

#include <map>
#include <utility>

#include "sim/courier.hpp"

namespace weft::sim {

constexpr Duration trap_repeat_interval = 1s;

class Traps {
public:
    Traps(EventLoop& loop, const Hardware& hardware, Courier& courier)
        : loop_(loop), hardware_(hardware), courier_(courier) {}

    // A port that knows of no manager sends nothing. A new event takes the place of an unrepressed one.
    void raise(PortIndex end_port, wire::TrapNumber number);
    void repress(PortIndex end_port, const wire::Mad& repress);
    std::size_t unrepressed() const { return pending_.size(); }

private:
    using Key = std::pair<PortIndex, wire::TrapNumber>;

    struct Pending {
        std::uint32_t transaction = 0;
        Timer next_sending;
    };

    void send(Key key);

    EventLoop& loop_;
    const Hardware& hardware_;
    Courier& courier_;
    std::map<Key, Pending> pending_;
    std::uint32_t last_transaction_ = 0;
};

}  // namespace weft::sim
