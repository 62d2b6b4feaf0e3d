// What the queries about sets of ports share.
#pragma once

#include "api/counters.hpp"

namespace weft::api {

struct HostsAndTime {
    WEFT_FIELDS((std::optional<std::string>, hosts, "Only these nodes, and the routes between them"),
                (std::optional<std::string>, job, "Or only this job's ports and routes; by default over its time"),
                (Flat<ImageOrRange>, when))
};

struct ChosenHosts {
    WEFT_FIELDS((std::string, hosts, "As they were asked for"),
                (bool, routes_known),
                (Count, hosts_not_found_count),
                (Strings, hosts_not_found, "The first 100"))
};

struct Scope {
    WEFT_FIELDS((Flat<ImageSpan>, span),
                (Omittable<std::string>, group),
                (Omittable<std::string>, virtual_fabric),
                (Omittable<std::string>, job),
                (Flat<std::optional<ChosenHosts>>, chosen, "If hosts or a job were given"))
};

struct Spread {
    WEFT_FIELDS((std::optional<double>, mean, "All are null without samples"),
                (std::optional<double>, min),
                (std::optional<double>, max))
};

struct Sum {
    WEFT_FIELDS((Flat<Spread>, each),
                (std::optional<double>, total))
};

struct Traffic {
    WEFT_FIELDS((Count, samples, "Ports with a rate"),
                (Count, without_data, "Ports without one"),
                (Count, shared, "Ports [left out](performance-queries.md#virtual-fabrics) of the load"),
                (Count, whole_port_samples, "Those of all of a port's data, not of one service level's"),
                (Count, lower_bound_samples, "Those from a saturated counter"),
                (Sum, bytes_per_second),
                (Sum, packets_per_second, "Always the whole port's"),
                (Spread, utilization_percent),
                (std::vector<Count>, buckets, "Ten counts of samples, in steps of 10%"))
};

struct ErrorCategory {
    WEFT_FIELDS((bool, supported),
                (std::optional<double>, threshold),
                (std::optional<double>, max, "The highest score"),
                (std::optional<std::vector<Count>>, buckets, "Ports by quarters of it, then those that reach it"))
};

struct Side {
    WEFT_FIELDS((Count, ports),
                (std::optional<Word>, min_rate, "Of the slowest link"),
                (std::optional<Word>, max_rate),
                (Traffic, send, "An internal link gives a sample for each direction"),
                (ByName<ErrorCategory>, errors, "By [category](performance-queries.md#measures)"),
                (std::optional<double>, max_discards_percent, "The highest share that a port discarded"),
                (Omittable<Traffic>, receive, "Only of the external ports"))
};

struct Statistics {
    WEFT_FIELDS((Side, internal, "The members whose far end is a member too, or missing"),
                (Side, external, "The others"),
                (double, injected_bytes_per_second, "By hosts and routers, so that no packet counts twice"),
                (Count, no_response_ports),
                (Count, unknown_peer_ports))
};

struct Summary {
    WEFT_FIELDS((Count, ports),
                (Omittable<Statistics>, statistics, "If it was asked for by name, or listed with that flag"))
};

struct ReadPort {
    WEFT_FIELDS((Flat<Port>, port),
                (Flat<Reading>, reading))
};

struct PortPage {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Count, total, "Of all pages"),
                (std::vector<ReadPort>, ports, "By LID, then number"))
};

}  // namespace weft::api
