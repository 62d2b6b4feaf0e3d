// The flows that switches have marked lately, gathered from their logs. A log holds only its last entries,
// so these are samples: a flow that is marked more is seen more.
#pragma once

#include <map>
#include <set>

#include "cc/agents.hpp"

namespace weft::cc {

constexpr Duration marks_are_kept_for = 1h;
constexpr std::size_t most_flows_of_a_switch = 256;

struct MarkedFlow {
    fabric::PortId exit;  // by which the switch routed the flow then
    Guid source;          // end ports
    Guid destination;
    std::uint8_t service_level = 0;
    std::uint64_t samples = 0;
    WallTime first;
    WallTime last;
    std::optional<std::uint32_t> slowed_queue_pair;  // if the source's own log shows that it held back
};

// By switch.
using MarkedFlows = std::map<Guid, std::shared_ptr<const std::vector<MarkedFlow>>>;

class Marks {
public:
    Marks(EventLoop& loop, Agents& agents) : loop_(loop), agents_(agents) {}

    // Reads these switches' logs, and then those of the hosts whose packets they marked in the last `period`.
    Task<> gather(std::vector<Guid> switch_ports, Duration period);
    const MarkedFlows& flows() const { return flows_; }

private:
    struct LastReading {
        TimePoint time;
        decltype(wire::SwitchCongestionLog::entries) entries;
    };
    // The flows of one gathering that were marked anew, by switch. Their lists are not published yet.
    using Drafts = std::map<Guid, std::vector<MarkedFlow>>;

    Task<> read_switch(Guid end_port, Duration period, Drafts& drafts, std::set<Guid>& sources);
    void note(const fabric::Snapshot& snapshot, fabric::NodeIndex node,
              const wire::SwitchCongestionLog::Entry& entry, WallTime when, Drafts& drafts);
    void forget_old();

    EventLoop& loop_;
    Agents& agents_;
    std::map<Guid, LastReading> readings_;  // by end port
    MarkedFlows flows_;
};

}  // namespace weft::cc
