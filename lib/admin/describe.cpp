#include "admin/describe.hpp"

#include <algorithm>
#include <cstring>

#include "fabric/names.hpp"

namespace weft::admin {

Json describe_port(const fabric::Fabric& fabric, fabric::PortIndex index) {
    const fabric::Node& node = fabric.node_of(index);
    return Json::object({
        {"name", port_label(fabric, index)},
        {"node", node_label(node)},
        {"node_type", to_string(node.type)},
        {"node_guid", node.guid},
        {"number", fabric[index].number},
        {"guid", fabric[fabric.end_port_of(index)].guid},
        {"lid", fabric.lid_of(index)},
    });
}

bool reads_before(const std::string& one, const std::string& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
}

Json describe_membership(PKey key) {
    return key.is_full() ? "full" : "limited";
}

Json describe_link(const fabric::Fabric& fabric, fabric::PortIndex from, const DescribeEnd& describe_end) {
    const fabric::Port& port = fabric[from];
    const wire::PortState state = port.peer ? std::min(port.state, fabric[*port.peer].state) : port.state;
    return Json::object({
        {"from", describe_end(fabric, from)},
        {"to", port.peer ? describe_end(fabric, *port.peer) : Json()},
        {"state", to_string(state)},
        {"rate", to_string(port.rate)},
        {"rate_bits_per_second", port.rate.nominal().bits_per_second},
        {"mtu_bytes", byte_count(port.mtu)},
    });
}

}  // namespace weft::admin
