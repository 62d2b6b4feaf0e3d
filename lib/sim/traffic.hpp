// Data traffic. It follows the tables that were written and turns into rates on the counters; no packet is
// simulated. Routes are traced again only when the fabric has changed and someone looks.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/units.hpp"
#include "sim/congestion.hpp"
#include "sim/counters.hpp"
#include "sim/streams.hpp"

namespace weft::sim {

using FlowId = Id<struct FlowIdTag, std::uint32_t>;

constexpr std::uint32_t packet_bytes = 2048;

struct Flow {
    PortName source;
    PortName destination;
    BitRate rate;
    PKey partition = default_partition;  // the source sends as the kind of member that it is
    std::uint8_t service_level = 0;
    std::optional<PKey> forged_key;  // sent in the partition's place, whatever the source's table holds
};

// Counted at the port that receives, while its link is up.
struct CableErrors {
    std::uint64_t symbol_errors = 20;
    std::uint64_t rcv_errors = 2;
    std::uint64_t recoveries = 0;
    std::uint64_t fec_corrected = 0;
    std::uint64_t fec_uncorrectable = 0;
    std::uint32_t per_seconds = 1;
};

class Traffic {
public:
    Traffic(EventLoop& loop, const Hardware& hardware, std::uint64_t seed, OnDrop on_drop)
        : loop_(loop),
          hardware_(hardware),
          seed_(seed),
          on_drop_(std::move(on_drop)),
          counters_(loop, hardware.ports().size()) {}

    // A flow that cannot get through moves no data. It tries once a second, and the port that drops the
    // packet counts that, and reports a bad key.
    FlowId add_flow(const Flow& flow);
    void remove_flow(FlowId flow);
    // Each host sends to a few others with which it shares a partition, at about this share of its link.
    void set_background(double load);
    // Several such hosts send all they can to this port, which cannot quite keep up with its own link.
    void set_hot_spot(const std::optional<PortName>& victim);
    // For those two kinds of traffic, in place of the path records that real hosts would ask for.
    void set_service_level(PKey partition, std::uint8_t service_level);
    void set_cable_errors(const PortName& port, CableErrors errors);

    CableErrors cable_errors(const PortName& port) const;

    Counters& counters();  // with the rates of the fabric as it is now
    void count_event(PortIndex port, wire::PortCounter counter) { counters_.add(port, counter, 1); }
    Congestion& congestion() { return congestion_; }
    void write_congestion_logs();  // up to now
    void before_change();

private:
    struct FixedFlow {
        PortIndex source;
        PortIndex destination;
        Flow flow;
        Timer next_try;
    };

    struct LinkLoad {  // in bytes a second
        std::uint64_t offered = 0;
        std::uint64_t carried = 0;
        std::uint64_t held_back = 0;  // by a bottleneck here or further on
        std::map<std::uint8_t, std::uint64_t> carried_by_level;
        std::map<std::uint8_t, std::uint64_t> held_back_by_lane;
    };

    PacketTrace trace_of(const FixedFlow& fixed) const;
    void keep_trying(FixedFlow& fixed);
    void before_new_traffic();
    void trace();
    std::vector<Stream> trace_streams();
    std::uint64_t intake_of(PortIndex exit) const;
    void share_links(const std::vector<Stream>& streams, Indexed<PortIndex, LinkLoad>& loads);
    Reaction mark(const Stream& stream, std::size_t bottleneck, std::uint64_t carried);
    void count_load(PortIndex exit, const LinkLoad& load);

    EventLoop& loop_;
    const Hardware& hardware_;
    std::uint64_t seed_;
    OnDrop on_drop_;
    Counters counters_;
    Congestion congestion_{loop_, hardware_};
    std::map<FlowId, FixedFlow> flows_;
    std::uint32_t last_flow_ = 0;
    double background_load_ = 0;
    std::optional<PortIndex> hot_spot_;
    std::map<PortIndex, CableErrors> cable_errors_;
    std::map<PKey, std::uint8_t> service_levels_;
    bool has_started_ = false;
    std::optional<TimePoint> changed_at_;  // if the rates are out of date
};

}  // namespace weft::sim
