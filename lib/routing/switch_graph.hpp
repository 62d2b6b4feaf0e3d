// The switches and the cables between them, in the dense form that routing walks millions of times.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::routing {

using SwitchIndex = Id<struct SwitchIndexTag, std::uint32_t>;  // a position in Fabric::switches()
using ChannelIndex = Id<struct ChannelIndexTag, std::uint32_t>;

template <class T>
using PerSwitch = Indexed<SwitchIndex, T>;
template <class T>
using PerChannel = Indexed<ChannelIndex, T>;

// One direction of a cable between two switches. A cable from a switch to itself leads nowhere and has none.
struct Channel {
    SwitchIndex to;
    ChannelIndex reverse;
    fabric::PortIndex port;  // that it leaves by
    PortNumber exit;         // the number of that port
};

// The fabric must outlive it.
class SwitchGraph {
public:
    explicit SwitchGraph(const fabric::Fabric& fabric);

    const fabric::Fabric& fabric() const { return *fabric_; }
    std::size_t size() const { return first_channel_.size() - 1; }
    IdRange<SwitchIndex> switches() const { return {0, size()}; }
    fabric::NodeIndex node_of(SwitchIndex index) const { return fabric_->switches()[index.value()]; }
    Guid guid_of(SwitchIndex index) const { return (*fabric_)[node_of(index)].guid; }
    std::optional<SwitchIndex> switch_of(fabric::NodeIndex node) const { return switch_of_[node]; }
    std::optional<SwitchIndex> find(Guid guid) const;

    const PerChannel<Channel>& channels() const { return channels_; }
    const Channel& operator[](ChannelIndex index) const { return channels_[index]; }
    IdRange<ChannelIndex> channels_from(SwitchIndex index) const {
        return {first_channel_[index.value()], first_channel_[index.value() + 1]};
    }
    SwitchIndex source_of(ChannelIndex index) const { return channels_[channels_[index].reverse].to; }
    std::optional<ChannelIndex> channel_at(SwitchIndex index, PortNumber exit) const {
        const std::size_t place = first_exit_[index.value()] + exit.value();
        return place < first_exit_[index.value() + 1] ? by_exit_[place] : std::nullopt;
    }

private:
    const fabric::Fabric* fabric_;
    fabric::PerNode<std::optional<SwitchIndex>> switch_of_;
    std::vector<std::size_t> first_channel_;
    PerChannel<Channel> channels_;
    std::vector<std::size_t> first_exit_{0};
    std::vector<std::optional<ChannelIndex>> by_exit_;
};

}  // namespace weft::routing
