// The conversation with one performance agent: a whole switch, or one port of any other node (IBA 16.1).
#pragma once

#include <optional>
#include <vector>

#include "pm/channel.hpp"
#include "pm/optional_counters.hpp"
#include "wire/performance.hpp"

namespace weft::pm {

class Agent {
public:
    // What it has learnt of the device is kept, unless the LID has changed.
    void place_in(const fabric::Fabric& fabric, fabric::PortIndex end_port);
    void read_parts_again() { optional_counters_.read_parts_again(); }

    const std::vector<fabric::PortIndex>& ports() const { return ports_; }  // those to read
    bool is_silent() const { return is_silent_; }
    TimePoint last_tried() const { return last_tried_; }

    // Fills in the samples of the ports that answer, and leaves the others as they are.
    Task<> poll(Polling& polling);

private:
    struct Abilities {
        history::CounterSet basic;     // to take from PortCounters
        history::CounterSet extended;  // to take from PortCountersExtended, in preference
    };

    Task<> read_ports(Polling& polling);
    Task<bool> still_has_its_lid(const Polling& polling) const;
    Task<bool> probe(const Polling& polling, Channel::Attempts attempts);
    Task<Result<>> read_port(Polling& polling, fabric::PortIndex port);
    Task<> clear_filling(const Polling& polling, wire::PortCounters order, Sample& sample);

    Guid end_port_;
    Channel channel_;
    OptionalCounters optional_counters_;
    std::vector<fabric::PortIndex> ports_;
    std::optional<Abilities> abilities_;
    bool is_switch_ = false;
    bool is_silent_ = false;
    TimePoint last_tried_;
};

}  // namespace weft::pm
