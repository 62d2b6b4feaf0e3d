// The conversation with one performance agent: a whole switch, or one port of any other node (IBA 16.1).
#pragma once

#include <optional>
#include <vector>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "mad/client.hpp"
#include "pm/sweep.hpp"
#include "wire/performance.hpp"

namespace weft::pm {

// What all agents of a sweep share.
struct Polling {
    EventLoop& loop;
    mad::Client& client;
    Sweep& sweep;
    std::uint16_t pkey_index = 0;
    bool may_clear = false;
};

class Agent {
public:
    // What it has learnt of the device is kept, unless the LID has changed.
    void place_in(const fabric::Fabric& fabric, fabric::PortIndex end_port);

    const std::vector<fabric::PortIndex>& ports() const { return ports_; }  // those to read
    bool is_silent() const { return is_silent_; }
    TimePoint last_tried() const { return last_tried_; }

    // Fills in the samples of the ports that answer, and leaves the others as they are.
    Task<> poll(const Polling& polling);

private:
    struct Abilities {
        history::CounterSet basic;     // to take from PortCounters
        history::CounterSet extended;  // to take from PortCountersExtended, in preference
    };

    Task<bool> probe(const Polling& polling, bool only_once);
    Task<Result<>> read_port(const Polling& polling, fabric::PortIndex port);
    Task<> clear_filling(const Polling& polling, PortNumber port, Sample& sample);

    template <class Attribute>
    mad::Request request(const Polling& polling, wire::Method method, const Attribute& attribute) const;

    Guid node_;
    Lid lid_;
    std::vector<fabric::PortIndex> ports_;
    std::optional<Abilities> abilities_;
    bool is_silent_ = false;
    TimePoint last_tried_;
};

}  // namespace weft::pm
