// The turns that some tables make in each switch, from one cable to another. They tell which ranks the
// tables keep to.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "routing/route_tracer.hpp"

namespace weft::routing {

class UsedTurns {
public:
    UsedTurns(const SwitchGraph& graph, const Destinations& destinations, const Tables& tables);

    // Those that traffic between hosts takes, and all. Only turns between switches that have not been
    // withdrawn count.
    std::pair<std::uint32_t, std::uint32_t> in(SwitchIndex index) const { return counts_[index]; }
    void withdraw(SwitchIndex index);

private:
    enum Use : std::uint8_t { by_any = 1, by_hosts = 2 };

    std::vector<std::uint8_t> uses_by(std::span<const Destination> some, const Destinations& destinations,
                                      const Tables& tables) const;
    // Both channels leave the switch in which the turn is made. Its direction does not matter.
    std::size_t place_of(SwitchIndex at, ChannelIndex one, ChannelIndex other) const;
    void count(SwitchIndex at, std::uint8_t use, int sign);

    const SwitchGraph& graph_;
    std::vector<std::size_t> first_places_;
    std::vector<std::uint8_t> uses_;
    PerSwitch<std::pair<std::uint32_t, std::uint32_t>> counts_;
};

}  // namespace weft::routing
