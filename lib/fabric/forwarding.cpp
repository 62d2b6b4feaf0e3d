#include "fabric/forwarding.hpp"

namespace weft::fabric {

std::vector<Lid> lids_that_differ(const ForwardingTable& one, const ForwardingTable& other) {
    constexpr std::size_t step = wire::LftBlock::size;

    const std::size_t end =
        std::min<std::size_t>(std::max(one.size(), other.size()), last_unicast_lid.value() + 1U);
    std::vector<Lid> lids;
    for (std::size_t first = 0; &one != &other && first < end; first += step) {
        if (have_same_block(one, other, first / step)) continue;
        for (const Lid lid : IdRange<Lid>{first, std::min(first + step, end)}) {
            if (exit_for(one, lid) != exit_for(other, lid)) lids.push_back(lid);
        }
    }
    return lids;
}

}  // namespace weft::fabric
