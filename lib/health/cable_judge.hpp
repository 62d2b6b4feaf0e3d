// Judges cables by what their two ends count. One burst of errors marks none bad: it takes several readings
// of the last few, or several slots of the last hours. It remembers only the cables that have had errors.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "health/cable_ends.hpp"
#include "history/image.hpp"

namespace weft::health {

struct CableFault {
    std::string evidence;  // "a BER of up to 1.2e-09 at leaf01:3, in 3 of the last 6 readings"
    int severity = 0;      // 20 more than the exponent of an error rate, and the like for other faults
};

struct ErrorRates {
    double short_window = 0;  // the BER, at the worse end
    double long_window = 0;
    std::uint64_t errors = 0;  // in the long window, as are the recoveries
    std::uint64_t recoveries = 0;
    std::size_t flaps = 0;  // in a day
    bool is_stuck = false;  // a counter of errors is at its top, so more would go unseen
};

class CableJudge {
public:
    struct Window {
        std::size_t length;
        std::size_t needed;  // so many of its parts must be over the limit
        double factor;       // of the limit
    };
    static constexpr Window readings{.length = 6, .needed = 3, .factor = 10};
    static constexpr Window slots{.length = 12, .needed = 4, .factor = 1};
    static constexpr Duration slot_length = 10min;
    static constexpr std::uint64_t least_errors = 5;
    static constexpr std::size_t flaps_in_a_day = 3;
    // Fast links send again what FEC could not correct. What they do not shows in the other counters.
    static constexpr std::uint64_t blocks_for_an_error = 10'000;

    struct Review {
        std::map<CableEnds, CableFault> faults;
        std::set<CableEnds> unclean;  // in this image, by a tenth of the limit, or for all that is known
    };

    void set_limit(double errors_per_bit) { limit_ = errors_per_bit; }
    // They count with the next image.
    void add_uncorrectable_blocks(CableEnds cable, fabric::PortId end, std::uint64_t blocks);
    Review review(const history::Image& image);
    // Port 0 stands for its whole switch.
    void excuse_losses(fabric::PortId end) { excused_until_[end] = watched_ + (2 * slot_span_); }
    void forget(CableEnds cable) { tracks_.erase(cable); }
    std::map<CableEnds, ErrorRates> rates() const;

private:
    // One reading or one slot. The arrays go by end.
    struct Tally {
        std::uint64_t number = 0;
        double bits = 0;
        std::array<std::uint64_t, 2> errors{};
        std::array<std::uint64_t, 2> uncorrectable{};
        std::uint64_t recoveries = 0;

        std::uint64_t errors_at(std::size_t end) const {
            return std::max(errors.at(end), uncorrectable.at(end) / blocks_for_an_error);
        }
        std::uint64_t most_errors() const { return std::max(errors_at(0), errors_at(1)); }
        bool is_over(double limit) const;
    };
    using Tallies = std::vector<Tally>;  // oldest first, without those that would be empty

    struct Track {
        Tallies by_reading;
        Tallies by_slot;
        std::array<std::uint64_t, 2> new_uncorrectable{};
        std::array<std::uint64_t, 2> went_down_in{};  // the reading; 0 for none
        std::vector<Duration> flaps;

        bool is_stuck = false;
    };

    bool count_errors(Track& track, const history::Image& image, fabric::PortIndex port) const;
    bool count_flap(Track& track, const history::Image& image, fabric::PortIndex port) const;
    std::optional<CableFault> fault_of(const Track& track, const fabric::Fabric& fabric,
                                       fabric::PortIndex port) const;
    bool expire(Track& track) const;

    double limit_ = 0;
    std::uint64_t reading_ = 0;
    std::uint64_t slot_ = 0;
    Duration slot_span_ = slot_length;
    Duration slot_began_{};
    Duration watched_{};
    std::map<CableEnds, Track> tracks_;
    std::map<fabric::PortId, Duration> excused_until_;
};

// Both ends have deltas from an interval in which the link stayed up.
bool has_steady_readings(const history::Image& image, fabric::PortIndex port);

}  // namespace weft::health
