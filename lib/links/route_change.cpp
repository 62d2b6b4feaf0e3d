#include "links/route_change.hpp"

namespace weft::links {
namespace {

std::vector<bool> host_lids_of_both(const fabric::Fabric& one, const fabric::Fabric& other) {
    std::vector<bool> is_hosts(last_unicast_lid.value() + 1);
    for (const Lid lid : IdRange<Lid>{1, is_hosts.size()}) {
        const std::optional<fabric::PortIndex> port = one.find_end_port(lid);
        is_hosts[lid.value()] = port && !one.node_of(*port).is_switch() && other.find_end_port(lid);
    }
    return is_hosts;
}

}  // namespace

RouteChange route_change(const routing::Routes& before, const routing::Routes& after) {
    const std::vector<bool> is_hosts = host_lids_of_both(*before.fabric, *after.fabric);
    RouteChange change;
    for (const fabric::NodeIndex node : after.fabric->switches()) {
        const std::optional<fabric::NodeIndex> twin = before.fabric->find_node((*after.fabric)[node].guid);
        if (!twin) continue;
        const auto& old_table = (*before.tables)[*twin];
        const auto& new_table = (*after.tables)[node];
        if (!old_table || !new_table || old_table == new_table) continue;

        std::optional<std::size_t> last_block;
        for (const Lid lid : IdRange<Lid>{0, new_table->size()}) {
            if (fabric::exit_for(*old_table, lid) == fabric::exit_for(*new_table, lid)) continue;
            const std::size_t block = lid.value() / wire::LftBlock::size;
            if (std::exchange(last_block, block) != block) ++change.blocks;
            if (is_unicast(lid) && is_hosts[lid.value()]) ++change.host_routes;
        }
        if (last_block) ++change.switches;
    }
    return change;
}

}  // namespace weft::links
