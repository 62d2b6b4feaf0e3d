#include "history/measures.hpp"

#include <algorithm>
#include <array>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "fabric/cables.hpp"
#include "history/port_report.hpp"

namespace weft::history {
namespace {

static_assert(std::ranges::all_of(all_measures,
                                  [](const MeasureInfo& info) { return &describe(info.measure) == &info; }),
              "all_measures must follow the order of the enum");

constexpr Duration scoring_period = 10s;

double per_scoring_period(std::uint64_t delta, const Reading& reading) {
    if (!reading.has_deltas()) return 0;
    return static_cast<double>(delta) * to_seconds(scoring_period) / to_seconds(reading.period);
}

double percent_of(double part, double whole) {
    return part > 0 ? 100 * part / std::max(part, whole) : 0;
}

// 8x and 12x are not expected of a link: devices enable them that have no connector for them.
unsigned lanes_down(const fabric::Port& port, const fabric::Port& peer) {
    constexpr unsigned width_4x = 0x02;
    constexpr unsigned width_2x = 0x10;
    const unsigned enabled = port.widths_enabled & peer.widths_enabled;
    unsigned expected = 1;
    if ((enabled & width_2x) != 0) expected = 2;
    if ((enabled & width_4x) != 0) expected = 4;
    return port.rate.lanes == 0 ? 0 : expected - std::min<unsigned>(expected, port.rate.lanes);
}

}  // namespace

Result<Measure> parse_measure(std::string_view text) {
    std::string name = to_lower(trim(text));
    std::ranges::replace(name, '-', '_');
    if (name == "utilisation") return Measure::utilization;
    for (const MeasureInfo& info : all_measures) {
        if (name == info.name || name == info.field) return info.measure;
    }
    return fail(ErrorCode::invalid_argument, "unknown measure {}; {}", in_quotes(text),
                suggest(name, measure_names()));
}

std::vector<std::string_view> measure_names() {
    std::vector<std::string_view> names(all_measures.size());
    std::ranges::transform(all_measures, names.begin(), &MeasureInfo::name);
    return names;
}

std::optional<double> threshold_of(Measure measure, const Thresholds& thresholds) {
    const auto member = describe(measure).threshold;
    if (!member || thresholds.*member == 0) return std::nullopt;
    return thresholds.*member;
}

Scorer::Scorer(const Image& image, const Weights& weights, Share share)
    : image_(image),
      weights_(weights),
      level_(share.service_level),
      of_shared_links_(share.of_shared_links),
      partition_(share.partition) {
    if (!level_) return;
    xmit_of_level_ = image.find({Split::xmit_bytes_by_level, *level_});
    rcv_of_level_ = image.find({Split::rcv_bytes_by_level, *level_});
    if (of_shared_links_ != Share::OfSharedLinks::nothing || !image.virtual_fabrics) return;
    for (const fabric::VirtualFabric& tenant : *image.virtual_fabrics) {
        if (tenant.service_level != level_) on_other_levels_.push_back(tenant.pkey.base());
    }
    std::ranges::sort(on_other_levels_);
}

// In ten seconds. What is not known adds nothing to a score. Inline, since nearly all counts are 0.
inline double Scorer::count(fabric::PortIndex port, Counter counter) const {
    const std::uint64_t delta = image_.deltas[counter][port];
    return delta == 0 ? 0 : per_scoring_period(delta, image_.readings[port]);
}

inline double Scorer::count_at_peer(fabric::PortIndex port, Counter counter) const {
    const std::optional<fabric::PortIndex>& peer = (*image_.fabric)[port].peer;
    return peer ? count(*peer, counter) : 0;
}

std::optional<double> Scorer::operator()(fabric::PortIndex port, Measure measure) const {
    using enum Counter;
    const fabric::Port& link = (*image_.fabric)[port];
    if (measure == Measure::utilization) {
        const std::optional<Sent> sent = sent_from(port);
        return sent ? percent_of_link(link, sent->bytes_per_second) : std::nullopt;
    }
    if (measure == Measure::packet_rate) {
        // No device counts packets by service level.
        if (!owns_all_of(port)) return std::nullopt;
        return std::max(rate_per_second(image_, port, xmit_packets),
                        link.peer ? rate_per_second(image_, *link.peer, rcv_packets) : std::nullopt);
    }
    if (!is_supported(measure) || !image_.readings[port].has_deltas()) return std::nullopt;
    return score(port, measure);
}

double Scorer::score(fabric::PortIndex port, Measure measure) const {
    using enum Counter;
    if (!image_.readings[port].has_deltas()) return 0;
    switch (measure) {
        case Measure::discards: {
            const double lost = count(port, xmit_discards);
            return lost > 0 ? percent_of(lost, lost + count(port, xmit_packets)) : 0;
        }
        case Measure::integrity: return integrity(port);
        case Measure::congestion: return congestion(port);
        // VL15 has no flow control, so it drops where other lanes wait.
        case Measure::sma_congestion: return weights_.vl15_drop * count(port, vl15_dropped);
        case Measure::security:
            return count(port, xmit_constraint_errors) + count_at_peer(port, rcv_constraint_errors);
        case Measure::routing: return count(port, rcv_switch_relay_errors);
        default: return 0;
    }
}

// On a host's link, only partitions in which the host's membership is as high count as other users. The
// default one never does.
bool Scorer::has_other_user(fabric::PortIndex port, bool on_the_level) const {
    const fabric::Fabric& fabric = *image_.fabric;
    if (joins_switches(fabric, port)) return true;
    const fabric::PortIndex host = fabric[port].is_end_port() ? port : fabric[port].peer.value_or(port);
    if (!image_.keys) return false;
    const fabric::PKeyTable& table = (*image_.keys)[host];
    const bool is_full =
        partition_.base() != default_partition && table.key_for(partition_).value_or(PKey{}).is_full();
    return image_.readings[host].changed_tenant || std::ranges::any_of(table.entries(), [&](PKey key) {
               return key.is_valid() && key.base() != partition_.base() && key.base() != default_partition &&
                      (key.is_full() || !is_full) &&
                      !(on_the_level && std::ranges::binary_search(on_other_levels_, key.base()));
           });
}

bool Scorer::owns_all_of(fabric::PortIndex port) const {
    return of_shared_links_ == Share::OfSharedLinks::everything || !has_other_user(port, false);
}

bool Scorer::is_shared(fabric::PortIndex port) const {
    if (owns_all_of(port)) return false;
    if (of_shared_links_ == Share::OfSharedLinks::nothing && has_other_user(port, true)) return true;
    const std::optional<fabric::PortIndex> peer = (*image_.fabric)[port].peer;
    return part_at(port, Split::xmit_bytes_by_level) == nullptr &&
           (!peer || part_at(*peer, Split::rcv_bytes_by_level) == nullptr);
}

// Both ends count the same bytes. A count of the service level comes before one of the whole port, and
// of two alike the higher has lost less to a clear or to saturation.
std::optional<Sent> Scorer::sent_from(fabric::PortIndex port) const {
    if (is_shared(port)) return std::nullopt;
    const std::optional<fabric::PortIndex> peer = (*image_.fabric)[port].peer;
    const std::optional<Sent> here = bytes_at(port, Split::xmit_bytes_by_level);
    const std::optional<Sent> there = peer ? bytes_at(*peer, Split::rcv_bytes_by_level) : std::nullopt;
    if (!here || !there) return here ? here : there;
    return std::max(*here, *there, [](const Sent& one, const Sent& other) {
        return std::pair{one.is_of_level, one.bytes_per_second} <
               std::pair{other.is_of_level, other.bytes_per_second};
    });
}

const PartColumns* Scorer::part_at(fabric::PortIndex port, Split split) const {
    if (!level_ || !image_.readings[port].splits.contains(split)) return nullptr;
    if (split == Split::xmit_bytes_by_level) return xmit_of_level_;
    if (split == Split::rcv_bytes_by_level) return rcv_of_level_;
    const std::optional<wire::Lane> lane = image_.lane_of(port, *level_);
    return lane ? image_.find({split, lane->value()}) : nullptr;
}

inline std::optional<Sent> Scorer::bytes_at(fabric::PortIndex port, Split split) const {
    const Reading& reading = image_.readings[port];
    const Counter whole = whole_of(split);
    if (!reading.has_deltas() || !reading.supported.contains(whole)) return std::nullopt;
    const PartColumns* part = part_at(port, split);
    const std::uint64_t bytes = part ? part->deltas[port] : image_.deltas[whole][port];
    return Sent{.bytes_per_second = static_cast<double>(bytes) / to_seconds(reading.period),
                .is_of_level = part != nullptr,
                .is_saturated = part ? part->saturated[port] != 0 : reading.saturated.contains(whole)};
}

// An overrun means that the far end was sent more than it gave credit for, so it counts against this end.
double Scorer::integrity(fabric::PortIndex port) const {
    using enum Counter;
    const fabric::Port& link = (*image_.fabric)[port];
    return weights_.symbol_error * count(port, symbol_errors) +
           weights_.link_error_recovery * count(port, link_error_recoveries) +
           weights_.link_down * count(port, link_downs) + weights_.rcv_error * count(port, rcv_errors) +
           weights_.local_link_integrity_error * count(port, local_link_integrity_errors) +
           weights_.excessive_buffer_overrun * count_at_peer(port, excessive_buffer_overruns) +
           (link.peer ? weights_.lane_down * lanes_down(link, (*image_.fabric)[*link.peer]) : 0);
}

double Scorer::congestion(fabric::PortIndex port) const {
    using enum Counter;
    double points = weights_.stalled_percent * stalled_percent(port);
    // The other signs are the whole port's, and would blame a lane for its neighbours.
    if (part_at(port, Split::xmit_wait_by_lane)) return points;
    if (const double ticks = count(port, xmit_time_congested); ticks > 0) {
        const double held = ticks * image_.readings[port].bytes_per_wait_tick;
        points += weights_.congested_percent * percent_of(held, held + count(port, xmit_bytes));
    }
    if (const double marks = count_at_peer(port, rcv_fecn_packets); marks > 0) {
        points += weights_.marked_percent * percent_of(marks, count_at_peer(port, rcv_packets));
    }
    // A BECN blames the host that it is addressed to. A switch only passes it on.
    if (const double marks = count(port, rcv_becn_packets);
        marks > 0 && !image_.fabric->node_of(port).is_switch()) {
        points += weights_.marked_percent * percent_of(marks, count(port, rcv_packets));
    }
    if (const double lost = count(port, xmit_discards); lost > 0) {
        const double for_other_causes = count(port, inactive_discards) + count(port, mtu_discards);
        points += weights_.xmit_discard * std::max(0.0, lost - for_other_causes);
    }
    return points;
}

// A lane's waiting is set against its level's data, and the whole port's against the whole port's.
double Scorer::stalled_percent(fabric::PortIndex port) const {
    const Reading& reading = image_.readings[port];
    const PartColumns* lane = part_at(port, Split::xmit_wait_by_lane);
    const std::uint64_t ticks = lane ? lane->deltas[port] : image_.deltas[Counter::xmit_wait][port];
    if (ticks == 0) return 0;
    const PartColumns* level = lane ? part_at(port, Split::xmit_bytes_by_level) : nullptr;
    const std::uint64_t sent = level ? level->deltas[port] : image_.deltas[Counter::xmit_bytes][port];
    const double unsent = static_cast<double>(ticks) * reading.bytes_per_wait_tick;
    return percent_of(unsent, unsent + static_cast<double>(sent));
}

}  // namespace weft::history
