#include "sim/traps.hpp"

namespace weft::sim {

void Traps::raise(PortIndex end_port, wire::TrapNumber number) {
    if (!is_unicast(hardware_[end_port].info.sm_lid)) return;
    const Key key{end_port, number};
    // On a later turn, so that the changes of one moment make one trap.
    pending_[key] = {++last_transaction_, loop_.after(Duration::zero(), [this, key] { send(key); })};
}

Traps::Pending* Traps::raise_unless_recent(Key key) {
    TimePoint& quiet_until = quiet_until_[key];
    if (loop_.now() < quiet_until || pending_.contains(key)) return nullptr;
    raise(key.first, key.second);
    const auto raised = pending_.find(key);
    if (raised == pending_.end()) return nullptr;
    quiet_until = loop_.now() + trap_repeat_interval;
    return &raised->second;
}

void Traps::raise_bad_key(PortIndex port, const KeyViolation& violation) {
    using enum wire::TrapNumber;
    const Key key{hardware_.end_port_of(port), hardware_.is_end_port(port) ? bad_pkey : bad_pkey_at_switch};
    if (Pending* raised = raise_unless_recent(key)) {
        raised->port = hardware_[port].number;
        raised->violation = violation;
    }
}

void Traps::raise_bad_m_key(PortIndex end_port, const wire::BadMKey& details) {
    if (Pending* raised = raise_unless_recent({end_port, wire::TrapNumber::bad_m_key}))
        raised->bad_m_key = details;
}

void Traps::repress(PortIndex end_port, const wire::Mad& repress) {
    const auto found = pending_.find({end_port, repress.payload<wire::Notice>().number});
    // ibsim's preloaded library puts its agent's number in the upper half, as if this were a request.
    const auto transaction = static_cast<std::uint32_t>(repress.header().transaction);
    if (found != pending_.end() && found->second.transaction == transaction) pending_.erase(found);
}

wire::Notice Traps::notice_for(Key key) const {
    using enum wire::NoticeType;
    const auto [port, number] = key;
    const wire::PortInfo& info = hardware_[port].info;
    wire::Notice notice{.type = number == wire::TrapNumber::link_state_changed ? urgent : informational,
                        .producer = static_cast<std::uint32_t>(hardware_.node_of(port).type),
                        .number = number,
                        .issuer = info.lid,
                        .lid = info.lid,
                        .capabilities = info.capabilities.mask};
    if (number == wire::TrapNumber::bad_m_key) notice.type = security;
    if (const Pending& pending = pending_.at(key); pending.violation) {
        constexpr std::uint16_t both_lids_and_key = 0xe000;
        notice.type = security;
        notice.lid = pending.violation->source;
        notice.port = pending.port;
        notice.destination = pending.violation->destination;
        notice.pkey = pending.violation->key;
        notice.valid_fields = both_lids_and_key;
    }
    return notice;
}

void Traps::send(Key key) {
    const PortIndex port = key.first;
    const wire::PortInfo& info = hardware_[port].info;
    if (!is_unicast(info.sm_lid)) {  // it has rebooted since
        pending_.erase(key);
        return;
    }
    Pending& pending = pending_.at(key);
    mad::Packet trap{.peer = {.lid = info.sm_lid, .service_level = info.sm_service_level}};
    trap.mad.set_header({.mad_class = wire::MadClass::subnet,
                         .method = wire::Method::trap,
                         .transaction = pending.transaction,
                         .attribute = wire::Notice::id});
    trap.mad.set_payload(notice_for(key));
    if (pending.bad_m_key) trap.mad.set_payload(*pending.bad_m_key);
    carrier_.post(port, trap);
    pending.next_sending = loop_.after(trap_repeat_interval, [this, key] { send(key); });
}

}  // namespace weft::sim
