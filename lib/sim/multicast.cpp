#include "sim/multicast.hpp"

#include <optional>
#include <vector>

#include "sim/paths.hpp"

namespace weft::sim {
namespace {

struct Copy {
    PortIndex arrival;
    std::optional<std::size_t> made_from;  // its place among the copies
};

bool has_come_by(const std::vector<Copy>& copies, std::size_t copy, PortIndex arrival) {
    for (std::optional<std::size_t> at = copy; at; at = copies[*at].made_from) {
        if (copies[*at].arrival == arrival) return true;
    }
    return false;
}

void take_copy(const Hardware& hardware, PortIndex end_port, PKey key, Spread& spread) {
    const Port& port = hardware[end_port];
    if (port.info.state < wire::PortState::armed || !accepting_index(port, key)) return;
    std::string name{hardware.node_of(end_port).host_name()};
    if (port.number.value() > 1) name += fmt::format(":{}", port.number);
    ++spread.copies[name];
}

}  // namespace

Spread follow_multicast_tables(const Hardware& hardware, PortIndex source, Lid mlid, PKey key) {
    Spread spread;
    std::vector<Copy> copies;
    if (hardware.node_of(source).is_switch()) {
        copies.push_back({source});
    } else if (can_cross_link(hardware, source, key)) {
        copies.push_back({*hardware[source].peer});
    }
    for (std::size_t next = 0; next < copies.size() && !spread.loops; ++next) {
        const PortIndex arrival = copies[next].arrival;
        const Node& node = hardware.node_of(arrival);
        if (!node.is_switch()) take_copy(hardware, arrival, key, spread);
        for (const PortIndex exit : node.multicast_exits(mlid)) {
            if (exit == arrival) continue;
            if (exit == node.port0) {
                take_copy(hardware, exit, key, spread);
            } else if (can_cross_link(hardware, exit, key)) {
                spread.loops = spread.loops || has_come_by(copies, next, *hardware[exit].peer);
                copies.push_back({*hardware[exit].peer, next});
            }
        }
    }
    return spread;
}

}  // namespace weft::sim
