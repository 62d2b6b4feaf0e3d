#include "daemon/local_ports.hpp"

#include <memory>

#include <endian.h>
#include <infiniband/umad.h>

#include "base/waiting.hpp"

namespace weft::daemon {
namespace {

constexpr Duration pause_between_looks_for_link = 1s;

local::LinkLayer link_layer_named(std::string_view name) {
    if (name == "InfiniBand" || name == "IB") return local::LinkLayer::infiniband;
    return name == "Ethernet" ? local::LinkLayer::ethernet : local::LinkLayer::unknown;
}

local::Port to_local_port(const umad_port_t& port) {
    const local::LinkLayer link_layer = link_layer_named(port.link_layer);
    return {.device = port.ca_name,
            .number = PortNumber{port.portnum},
            .guid = link_layer == local::LinkLayer::infiniband ? Guid{be64toh(port.port_guid)} : Guid{},
            .link_layer = link_layer,
            .state = static_cast<wire::PortState>(port.state),
            .physical_state = static_cast<wire::PhysicalState>(port.phys_state),
            .capabilities = {.mask = be32toh(port.capmask)},
            .lid = Lid{port.base_lid},
            .sm_lid = Lid{port.sm_lid}};
}

}  // namespace

std::vector<local::Port> list_local_ports() {
    std::vector<local::Port> ports;
    const std::unique_ptr<umad_device_node, decltype(&umad_free_ca_device_list)> devices{
        umad_get_ca_device_list(), umad_free_ca_device_list};
    for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
        umad_ca_t adapter{};
        if (umad_get_ca(device->ca_name, &adapter) < 0) continue;
        for (const umad_port_t* port : adapter.ports) {
            if (port != nullptr) ports.push_back(to_local_port(*port));
        }
        umad_release_ca(&adapter);
    }
    local::sort_by_name(ports);
    return ports;
}

Task<local::ManagementPort> await_port_with_link(EventLoop& loop, local::PortFilter filter) {
    while (true) {
        co_await sleep_for(loop, pause_between_looks_for_link);
        const Result<local::ManagementPort> best = local::choose_management_port(list_local_ports(), filter);
        if (best && best->smi.is_up()) co_return *best;
    }
}

}  // namespace weft::daemon
