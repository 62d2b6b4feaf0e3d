#include "sim/traps.hpp"

namespace weft::sim {

void Traps::raise(PortIndex end_port, wire::TrapNumber number) {
    if (!is_unicast(hardware_[end_port].info.sm_lid)) return;
    const Key key{end_port, number};
    // On a later turn, so that the changes of one moment make one trap.
    pending_[key] = {++last_transaction_, loop_.after(Duration::zero(), [this, key] { send(key); })};
}

void Traps::repress(PortIndex end_port, const wire::Mad& repress) {
    const auto found = pending_.find({end_port, repress.payload<wire::Notice>().number});
    if (found != pending_.end() && found->second.transaction == repress.header().transaction) {
        pending_.erase(found);
    }
}

void Traps::send(Key key) {
    const auto [port, number] = key;
    const wire::PortInfo& info = hardware_[port].info;
    if (!is_unicast(info.sm_lid)) {  // it has rebooted since
        pending_.erase(key);
        return;
    }
    Pending& pending = pending_.at(key);
    const bool is_urgent = number == wire::TrapNumber::link_state_changed;
    mad::Packet trap{.peer = {.lid = info.sm_lid, .service_level = info.sm_service_level}};
    trap.mad.set_header({.mad_class = wire::MadClass::subnet,
                         .method = wire::Method::trap,
                         .transaction = pending.transaction,
                         .attribute = wire::Notice::id});
    trap.mad.set_payload(
        wire::Notice{.type = is_urgent ? wire::NoticeType::urgent : wire::NoticeType::informational,
                     .producer = static_cast<std::uint32_t>(hardware_.node_of(port).type),
                     .number = number,
                     .issuer = info.lid,
                     .lid = info.lid,
                     .capabilities = info.capabilities.mask});
    courier_.post(port, trap);
    pending.next_sending = loop_.after(trap_repeat_interval, [this, key] { send(key); });
}

}  // namespace weft::sim
