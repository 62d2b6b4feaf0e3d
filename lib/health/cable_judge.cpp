#include "health/cable_judge.hpp"

#include <cmath>
#include <utility>

#include "base/units.hpp"
#include "fabric/names.hpp"

namespace weft::health {
namespace {

using fabric::PortIndex;
using history::Counter;
using history::Image;

constexpr Duration day = 24h;
constexpr int severity_of_retraining = 9;

// One fault moves several of these, so they are not added up. Remote physical errors and discards are left
// out: they are another link's doing.
constexpr std::array error_counters{Counter::symbol_errors, Counter::rcv_errors,
                                    Counter::local_link_integrity_errors};

bool is_stuck(const history::Reading& reading) {
    return !reading.saturated.empty() && std::ranges::any_of(error_counters, [&](Counter counter) {
        return reading.saturated.contains(counter);
    });
}

std::array<PortIndex, 2> ends_of(const Image& image, PortIndex port) {
    return {port, *(*image.fabric)[port].peer};
}

}  // namespace

// A link counts errors while it trains, and a reboot starts it with any.
bool has_steady_readings(const Image& image, PortIndex port) {
    return std::ranges::all_of(ends_of(image, port),
                               [&](PortIndex end) {
                                   const history::Reading& reading = image.readings[end];
                                   return !reading.unexpected_clear && !reading.is_first &&
                                          image.deltas[Counter::link_downs][end] == 0;
                               }) &&
           std::ranges::any_of(ends_of(image, port),
                               [&](PortIndex end) { return image.readings[end].has_deltas(); });
}

bool CableJudge::Tally::is_over(double limit) const {
    return most_errors() >= least_errors && static_cast<double>(most_errors()) > limit * bits;
}

void CableJudge::add_uncorrectable_blocks(CableEnds cable, fabric::PortId end, std::uint64_t blocks) {
    if (blocks > 0) tracks_[cable].new_uncorrectable.at(end == cable.one ? 0 : 1) += blocks;
}

// Whether it is unclean.
bool CableJudge::count_errors(Track& track, const Image& image, PortIndex port) const {
    const auto bits_per_second = static_cast<double>((*image.fabric)[port].rate.data().bits_per_second);
    const std::array<std::uint64_t, 2> uncorrectable = std::exchange(track.new_uncorrectable, {});
    if (!has_steady_readings(image, port) || bits_per_second == 0) return false;

    Tally now{.number = reading_, .uncorrectable = uncorrectable};
    for (std::size_t end = 0; const PortIndex at : ends_of(image, port)) {
        now.bits = std::max(now.bits, bits_per_second * to_seconds(image.readings[at].period));
        for (const Counter counter : error_counters)
            now.errors.at(end) = std::max(now.errors.at(end), image.deltas[counter][at]);
        now.recoveries = std::max(now.recoveries, image.deltas[Counter::link_error_recoveries][at]);
        ++end;
    }
    if (now.most_errors() > 0 || now.recoveries > 0) {
        track.by_reading.push_back(now);
    } else if (std::ranges::max(uncorrectable) == 0) {
        return false;
    }

    if (track.by_slot.empty() || track.by_slot.back().number != slot_)
        track.by_slot.push_back({.number = slot_, .bits = bits_per_second * to_seconds(slot_span_)});
    Tally& slot = track.by_slot.back();
    for (const std::size_t end : {0, 1}) {
        slot.errors.at(end) += now.errors.at(end);
        slot.uncorrectable.at(end) += uncorrectable.at(end);
    }
    slot.recoveries += now.recoveries;
    return now.recoveries > 0 || now.is_over(limit_) || slot.is_over(limit_ / 10);
}

// A reboot clears the counters of its own end, so only a flap counts at both. A host's link may bounce as its
// driver loads. Flaps within a slot are one, as when a cable is reseated; the damper deals with quicker ones.
bool CableJudge::count_flap(Track& track, const Image& image, PortIndex port) const {
    for (std::size_t end = 0; const PortIndex at : ends_of(image, port)) {
        const fabric::PortId id = image.fabric->id_of(at);
        if (excused_until_.contains(id) || excused_until_.contains({id.node, PortNumber{0}})) {
            track.went_down_in = {};
            return false;
        }
        if (image.deltas[Counter::link_downs][at] > 0) track.went_down_in.at(end) = reading_;
        ++end;
    }

    if (std::ranges::min(track.went_down_in) == 0) return false;
    track.went_down_in = {};
    if (track.flaps.empty() || watched_ - track.flaps.back() >= slot_length) track.flaps.push_back(watched_);
    return true;
}

std::optional<CableFault> CableJudge::fault_of(const Track& track, const fabric::Fabric& fabric,
                                               PortIndex port) const {
    const auto judge = [&](const Tallies& tallies, Window window,
                           std::string_view parts) -> std::optional<CableFault> {
        Tallies over;
        std::ranges::copy_if(tallies, std::back_inserter(over),
                             [&](const Tally& tally) { return tally.is_over(window.factor * limit_); });
        if (over.size() >= window.needed) {
            const Tally& worst = *std::ranges::max_element(over, {}, &Tally::most_errors);
            const double rate = static_cast<double>(worst.most_errors()) / worst.bits;
            const PortIndex end = worst.errors_at(0) >= worst.errors_at(1) ? port : *fabric[port].peer;
            return CableFault{
                fmt::format("a BER of up to {:.1e} at {}, and over {:.0e} in {} of the last {} {}", rate,
                            port_label(fabric, end), window.factor * limit_, over.size(), window.length,
                            parts),
                20 + static_cast<int>(std::floor(std::log10(rate)))};
        }
        const std::size_t retrained =
            std::ranges::count_if(tallies, [](const Tally& tally) { return tally.recoveries > 0; });
        if (retrained < window.needed) return std::nullopt;
        return CableFault{
            fmt::format("error recoveries in {} of the last {} {}", retrained, window.length, parts),
            severity_of_retraining};
    };
    if (auto found = judge(track.by_reading, readings, "readings")) return found;
    if (auto found = judge(track.by_slot, slots, "spans of " + format_duration(slot_span_))) return found;
    if (track.flaps.size() < flaps_in_a_day) return std::nullopt;
    return CableFault{fmt::format("it went down {} times in a day, without a reboot", track.flaps.size()),
                      severity_of_retraining};
}

// Whether nothing is left.
bool CableJudge::expire(Track& track) const {
    track.is_stuck = false;
    std::erase_if(track.by_reading,
                  [&](const Tally& tally) { return tally.number + readings.length <= reading_; });
    std::erase_if(track.by_slot, [&](const Tally& tally) { return tally.number + slots.length <= slot_; });
    std::erase_if(track.flaps, [&](Duration time) { return watched_ - time > day; });
    // The two ends are read at different moments, so one may count a loss an image before the other.
    for (std::uint64_t& reading : track.went_down_in) reading = reading + 1 < reading_ ? 0 : reading;
    return track.by_reading.empty() && track.by_slot.empty() && track.flaps.empty() &&
           std::ranges::max(track.went_down_in) == 0 && std::ranges::max(track.new_uncorrectable) == 0;
}

CableJudge::Review CableJudge::review(const Image& image) {
    const fabric::Fabric& fabric = *image.fabric;
    ++reading_;
    slot_span_ = std::max(slot_length, image.interval);
    const Duration elapsed = watched_ - slot_began_ + (image.interval / 2);
    if (elapsed >= slot_span_) {
        slot_ += elapsed / slot_span_;
        slot_began_ = watched_;
    }
    watched_ += image.end - image.start;
    for (auto track = tracks_.begin(); track != tracks_.end();)
        track = expire(track->second) ? tracks_.erase(track) : std::next(track);

    const auto follow = [&](Counter counter) {
        for (const PortIndex port : image.deltas[counter].nonzero_ports()) {
            if (fabric[port].peer) tracks_.try_emplace(CableEnds::of(fabric, port));
        }
    };
    std::ranges::for_each(error_counters, follow);
    follow(Counter::link_error_recoveries);
    follow(Counter::link_downs);

    Review review;
    std::erase_if(excused_until_, [&](const auto& excuse) { return excuse.second < watched_; });
    for (const PortIndex port : fabric.ports().indices()) {
        if (image.readings[port].unexpected_clear)
            excused_until_[fabric.id_of(port)] = watched_ + slot_length;
        if (!is_stuck(image.readings[port]) || !fabric[port].peer) continue;
        tracks_[CableEnds::of(fabric, port)].is_stuck = true;
        review.unclean.insert(CableEnds::of(fabric, port));
    }
    for (auto& [cable, track] : tracks_) {
        const std::optional<PortIndex> port = cable.find_in(fabric);
        if (!port) continue;
        const bool has_flapped = count_flap(track, image, *port);
        if (!count_errors(track, image, *port) && !has_flapped) continue;
        review.unclean.insert(cable);
        if (std::optional<CableFault> found = fault_of(track, fabric, *port))
            review.faults[cable] = *std::move(found);
    }
    return review;
}

std::map<CableEnds, ErrorRates> CableJudge::rates() const {
    const auto sum_of = [](const Tallies& tallies) {
        Tally sum;
        for (const Tally& tally : tallies) {
            sum.bits = tally.bits;
            for (const std::size_t end : {0, 1}) sum.errors.at(end) += tally.errors_at(end);
            sum.recoveries += tally.recoveries;
        }
        return sum;
    };
    const auto rate_of = [](const Tally& sum, double parts) {
        return sum.bits * parts > 0 ? static_cast<double>(sum.most_errors()) / (sum.bits * parts) : 0;
    };
    const double slots_watched =
        to_seconds(std::min<Duration>(watched_, (slot_span_ * (slots.length - 1)) + watched_ - slot_began_)) /
        to_seconds(slot_span_);
    std::map<CableEnds, ErrorRates> all;
    for (const auto& [cable, track] : tracks_) {
        const Tally sum = sum_of(track.by_slot);
        all[cable] = {rate_of(sum_of(track.by_reading),
                              static_cast<double>(std::min<std::uint64_t>(reading_, readings.length))),
                      rate_of(sum, slots_watched),
                      sum.most_errors(),
                      sum.recoveries,
                      track.flaps.size(),
                      track.is_stuck};
    }
    return all;
}

}  // namespace weft::health
