#include "local/choice.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace weft::local {
namespace {

std::optional<Port> general_services_half(std::span<const Port> ports, const Port& smi) {
    const auto found = std::ranges::find_if(ports, [&](const Port& port) {
        return port.is_infiniband() && !port.carries_smps() && port.guid == smi.guid && port.guid != Guid{};
    });
    return found == ports.end() ? std::nullopt : std::optional{*found};
}

std::vector<ManagementPort> management_ports(std::span<const Port> ports) {
    std::vector<ManagementPort> found;
    for (const Port& port : ports) {
        if (port.carries_smps()) found.push_back({port, general_services_half(ports, port)});
    }
    return found;
}

// The SMI device of a multi-plane adapter has one port for each plane, all under one GUID (Linux
// 026a425990af).
bool is_a_plane(std::span<const Port> ports, const Port& smi) {
    return smi.guid != Guid{} && std::ranges::any_of(ports, [&](const Port& port) {
               return port.device == smi.device && port.number != smi.number && port.guid == smi.guid;
           });
}

const ManagementPort& first_that_is_up(const std::vector<ManagementPort>& candidates) {
    const auto up = std::ranges::find_if(candidates, &Port::is_up, &ManagementPort::smi);
    return up == candidates.end() ? candidates.front() : *up;
}

std::string_view kind_of(const Port& port) {
    if (port.link_layer == LinkLayer::unknown) return "of an unknown kind";
    if (port.is_infiniband() && !port.carries_smps()) return "closed to subnet management";
    return to_string(port.link_layer);
}

std::string_view state_of(const Port& port) {
    return state_name(port.state);
}

std::string describe_each(std::span<const Port> ports, std::string_view (*describe)(const Port&)) {
    std::vector<std::string> descriptions;
    for (const Port& port : ports)
        descriptions.push_back(fmt::format("{} is {}", port.name(), describe(port)));
    return listed(descriptions, 8);
}

}  // namespace

bool PortFilter::allows(const Port& port) const {
    const bool has_guid = port.guid != Guid{} && parse_guid(device) == port.guid;
    const bool has_name = device == port.device || device == fmt::format("{}/{}", port.device, port.number);
    return (device.empty() || has_name || has_guid) && (number == PortNumber{} || number == port.number);
}

std::string ManagementPort::name() const {
    return gsi ? fmt::format("{} with {}", smi.name(), gsi->name()) : smi.name();
}

Result<ManagementPort> choose_management_port(std::span<const Port> ports, const PortFilter& filter) {
    if (ports.empty()) {
        return fail(ErrorCode::not_found,
                    "this machine has no InfiniBand port; load the adapter's driver and ib_umad, or try Weft "
                    "on a simulated fabric with --simulate");
    }
    std::vector<ManagementPort> candidates = management_ports(ports);
    if (candidates.empty() && std::ranges::any_of(ports, &Port::is_infiniband)) {
        return fail(
            ErrorCode::not_found,
            "this machine has no InfiniBand port that can manage a fabric ({}); that is so for a virtual "
            "function, and for an adapter with several planes, which Weft does not support; run weftd on "
            "another host",
            describe_each(ports, kind_of));
    }
    if (candidates.empty()) {
        return fail(ErrorCode::not_found,
                    "this machine has no InfiniBand port that can manage a fabric ({}); put a physical port "
                    "into InfiniBand mode, or run weftd on another host",
                    describe_each(ports, kind_of));
    }
    std::erase_if(candidates, [&](const ManagementPort& each) {
        return !filter.allows(each.smi) && !(each.gsi && filter.allows(*each.gsi));
    });
    if (candidates.empty()) {
        return fail(ErrorCode::not_found,
                    "the settings port.device and port.number match no usable InfiniBand port ({}); correct "
                    "them or leave them out",
                    describe_each(ports, kind_of));
    }
    const ManagementPort first = first_that_is_up(candidates);
    std::erase_if(candidates, [&](const ManagementPort& each) { return is_a_plane(ports, each.smi); });
    if (candidates.empty()) {
        return fail(ErrorCode::unsupported,
                    "{} is one of several planes of a port, which Weft does not support; nothing was written "
                    "to the fabric",
                    first.smi.name());
    }
    return first_that_is_up(candidates);
}

Result<ManagementPort> find_again(std::span<const Port> ports, const ManagementPort& lost) {
    std::vector<ManagementPort> candidates = management_ports(ports);
    // The halves of a split port return one after the other, and one alone must not pass for the whole.
    std::erase_if(candidates, [&](const ManagementPort& each) {
        return !each.is_same_port(lost) || each.gsi.has_value() != lost.gsi.has_value();
    });
    if (candidates.empty()) return fail(ErrorCode::not_found, "port {} is not there", lost.smi.guid);
    return candidates.front();
}

Result<Port> choose_traffic_port(std::span<const Port> ports, const PortFilter& filter) {
    std::vector<Port> allowed;
    std::ranges::copy_if(ports, std::back_inserter(allowed),
                         [&](const Port& port) { return filter.allows(port); });
    if (allowed.empty()) {
        return fail(ErrorCode::not_found, "--device and --port match no port of this machine ({})",
                    describe_each(ports, state_of));
    }
    const Port& best = *std::ranges::max_element(
        allowed, {}, [](const Port& port) { return std::pair{port.is_active(), port.is_infiniband()}; });
    if (best.is_active()) return best;
    return fail(ErrorCode::unavailable,
                "no port is Active ({}); Down needs a link, and Init or Armed a subnet manager",
                describe_each(allowed, state_of));
}

}  // namespace weft::local
