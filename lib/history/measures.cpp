#include "history/measures.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "history/port_report.hpp"

namespace weft::history {
namespace {

constexpr auto measure_names = std::to_array<std::string_view>({"utilization", "integrity", "congestion"});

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

std::string_view to_string(Measure measure) {
    return measure_names.at(static_cast<std::size_t>(measure));
}

Result<Measure> parse_measure(std::string_view text) {
    const std::string name = to_lower(trim(text));
    if (name == "utilisation") return Measure::utilization;
    const auto* found = std::ranges::find(measure_names, name);
    if (found != measure_names.end()) return static_cast<Measure>(found - measure_names.begin());
    return fail(ErrorCode::invalid_argument, "links cannot be ranked by {}; choose one of {}",
                in_quotes(text), fmt::join(measure_names, ", "));
}

std::optional<double> measure_port(const Image& image, fabric::PortIndex port, Measure measure,
                                   const Weights& weights) {
    const LinkView link{image, port};
    if (measure == Measure::utilization) return link.utilization();
    if (!image.readings[port].has_deltas()) return std::nullopt;
    return measure == Measure::integrity ? link.integrity(weights) : link.congestion(weights);
}

}  // namespace weft::history
