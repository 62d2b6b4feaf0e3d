// The traffic and the errors of a set of ports in one image. Pure, so it may run on any thread.
//
// What is not known is left out, so silent ports pull no minimum or mean down.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "history/measures.hpp"
#include "history/port_set.hpp"

namespace weft::history {

struct Spread {
    std::size_t samples = 0;
    double total = 0;
    std::optional<double> least;
    std::optional<double> most;

    void add(double sample);
    std::optional<double> mean() const;
};

// One sample for each direction of a link.
struct TrafficStatistics {
    Spread bytes_per_second;
    Spread packets_per_second;
    Spread utilization_percent;
    std::array<std::size_t, 10> buckets{};  // of 10% each, with the lower edge
    std::size_t without_data = 0;
    std::size_t shared = 0;      // left out, since the traffic of other virtual fabrics is in them
    std::size_t whole_port = 0;  // samples of all that the port carried, whatever the service level
    std::size_t saturated = 0;   // samples that are lower bounds
};

struct CategoryStatistics {
    std::optional<double> worst;
    std::array<std::size_t, 5> buckets{};  // quarters of the threshold, and last those that reached it
};

// The members on one side of the set's border.
struct SideStatistics {
    std::size_t ports = 0;
    std::optional<wire::LinkRate> slowest;
    std::optional<wire::LinkRate> fastest;
    TrafficStatistics sent;
    std::array<CategoryStatistics, error_categories.size()> errors;
    std::optional<double> worst_discards_percent;
};

struct Statistics {
    SideStatistics internal;               // the far end is a member too, or there is none
    SideStatistics external;               // its errors are the worse of each link's two ends
    TrafficStatistics received;            // by the external ports
    double injected_bytes_per_second = 0;  // by hosts and routers, so no packet counts twice
    std::size_t no_response_ports = 0;
    std::size_t unknown_peer_ports = 0;
};

Statistics summarise(const Image& image, const PortSet& set, const Criteria& criteria);

std::size_t category_bucket(double score, std::optional<double> threshold);

// Counts over a whole image.
struct Census {
    std::size_t host_ports = 0;
    std::size_t switches = 0;
    std::size_t switch_ports = 0;  // active ones, with port 0
    std::size_t links = 0;
    std::size_t no_response_nodes = 0;  // with such a port
    std::size_t no_response_ports = 0;
    std::size_t not_polled_nodes = 0;
    std::size_t not_polled_ports = 0;  // not counting port 0, which mostly has no counters
    std::size_t unexpected_clear_ports = 0;
    std::size_t saturated_ports = 0;
};

Census take_census(const Image& image);

}  // namespace weft::history
