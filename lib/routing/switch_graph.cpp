#include "routing/switch_graph.hpp"

namespace weft::routing {

SwitchGraph::SwitchGraph(const fabric::Fabric& fabric)
    : fabric_(&fabric), switch_of_(fabric.nodes().size()), first_channel_(fabric.switches().size() + 1) {
    for (const SwitchIndex index : switches()) switch_of_[node_of(index)] = index;

    fabric::PerPort<ChannelIndex> leaving_by(fabric.ports().size());
    for (const SwitchIndex from : switches()) {
        for (const fabric::PortIndex index : fabric.ports_of(node_of(from))) {
            const fabric::Port& port = fabric[index];
            const auto to = port.peer ? switch_of_[fabric[*port.peer].node] : std::nullopt;
            if (!to || *to == from) continue;
            leaving_by[index] = ChannelIndex{channels_.size()};
            channels_.push_back({.to = *to, .port = index, .exit = port.number});
        }
        first_channel_[from.value() + 1] = channels_.size();
    }
    for (Channel& channel : channels_) channel.reverse = leaving_by[*fabric[channel.port].peer];
}

std::optional<SwitchIndex> SwitchGraph::find(Guid guid) const {
    const std::optional<fabric::NodeIndex> node = fabric_->find_node(guid);
    return node ? switch_of_[*node] : std::nullopt;
}

}  // namespace weft::routing
