// One port's counters in one image. Pure, so it may run on any thread.
#pragma once

#include <cstdint>
#include <optional>

#include "base/result.hpp"
#include "history/image.hpp"

namespace weft::history {

enum class Quantity : std::uint8_t { total, delta };

struct PortReport {
    Reading reading;
    // Nothing for a counter that the device lacks, and for the deltas of a stale reading. Those of a first
    // reading are zero.
    PerCounter<std::optional<std::uint64_t>> counters;
    // These need deltas. Utilisation is of the link's data rate, and needs that to be known.
    PerCounter<std::optional<double>> per_second;
    std::optional<double> xmit_utilization_percent;
    std::optional<double> rcv_utilization_percent;
};

// The port is an index into the image's own fabric. Fails with `unavailable` if it was never read.
Result<PortReport> report_port(const Image& image, fabric::PortIndex port, Quantity quantity);

// By the reading's own period, so a late or missed sweep does not distort it.
std::optional<double> rate_per_second(const Image& image, fabric::PortIndex port, Counter counter);
std::optional<double> percent_of_link(const fabric::Port& port, std::optional<double> bytes_per_second);

}  // namespace weft::history
