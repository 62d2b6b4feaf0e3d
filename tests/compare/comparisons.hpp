// Each prints its table, in Markdown. docs/benchmarks.md has the method.
#pragma once

#include <string>
#include <vector>

namespace weft::compare {

// On a three-level fat tree of that radix.
void compare_speed(unsigned radix);

// On a three-level fat tree of that radix.
void compare_failover(unsigned radix);

// Weft alone: one member added through the API, with a standby, among few partitions and many.
void measure_changes(const std::vector<unsigned>& radixes);

// Weft alone: many clients change the policy at once, on the socket, over TLS and through a failover.
void measure_clients(unsigned radix);

// On those topology files, or on the usual shapes if there are none.
void compare_routes(const std::vector<std::string>& files);

// What collectives get on a busy cluster, when Weft is told of the jobs.
void compare_jobs();

// Weft alone, from cold, on a three-level fat tree of that radix in weft-sim.
void measure_scale(unsigned radix);

}  // namespace weft::compare
