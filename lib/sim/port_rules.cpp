#include "sim/port_rules.hpp"

namespace weft::sim {
namespace {

class PortInfoWrite {
public:
    PortInfoWrite(Hardware& hardware, PortIndex index, const wire::PortInfo& wanted)
        : hardware_(hardware),
          index_(index),
          node_(hardware.node_of(index)),
          port_(hardware.edit(index)),
          wanted_(wanted) {}

    bool apply() {
        if (hardware_.is_end_port(index_)) {
            take_addresses();
        } else {
            take_switching();
        }
        take_link_settings();
        take_enabled_rates();
        take_states();
        return all_valid_;
    }

private:
    using Info = wire::PortInfo;

    bool check(bool valid) {
        all_valid_ = all_valid_ && valid;
        return valid;
    }

    template <class Field>
    void take(Field Info::* field, bool valid = true) {
        if (check(valid)) port_.info.*field = wanted_.*field;
    }

    // For the fields in which zero means "no change".
    template <class Field>
    void take_unless_zero(Field Info::* field, bool valid) {
        if (wanted_.*field != Field{}) take(field, valid);
    }

    bool is_port0() const { return port_.number == PortNumber{0}; }
    bool is_base_port0() const { return is_port0() && !node_.model.enhanced_port0; }

    void take_addresses() {
        if (node_.model.keeps_m_key) {
            take(&Info::m_key);
            take(&Info::m_key_lease_seconds);
            take(&Info::m_key_protection);
        }
        take(&Info::subnet_prefix);
        take(&Info::lid, is_unicast(wanted_.lid));
        take(&Info::lmc, wanted_.lmc == 0 || !is_base_port0());
        take(&Info::sm_lid, is_unicast(wanted_.sm_lid));
        take(&Info::sm_service_level);
        take(&Info::subnet_timeout);
        take(&Info::init_type_reply);
        take(&Info::multicast_pkey_trap_suppression);
        if (wanted_.client_reregister &&
            check(port_.info.capabilities.has(wire::Capability::client_reregister)))
            ++port_.reregistrations;
        for (const auto counter : {&Info::m_key_violations, &Info::pkey_violations, &Info::qkey_violations}) {
            if (wanted_.*counter == 0) take(counter);
        }
    }

    // A switch that cannot enforce or filter ignores the bits, so only reading them back tells.
    void take_switching() {
        if (node_.switch_info.can_enforce_inbound) take(&Info::enforce_inbound);
        if (node_.switch_info.can_enforce_outbound) take(&Info::enforce_outbound);
    }

    void take_link_settings() {
        if (hardware_.is_end_port(index_) && !is_base_port0()) check(wanted_.neighbor_mtu != wire::Mtu{});
        take_unless_zero(&Info::neighbor_mtu, wanted_.neighbor_mtu <= port_.info.mtu_supported);
        take_unless_zero(&Info::lanes_operational, wanted_.lanes_operational <= port_.info.lanes_supported);
        take_unless_zero(&Info::link_down_default, wanted_.link_down_default <= wire::PhysicalState::polling);
        take(&Info::high_priority_limit);
        take(&Info::stall_count);
        take(&Info::hoq_life);
        take(&Info::physical_error_threshold);
        take(&Info::overrun_error_threshold);
    }

    void take_enabled(std::uint8_t Info::* field, std::uint8_t supported, std::uint8_t all_supported) {
        if (wanted_.*field == all_supported) {
            port_.info.*field = supported;
        } else {
            take_unless_zero(field, (wanted_.*field & ~supported) == 0);
        }
    }

    void take_enabled_rates() {
        constexpr std::uint8_t no_extended_speeds = 30;
        take_enabled(&Info::widths_enabled, port_.info.widths_supported, 255);
        take_enabled(&Info::speeds_enabled, port_.info.speeds_supported, 15);
        if (wanted_.extended_speeds_enabled == no_extended_speeds) {
            port_.info.extended_speeds_enabled = 0;
        } else {
            take_enabled(&Info::extended_speeds_enabled, port_.info.extended_speeds_supported, 31);
        }
        take_unless_zero(&Info::extended2_speeds_enabled, true);
    }

    void take_states() {
        using enum wire::PortState;
        const bool sets_physical_state = wanted_.physical_state != wire::PhysicalState::no_change;
        if (wanted_.state == no_change && !sets_physical_state) return;
        if (!check(!is_base_port0())) return;
        if (sets_physical_state) {
            const bool valid =
                wanted_.physical_state <= wire::PhysicalState::disabled && wanted_.state <= down;
            if (check(valid && !is_port0())) {
                hardware_.set_disabled(index_, wanted_.physical_state == wire::PhysicalState::disabled);
            }
        } else if (wanted_.state != down) {
            take(&Info::state, can_step_to(wanted_.state));
        } else if (is_port0()) {
            port_.info.state = init;
        } else {
            hardware_.restart_link(index_);
        }
    }

    bool can_step_to(wire::PortState next) const {
        using enum wire::PortState;
        if (next == armed) return port_.info.state == init && !port_.refuses_to_arm;
        const bool peer_is_ready = !port_.peer || hardware_[*port_.peer].info.state >= armed;
        return next == active && port_.info.state == armed && peer_is_ready;
    }

    Hardware& hardware_;
    PortIndex index_;
    const Node& node_;
    Port& port_;
    const Info& wanted_;
    bool all_valid_ = true;
};

}  // namespace

bool set_port_info(Hardware& hardware, PortIndex index, const wire::PortInfo& wanted) {
    return PortInfoWrite{hardware, index, wanted}.apply();
}

}  // namespace weft::sim
