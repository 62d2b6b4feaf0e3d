#include "history/port_report.hpp"

#include "fabric/names.hpp"

namespace weft::history {

Result<PortReport> report_port(const Image& image, fabric::PortIndex port, Quantity quantity) {
    const Reading& reading = image.readings[port];
    const fabric::Port& link = (*image.fabric)[port];
    if (reading.status == ReadingStatus::withheld)
        return fail(ErrorCode::permission_denied,
                    "the counters of {} are withheld, since it may carry others' traffic too",
                    port_label(*image.fabric, port));
    if (!reading.has_totals()) {
        const auto cause = [&] {
            if (reading.status == ReadingStatus::no_response)
                return "it has never answered a request for them";
            if (link.number == PortNumber{0}) return "name one of the switch's ports, as in SWITCH:1";
            return "it has not been active";
        };
        return fail(ErrorCode::unavailable, "{} has no counters in this image: {}",
                    port_label(*image.fabric, port), cause());
    }

    PortReport report{.reading = reading};
    for (const CounterInfo& info : all_counters) {
        if (!reading.supported.contains(info.counter)) continue;
        if (quantity == Quantity::total) {
            report.counters[info.counter] = image.totals[info.counter][port];
        } else if (reading.status == ReadingStatus::ok) {
            report.counters[info.counter] = image.deltas[info.counter][port];
        }
        report.per_second[info.counter] = rate_per_second(image, port, info.counter);
    }
    report.xmit_utilization_percent = percent_of_link(link, report.per_second[Counter::xmit_bytes]);
    report.rcv_utilization_percent = percent_of_link(link, report.per_second[Counter::rcv_bytes]);
    return report;
}

std::optional<double> rate_per_second(const Image& image, fabric::PortIndex port, Counter counter) {
    const Reading& reading = image.readings[port];
    if (!reading.has_deltas() || !reading.supported.contains(counter)) return std::nullopt;
    return static_cast<double>(image.deltas[counter][port]) / to_seconds(reading.period);
}

std::optional<double> percent_of_link(const fabric::Port& port, std::optional<double> bytes_per_second) {
    const std::uint64_t capacity = port.rate.data().bytes_per_second();
    if (!bytes_per_second || capacity == 0) return std::nullopt;
    // The link may have been faster for some of the image's time than at its end.
    return std::min(100 * *bytes_per_second / static_cast<double>(capacity), 100.0);
}

}  // namespace weft::history
