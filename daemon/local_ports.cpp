#include "daemon/local_ports.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include <endian.h>
#include <infiniband/umad.h>

#include "base/text.hpp"

namespace weft::daemon {
namespace {

LocalPort to_local_port(const umad_port_t& port) {
    constexpr unsigned link_up = 5;
    constexpr std::uint32_t is_sm = 1U << 1;
    constexpr std::uint32_t is_sm_disabled = 1U << 10;
    const std::string_view link_layer = port.link_layer;
    const std::uint32_t capabilities = be32toh(port.capmask);
    return {.device = port.ca_name,
            .number = static_cast<unsigned>(port.portnum),
            .is_infiniband = link_layer == "InfiniBand" || link_layer == "IB",
            .is_up = port.phys_state == link_up,
            .carries_smps = (capabilities & is_sm_disabled) == 0,
            .has_manager = (capabilities & is_sm) != 0};
}

bool can_manage(const LocalPort& port) {
    return port.is_infiniband && port.carries_smps;
}

std::string describe_ports(std::span<const LocalPort> ports) {
    std::vector<std::string> descriptions;
    for (const LocalPort& port : ports) {
        std::string_view kind = "InfiniBand";
        if (!port.carries_smps) kind = "closed to subnet management";
        if (!port.is_infiniband) kind = "Ethernet";
        descriptions.push_back(fmt::format("{} is {}", port.name(), kind));
    }
    return listed(descriptions, 8);
}

}  // namespace

std::string LocalPort::name() const {
    return fmt::format("{} port {}", device, number);
}

std::vector<LocalPort> list_local_ports() {
    std::vector<LocalPort> ports;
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
    std::ranges::sort(ports, {}, [](const LocalPort& port) { return std::tie(port.device, port.number); });
    return ports;
}

Result<LocalPort> choose_port(std::span<const LocalPort> ports, const config::PortSettings& wanted) {
    if (ports.empty()) {
        return fail(
            ErrorCode::not_found,
            "this machine has no InfiniBand port; load the adapter's driver and ib_umad, or try Weft on "
            "a simulated fabric with --simulate");
    }
    const LocalPort* first = nullptr;
    for (const LocalPort& port : ports) {
        const bool is_wanted = (wanted.device.empty() || wanted.device == port.device) &&
                               (wanted.number == 0 || wanted.number == port.number);
        if (!is_wanted || !can_manage(port)) continue;
        if (port.is_up) return port;
        if (first == nullptr) first = &port;
    }
    if (first != nullptr) return *first;

    if (std::ranges::any_of(ports, can_manage)) {
        return fail(ErrorCode::not_found,
                    "the settings port.device and port.number match no usable InfiniBand port ({}); correct "
                    "them or leave them out",
                    describe_ports(ports));
    }
    return fail(ErrorCode::not_found,
                "this machine has no InfiniBand port that can manage a fabric ({}); put a physical port into "
                "InfiniBand mode, or run weftd on another host",
                describe_ports(ports));
}

}  // namespace weft::daemon
