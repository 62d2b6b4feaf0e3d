#include "fabric/changes.hpp"

namespace weft::fabric {

std::vector<PortIndex> links_missing_from(const Fabric& other, const Fabric& fabric) {
    const auto rank = [&](PortIndex port) { return std::pair{!fabric.node_of(port).is_switch(), port}; };
    std::vector<PortIndex> missing;
    for (const PortIndex port : fabric.ports().indices()) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (!peer || !fabric[port].is_active() || rank(*peer) < rank(port)) continue;
        const std::optional<PortIndex> twin = other.find_port(fabric.id_of(port));
        const bool is_there = twin && other[*twin].is_active() && other[*twin].peer &&
                              other.id_of(*other[*twin].peer) == fabric.id_of(*peer);
        if (!is_there) missing.push_back(port);
    }
    return missing;
}

}  // namespace weft::fabric
