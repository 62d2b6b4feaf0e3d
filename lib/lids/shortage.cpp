#include "lids/shortage.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::lids {

Assignment with_switches_first(const fabric::Fabric& fabric, Assignment assignment) {
    using fabric::PortIndex;
    const auto shortage = std::ranges::find(assignment.problems, "no_lid_left", &Problem::code);
    if (shortage == assignment.problems.end()) return assignment;

    fabric::PerPort<Lid>& lids = assignment.lids;
    std::vector<PortIndex> takers;
    std::vector<PortIndex> givers;  // the first to give is last
    for (const PortIndex port : fabric.end_ports()) {
        const bool comes_first = port == fabric.manager_port() || fabric.node_of(port).is_switch();
        if (comes_first && lids[port] == Lid{}) takers.push_back(port);
        if (!comes_first && lids[port] != Lid{}) givers.push_back(port);
    }
    std::ranges::sort(givers, {},
                      [&](PortIndex port) { return std::pair{!fabric[port].is_active(), lids[port]}; });
    for (const PortIndex taker : takers) {
        if (givers.empty()) break;
        std::swap(lids[taker], lids[givers.back()]);
        std::erase_if(assignment.new_leases,
                      [&](const fabric::LidLease& lease) { return lease.lid == lids[taker]; });
        assignment.new_leases.push_back({fabric[taker].guid, lids[taker]});
        givers.pop_back();
    }

    std::vector<std::string> left_out;
    for (const PortIndex port : fabric.end_ports()) {
        if (lids[port] == Lid{}) left_out.push_back(port_label(fabric, port));
    }
    shortage->message =
        fmt::format("the fabric needs {} LIDs and a subnet has only {}, so these ports stay down: {}",
                    fabric.end_ports().size(), last_unicast_lid, listed(left_out));
    return assignment;
}

}  // namespace weft::lids
