#include "pm/sweep.hpp"

namespace weft::pm {

void drop_renumbered(Sweep& sweep, const fabric::Fabric& current) {
    const fabric::Fabric& swept = *sweep.fabric;
    if (&swept == &current) return;
    for (const fabric::PortIndex port : swept.ports().indices()) {
        Sample& sample = sweep.samples[port];
        if (sample.status != history::ReadingStatus::ok) continue;
        const auto owner = current.find_end_port(swept.lid_of(port));
        if (owner && current[*owner].guid != swept[swept.end_port_of(port)].guid) {
            sample.status = history::ReadingStatus::no_response;
        }
    }
}

}  // namespace weft::pm
