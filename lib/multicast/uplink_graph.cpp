#include "multicast/uplink_graph.hpp"

namespace weft::multicast {

UplinkGraph::UplinkGraph(std::shared_ptr<const fabric::Fabric> fabric,
                         const fabric::PerNode<std::uint32_t>& ranks,
                         fabric::PerNode<std::uint16_t> capacities)
    : fabric_(std::move(fabric)), capacities_(std::move(capacities)) {
    fabric::PerNode<std::vector<Uplink>> uplinks(fabric_->nodes().size());
    for (const NodeIndex node : fabric_->switches()) {
        for (const PortIndex port : fabric_->ports_of(node)) {
            const std::optional<PortIndex> peer = (*fabric_)[port].peer;
            if (!peer || !fabric_->node_of(*peer).is_switch()) continue;
            const NodeIndex neighbour = (*fabric_)[*peer].node;
            if (ranks[neighbour] > ranks[node]) uplinks[node].push_back({port, neighbour});
        }
    }
    uplinks_ = std::make_shared<const fabric::PerNode<std::vector<Uplink>>>(std::move(uplinks));
}

UplinkGraph UplinkGraph::on(std::shared_ptr<const fabric::Fabric> fabric) const {
    UplinkGraph next = *this;
    next.fabric_ = std::move(fabric);
    return next;
}

}  // namespace weft::multicast
