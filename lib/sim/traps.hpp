// The traps that agents send to their subnet manager, again and again until it represses them.
#pragma once

#include <map>
#include <utility>

#include "sim/mad_carrier.hpp"
#include "wire/bad_m_key.hpp"

namespace weft::sim {

constexpr Duration trap_repeat_interval = 1s;

class Traps {
public:
    Traps(EventLoop& loop, const Hardware& hardware, MadCarrier& carrier)
        : loop_(loop), hardware_(hardware), carrier_(carrier) {}

    // A port that knows of no manager sends nothing. A new event takes the place of an unrepressed one.
    void raise(PortIndex end_port, wire::TrapNumber number);
    // Trap 257 from an end port, 259 from a switch's other ports. An agent raises each at most once in a
    // repeat interval, however many packets offend.
    void raise_bad_key(PortIndex port, const KeyViolation& violation);
    void raise_bad_m_key(PortIndex end_port, const wire::BadMKey& details);  // likewise
    void repress(PortIndex end_port, const wire::Mad& repress);
    std::size_t unrepressed() const { return pending_.size(); }

private:
    using Key = std::pair<PortIndex, wire::TrapNumber>;

    struct Pending {
        std::uint32_t transaction = 0;
        Timer next_sending;
        PortNumber port;  // where a bad key was seen
        std::optional<KeyViolation> violation;
        std::optional<wire::BadMKey> bad_m_key;
    };

    Pending* raise_unless_recent(Key key);
    wire::Notice notice_for(Key key) const;
    void send(Key key);

    EventLoop& loop_;
    const Hardware& hardware_;
    MadCarrier& carrier_;
    std::map<Key, Pending> pending_;
    std::map<Key, TimePoint> quiet_until_;
    std::uint32_t last_transaction_ = 0;
};

}  // namespace weft::sim
