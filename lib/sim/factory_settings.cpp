#include "sim/factory_settings.hpp"

#include <concepts>
#include <type_traits>

namespace weft::sim {
namespace {

template <class Bit, class Mask = std::underlying_type_t<Bit>>
constexpr Mask mask_of(Bit first, std::same_as<Bit> auto... others) {
    return static_cast<Mask>((static_cast<Mask>(first) | ... | static_cast<Mask>(others)));
}

wire::Capabilities factory_capabilities(const NodeSpec& node) {
    using enum wire::Capability;
    using enum wire::Capability2;
    wire::Capabilities capabilities{.mask = mask_of(traps, sl_mapping, capability_notices)};
    if (!node.is_switch()) capabilities.mask |= mask_of(client_reregister);
    if (node.is_switch() && (node.model.has_multicast_fdb_top || node.model.has(Quirk::refuses_mft_top)))
        capabilities.mask |= mask_of(multicast_fdb_top);
    constexpr std::uint32_t bad_key_traps_from_external_ports = 0x0002'0000;
    if (node.is_switch()) capabilities.mask |= bad_key_traps_from_external_ports;
    if (node.model.has_extended_speeds) {
        capabilities.mask |= mask_of(extended_speeds, mask2);
        capabilities.mask2 = mask_of(port_info_extended, width_2x, hdr, ndr, extended_speeds2, xdr);
    }
    return capabilities;
}

std::uint8_t up_to(std::uint8_t speed_bit) {
    return static_cast<std::uint8_t>(speed_bit == 0 ? 0 : (2 * speed_bit) - 1);
}

}  // namespace

wire::SwitchInfo factory_switch_info(const NodeSpec& node) {
    if (!node.is_switch()) return {};
    const bool can_enforce = node.model.enforcement_capacity > 0;
    return {.linear_fdb_cap = node.model.linear_fdb_cap,
            .multicast_fdb_cap = node.model.multicast_fdb_cap,
            .linear_fdb_top = node.model.has(Quirk::boots_with_bad_top) ? permissive_lid : Lid{},
            .optimized_sl_to_vl = static_cast<std::uint8_t>(node.model.has(Quirk::slow_wildcards) ||
                                                            node.model.has(Quirk::refuses_wildcards)),
            .pkey_capacity = node.model.enforcement_capacity,
            .can_enforce_inbound = can_enforce,
            .can_enforce_outbound = can_enforce,
            .enhanced_port0 = node.model.enhanced_port0};
}

wire::PortInfo factory_port_info(const NodeSpec& node, PortNumber number) {
    const Model& model = node.model;
    wire::PortInfo info{.state = wire::PortState::down,
                        .physical_state = wire::PhysicalState::polling,
                        .link_down_default = wire::PhysicalState::polling,
                        .neighbor_mtu = model.boot_mtu.value_or(model.mtu),
                        .lanes_supported = model.lanes,
                        .high_arbitration_capacity = arbitration_capacity,
                        .low_arbitration_capacity = arbitration_capacity,
                        .mtu_supported = model.mtu,
                        .lanes_operational = model.boot_lanes.value_or(model.lanes)};
    show_trained_rate(info, {wire::Speed::sdr, 4});
    if (node.is_switch() && number != PortNumber{0}) return info;

    info.subnet_prefix = 0xfe80'0000'0000'0000;
    info.capabilities = factory_capabilities(node);
    info.guid_capacity = model.guid_capacity;
    info.response_time = 16;
    if (node.is_switch()) {
        info.state = model.enhanced_port0 ? wire::PortState::init : wire::PortState::active;
        info.physical_state = wire::PhysicalState::link_up;
    }
    return info;
}

wire::ClassPortInfo factory_class_port_info(const NodeSpec& node) {
    using enum wire::PerformanceCapability;
    wire::ClassPortInfo info{.response_time = 16};
    if (node.model.counters == CounterGeneration::extended_data) {
        info.capabilities = mask_of(extended_data_counters, xmit_wait, rs_fec_counters);
    } else if (node.model.counters == CounterGeneration::extended_errors) {
        info.capabilities = mask_of(extended_counters, xmit_wait, rs_fec_counters, qp1_dropped);
        info.capabilities2 = mask_of(wire::PerformanceCapability2::extended_error_counters);
    }
    if (node.is_switch()) info.capabilities |= mask_of(all_port_select);
    return info;
}

void show_trained_rate(wire::PortInfo& info, wire::LinkRate rate, wire::LinkRate supported) {
    constexpr std::uint8_t one_lane = 1;
    wire::show_active_rate(info, best_of(rate, supported));
    info.widths_enabled = info.widths_supported = info.width_active | one_lane;
    info.speeds_enabled = info.speeds_supported = up_to(info.speed_active);
    info.extended_speeds_enabled = info.extended_speeds_supported = up_to(info.extended_speed_active);
    info.extended2_speeds_enabled = info.extended2_speeds_supported = up_to(info.extended2_speed_active);
    wire::show_active_rate(info, rate);
    info.widths_enabled = info.widths_supported |= info.width_active;
}

}  // namespace weft::sim
