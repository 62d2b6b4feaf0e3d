#include "history/measures.hpp"

#include <algorithm>
#include <array>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "history/port_report.hpp"

namespace weft::history {
namespace {

static_assert(std::ranges::all_of(all_measures,
                                  [](const MeasureInfo& info) { return &describe(info.measure) == &info; }),
              "all_measures must follow the order of the enum");

constexpr Duration scoring_period = 10s;
// What a port could have sent in one tick of XmitWait. This is the figure of NVIDIA's Quantum switches.
constexpr double bytes_per_wait_tick = 8;

// One end of a link, and its far end if that is known.
class LinkView {
public:
    LinkView(const Image& image, fabric::PortIndex port)
        : image_(image), port_(port), peer_((*image.fabric)[port].peer) {}

    // Both ends count the same bytes. The higher figure has lost less to a clear or to saturation.
    std::optional<double> utilization() const {
        return percent_of_link((*image_.fabric)[port_],
                               std::max(here(Counter::xmit_bytes), there(Counter::rcv_bytes)));
    }

    // An overrun means that the far end was sent more than it gave credit for, so it counts against this end.
    double integrity(const Weights& weights) const {
        using enum Counter;
        return points(weights.symbol_error, here(symbol_errors)) +
               points(weights.link_error_recovery, here(link_error_recoveries)) +
               points(weights.link_down, here(link_downs)) + points(weights.rcv_error, here(rcv_errors)) +
               points(weights.local_link_integrity_error, here(local_link_integrity_errors)) +
               points(weights.excessive_buffer_overrun, there(excessive_buffer_overruns));
    }

    double congestion(const Weights& weights) const {
        const double unsent = here(Counter::xmit_wait).value_or(0) * bytes_per_wait_tick;
        const double sent = here(Counter::xmit_bytes).value_or(0);
        const double stalled_percent = unsent > 0 ? 100 * unsent / (sent + unsent) : 0;
        return weights.stalled_percent * stalled_percent +
               points(weights.xmit_discard, here(Counter::xmit_discards));
    }

    std::optional<double> packet_rate() const {
        return std::max(here(Counter::xmit_packets), there(Counter::rcv_packets));
    }

    double discards() const {
        const double lost = here(Counter::xmit_discards).value_or(0);
        return lost > 0 ? 100 * lost / (lost + here(Counter::xmit_packets).value_or(0)) : 0;
    }

    // VL15 has no flow control, so it drops where other lanes wait.
    double sma_congestion(const Weights& weights) const {
        return points(weights.vl15_drop, here(Counter::vl15_dropped));
    }

    double security() const {
        return points(1, here(Counter::xmit_constraint_errors)) +
               points(1, there(Counter::rcv_constraint_errors));
    }

    double routing() const { return points(1, here(Counter::rcv_switch_relay_errors)); }

private:
    static double points(double weight, std::optional<double> per_second) {
        return weight * per_second.value_or(0) * to_seconds(scoring_period);
    }
    std::optional<double> here(Counter counter) const { return rate_per_second(image_, port_, counter); }
    std::optional<double> there(Counter counter) const {
        return peer_ ? rate_per_second(image_, *peer_, counter) : std::nullopt;
    }

    const Image& image_;
    fabric::PortIndex port_;
    std::optional<fabric::PortIndex> peer_;
};

}  // namespace

Result<Measure> parse_measure(std::string_view text) {
    std::string name = to_lower(trim(text));
    std::ranges::replace(name, '-', '_');
    if (name == "utilisation") return Measure::utilization;
    std::vector<std::string_view> names;
    for (const MeasureInfo& info : all_measures) {
        if (name == info.name || name == info.field) return info.measure;
        names.push_back(info.name);
    }
    return fail(ErrorCode::invalid_argument, "unknown measure {}; {}", in_quotes(text), suggest(name, names));
}

std::optional<double> threshold_of(Measure measure, const Thresholds& thresholds) {
    const auto member = describe(measure).threshold;
    if (!member || thresholds.*member == 0) return std::nullopt;
    return thresholds.*member;
}

std::optional<double> measure_port(const Image& image, fabric::PortIndex port, Measure measure,
                                   const Weights& weights) {
    const LinkView link{image, port};
    if (measure == Measure::utilization) return link.utilization();
    if (measure == Measure::packet_rate) return link.packet_rate();
    if (!image.readings[port].has_deltas()) return std::nullopt;
    switch (measure) {
        case Measure::discards: return link.discards();
        case Measure::integrity: return link.integrity(weights);
        case Measure::congestion: return link.congestion(weights);
        case Measure::sma_congestion: return link.sma_congestion(weights);
        case Measure::security: return link.security();
        case Measure::routing: return link.routing();
        default: return std::nullopt;
    }
}

}  // namespace weft::history
