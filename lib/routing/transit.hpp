// An estimate of the traffic that would pass through each switch if every shortest path were permitted.
#pragma once

#include <cstdint>
#include <vector>

#include "routing/switch_graph.hpp"

namespace weft::routing {

class Transit {
public:
    Transit(const SwitchGraph& graph, const PerSwitch<std::uint32_t>& hosts);

    // Counts only traffic that both comes from and goes to a switch that has not been withdrawn.
    std::uint64_t through(SwitchIndex index) const { return through_[index]; }
    void withdraw(SwitchIndex index);

private:
    static constexpr std::uint32_t unreached = ~0U;

    // What one switch does with the traffic for one sampled destination, which it splits evenly.
    struct Flow {
        std::uint64_t arriving = 0;
        std::uint64_t per_exit = 0;
        std::uint32_t distance = unreached;
        std::uint16_t exits = 0;
        std::uint16_t exits_left = 0;
    };

    void sample(SwitchIndex home, std::uint64_t weight, const PerSwitch<std::uint32_t>& hosts);
    void add_up(SwitchIndex index);

    const SwitchGraph& graph_;
    PerSwitch<std::vector<Flow>> flows_;  // by sample
    PerSwitch<std::uint64_t> through_;
};

}  // namespace weft::routing
