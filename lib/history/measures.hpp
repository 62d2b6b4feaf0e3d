// What links are ranked by. Each measure judges one end of a link, with the help of the other end's counters.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "history/image.hpp"

namespace weft::history {

enum class Measure : std::uint8_t {
    utilization,  // percent of the data rate, in the direction away from this end
    integrity,    // a score of the errors in what this end receives
    congestion,   // a score of how long this end waited to send, and what it gave up on
};

std::string_view to_string(Measure measure);  // permanent, as spelt above
Result<Measure> parse_measure(std::string_view text);

// Points for each event in ten seconds, whatever the interval, so that scores of all images compare.
struct Weights {
    double symbol_error = 10;
    double link_error_recovery = 100;
    double link_down = 25;
    double rcv_error = 100;
    double local_link_integrity_error = 100;
    double excessive_buffer_overrun = 100;
    double xmit_discard = 100;
    double stalled_percent = 100;  // for each percent of the sending time that was spent waiting
};

// Nothing if the image has no deltas to judge by.
std::optional<double> measure_port(const Image& image, fabric::PortIndex port, Measure measure,
                                   const Weights& weights = {});

}  // namespace weft::history
