// What the congestion control agents hold, and the logs that traffic leaves in them.
#pragma once

#include <map>
#include <vector>

#include "base/event_loop.hpp"
#include "sim/hardware.hpp"
#include "wire/congestion.hpp"

namespace weft::sim {

// A stream at the port that holds it back most.
struct Bottleneck {
    PortIndex exit;
    PortIndex source;
    PortIndex destination;
    std::uint8_t service_level = 0;
    std::uint64_t packets_per_second = 0;
    bool is_root = false;  // the link itself is too slow; otherwise the port only lacks credits
};

struct Reaction {
    std::uint64_t marks_per_second = 0;
    bool slows_source = false;
};

// Of one end port.
struct CongestionState {
    wire::CongestionKeyInfo key;
    wire::SwitchCongestionSetting switch_setting;
    std::map<PortNumber, wire::SwitchPortCongestionBlock::Element> port_settings;  // that were set one by one
    wire::HostCongestionSetting host_setting;
    std::uint16_t table_limit = 0;
    std::map<std::uint32_t, wire::CongestionTableBlock> table;
    wire::SwitchCongestionLog switch_log;
    wire::HostCongestionLog host_log;

    wire::SwitchPortCongestionBlock::Element setting_of(PortNumber port) const;
};

class Congestion {
public:
    Congestion(const EventLoop& loop, const Hardware& hardware) : loop_(loop), hardware_(hardware) {}

    CongestionState& operator[](PortIndex end_port) { return states_[end_port]; }
    void reset(PortIndex end_port) { states_.erase(end_port); }
    std::uint32_t clock_of(PortIndex end_port) const { return clock_at(end_port, loop_.now()); }

    // Ends all jams at `when`. Those added next start then.
    void stop_jams(TimePoint when);
    Reaction add_bottleneck(const Bottleneck& bottleneck);
    void write_logs() { write_logs_until(loop_.now()); }

private:
    Reaction reaction_to(const Bottleneck& bottleneck) const;
    std::uint32_t clock_at(PortIndex end_port, TimePoint time) const;
    void write_logs_until(TimePoint end);
    void log(const Bottleneck& bottleneck, const Reaction& reaction, TimePoint time, Duration since_last);

    const EventLoop& loop_;
    const Hardware& hardware_;
    std::map<PortIndex, CongestionState> states_;
    std::vector<std::pair<Bottleneck, Reaction>> marked_;
    TimePoint logged_until_;
};

}  // namespace weft::sim
