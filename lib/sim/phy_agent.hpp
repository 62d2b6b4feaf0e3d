// What a simulated device tells of its firmware, its physical layer and its modules. It answers the Gets that
// Weft sends, and the requests by which mstreg, vendstat and perfquery ask for the same.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "sim/traffic.hpp"

namespace weft::sim {

class PhyAgent {
public:
    PhyAgent(const EventLoop& loop, const Hardware& hardware, Traffic& traffic)
        : loop_(loop), hardware_(hardware), traffic_(traffic) {}

    static bool serves(const wire::Header& header);
    wire::Status run(PortIndex arrival, wire::Mad& mad);
    void note_reboot(NodeIndex node) { booted_[node] = loop_.now(); }
    unsigned clears() const { return clears_; }  // reads that asked for one

private:
    std::optional<PortIndex> port_at(PortIndex arrival, PortNumber number) const;
    Duration uptime_of(NodeIndex node) const;
    wire::Status run_vendor_class(PortIndex arrival, wire::Mad& mad);

    wire::Status read_register(PortIndex arrival, std::uint32_t id, wire::Mad& mad);
    wire::PhyStatistics statistics_of(PortIndex port, wire::PhyStatistics request);

    const EventLoop& loop_;
    const Hardware& hardware_;
    Traffic& traffic_;
    TimePoint started_ = loop_.now();
    std::map<NodeIndex, TimePoint> booted_;
    unsigned clears_ = 0;
};

}  // namespace weft::sim
