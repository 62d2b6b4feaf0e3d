// What ports are judged by. Each measure judges one end of a link, with the help of the other end's counters.
//
// Scores count events per ten seconds, whatever an image spans, so those of all images compare.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "history/criteria.hpp"
#include "history/image.hpp"

namespace weft::history {

enum class Measure : std::uint8_t {
    utilization,     // percent of the data rate, in the direction away from this end
    packet_rate,     // packets a second, in that direction
    discards,        // percent of the packets for that direction that were given up
    integrity,       // a score of the errors in what this end receives
    congestion,      // a score of how long this end waited to send, and what it gave up on
    sma_congestion,  // a score of the management packets that it dropped
    bubble,          // never has a value: InfiniBand does not count idle time within packets
    security,        // a score of the packets from this end that broke a partition's rules
    routing,         // a score of the packets that this end received and could not forward
};

struct MeasureInfo {
    Measure measure;
    std::string_view name;                       // permanent, as is the next
    std::string_view field;                      // of its value in the API, with the unit
    unsigned Thresholds::* threshold = nullptr;  // of an error category that InfiniBand has
};

// In the order of the enum.
inline constexpr auto all_measures = std::to_array<MeasureInfo>({
    {Measure::utilization, "utilization", "utilization_percent"},
    {Measure::packet_rate, "packet_rate", "packets_per_second"},
    {Measure::discards, "discards", "discards_percent"},
    {Measure::integrity, "integrity", "integrity_score", &Thresholds::integrity},
    {Measure::congestion, "congestion", "congestion_score", &Thresholds::congestion},
    {Measure::sma_congestion, "sma_congestion", "sma_congestion_score", &Thresholds::sma_congestion},
    {Measure::bubble, "bubble", "bubble_score"},
    {Measure::security, "security", "security_score", &Thresholds::security},
    {Measure::routing, "routing", "routing_score", &Thresholds::routing},
});

inline constexpr std::array error_categories{Measure::integrity, Measure::congestion, Measure::sma_congestion,
                                             Measure::bubble,    Measure::security,   Measure::routing};

constexpr const MeasureInfo& describe(Measure measure) {
    return all_measures[static_cast<std::size_t>(measure)];
}
constexpr std::string_view to_string(Measure measure) {
    return describe(measure).name;
}
Result<Measure> parse_measure(std::string_view text);
std::vector<std::string_view> measure_names();

constexpr bool is_supported(Measure measure) {
    return measure != Measure::bubble;
}

// The score from which a port is in trouble. Nothing if the measure has none, or it is set to 0.
std::optional<double> threshold_of(Measure measure, const Thresholds& thresholds);

// The data that went from a port to the far end of its link.
struct Sent {
    double bytes_per_second = 0;
    bool is_of_level = false;   // and not of the whole port
    bool is_saturated = false;  // so this is a lower bound
};

// The part of the ports' traffic that a query is about: all of it, or a virtual fabric's.
struct Share {
    // What can be attributed to it on a link that all the others use too.
    enum class OfSharedLinks : std::uint8_t { everything, its_level, nothing };

    std::optional<std::uint8_t> service_level;
    OfSharedLinks of_shared_links = OfSharedLinks::everything;
    PKey partition;
};

// The one formula of each measure, for whole ports and for a virtual fabric's share of them. Given a service
// level, it takes that level's data and its lane's waiting from the devices that count them apart.
class Scorer {
public:
    Scorer(const Image& image, const Weights& weights, Share share = {});

    // Nothing if the image has no deltas to judge by.
    std::optional<double> operator()(fabric::PortIndex port, Measure measure) const;
    // Of `discards` or an error category, and 0 for what is not known. Cheaper, for sums over many ports.
    double score(fabric::PortIndex port, Measure measure) const;
    std::optional<Sent> sent_from(fabric::PortIndex port) const;
    // Its counters cannot tell the share's traffic from that of others, so it has no load.
    bool is_shared(fabric::PortIndex port) const;
    bool owns_all_of(fabric::PortIndex port) const;  // all that its link carries is the share's

    // Null where the port counts only the whole, or no level was given.
    const PartColumns* part_at(fabric::PortIndex port, Split split) const;
    const Image& image() const { return image_; }

private:
    std::optional<Sent> bytes_at(fabric::PortIndex port, Split split) const;
    double integrity(fabric::PortIndex port) const;
    double congestion(fabric::PortIndex port) const;
    double stalled_percent(fabric::PortIndex port) const;
    double count(fabric::PortIndex port, Counter counter) const;
    double count_at_peer(fabric::PortIndex port, Counter counter) const;

    bool has_other_user(fabric::PortIndex port, bool on_the_level) const;

    const Image& image_;
    Weights weights_;
    std::optional<std::uint8_t> level_;
    Share::OfSharedLinks of_shared_links_;
    PKey partition_;
    std::vector<PKey> on_other_levels_;  // sorted
    const PartColumns* xmit_of_level_ = nullptr;
    const PartColumns* rcv_of_level_ = nullptr;
};

}  // namespace weft::history
