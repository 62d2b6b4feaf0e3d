#include "routing/switch_graph.hpp"

namespace weft::routing {

SwitchGraph::SwitchGraph(const fabric::Fabric& fabric)
    : fabric_(&fabric), switch_of_(fabric.nodes().size()), first_channel_(fabric.switches().size() + 1) {
    for (const SwitchIndex index : switches()) switch_of_[node_of(index)] = index;

    for (const SwitchIndex from : switches()) {
        for (const fabric::PortIndex index : fabric.ports_of(node_of(from))) {
            const fabric::Port& port = fabric[index];
            const auto to = port.peer ? switch_of_[fabric[*port.peer].node] : std::nullopt;
            by_exit_.emplace_back();
            if (!to || *to == from) continue;
            by_exit_.back() = ChannelIndex{channels_.size()};
            channels_.push_back({.to = *to, .port = index, .exit = port.number});
        }
        first_channel_[from.value() + 1] = channels_.size();
        first_exit_.push_back(by_exit_.size());
    }
    for (Channel& channel : channels_)
        channel.reverse = *channel_at(channel.to, fabric[*fabric[channel.port].peer].number);
}

std::optional<SwitchIndex> SwitchGraph::find(Guid guid) const {
    const std::optional<fabric::NodeIndex> node = fabric_->find_node(guid);
    return node ? switch_of_[*node] : std::nullopt;
}

}  // namespace weft::routing
