// The section qos of a policy: rules that give paths their service levels, and lane tables that are written
// as they stand. Both mean what they do in OpenSM, so that a site's own carry over.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "wire/lanes.hpp"

namespace weft::config {

constexpr std::size_t most_path_rules = 1024;  // every path query tries them in turn
constexpr std::size_t most_qos_ranges = 100'000;
constexpr unsigned last_qos_class = 0xfff;
constexpr unsigned last_packet_life = 63;

class NumberSet {
public:
    struct Range {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        auto operator<=>(const Range&) const = default;
    };
    using NumberParser = std::optional<std::uint64_t>(std::string_view);

    NumberSet() = default;
    explicit NumberSet(std::vector<Range> ranges);
    // "7-9, 0x11", with no number above `most`.
    static Result<NumberSet> parse(std::string_view text, std::uint64_t most,
                                   NumberParser& parse_one = parse_unsigned);

    const std::vector<Range>& ranges() const { return ranges_; }  // in order, and apart
    bool empty() const { return ranges_.empty(); }
    bool contains(std::uint64_t number) const;
    NumberSet with(const NumberSet& other) const;
    NumberSet without_membership_bit() const;  // of P_Keys

    bool operator==(const NumberSet&) const = default;

private:
    std::vector<Range> ranges_;
};

// The ports at one end of a path. With nothing in it, any.
struct PathEnds {
    NumberSet guids;
    NumberSet members_of;  // P_Keys
    bool hosts = false;
    bool switches = false;
    bool routers = false;
    bool self = false;

    bool empty() const { return *this == PathEnds{}; }
    bool operator==(const PathEnds&) const = default;
};

struct PathRule {
    // A query fits if it has one of the values of each that is not empty.
    NumberSet service_ids;
    NumberSet pkeys;
    NumberSet qos_classes;
    PathEnds source;
    PathEnds destination;

    std::optional<std::uint8_t> service_level;  // in place of the partition's
    std::optional<unsigned> mtu_bytes;          // at most, as is the rate
    std::optional<BitRate> rate;
    std::optional<std::uint8_t> packet_life;

    bool fits_every_query() const {
        return service_ids.empty() && pkeys.empty() && qos_classes.empty() && source.empty() &&
               destination.empty();
    }
    std::size_t range_count() const;
    bool operator==(const PathRule&) const = default;
};

using Arbitration = std::vector<wire::VlArbEntry>;

struct LaneTables {
    wire::Sl2VlTable sl2vl;
    Arbitration vlarb_low;
    Arbitration vlarb_high;
    std::uint8_t high_limit = 0;

    static LaneTables of_opensm();  // its defaults
    // A port with fewer lanes takes the low bits of each lane's number.
    LaneTables folded_to(unsigned lanes) const;
    bool serves(std::uint8_t service_level) const;  // its lane has a weight
    // Queries to the manager and its reading of counters travel on service level 0.
    Result<> check() const;

    bool operator==(const LaneTables&) const = default;
};

constexpr wire::Lane dropping_lane{15};

Result<wire::Sl2VlTable> parse_sl2vl(std::string_view text);   // "0,1,2"; the other levels get lane 0
Result<Arbitration> parse_arbitration(std::string_view text);  // "0:64,1:128"

enum class PortKind : std::uint8_t { host, switch_port, switch_port0, router };
using LaneTablesByKind = std::array<LaneTables, 4>;

struct Qos {
    std::vector<PathRule> rules;  // the first that fits counts
    std::optional<LaneTablesByKind> lanes;

    const LaneTables& lanes_of(PortKind kind) const {
        return lanes.value().at(static_cast<std::size_t>(kind));
    }
    bool operator==(const Qos&) const = default;
};

using QosPtr = std::shared_ptr<const Qos>;

}  // namespace weft::config
