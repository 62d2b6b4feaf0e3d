#include "sm/discover/traps.hpp"

#include "fabric/names.hpp"
#include "wire/bad_m_key.hpp"
#include "wire/names.hpp"

namespace weft::sm {
namespace {

using fabric::Fabric;
using fabric::PortIndex;
using wire::TrapNumber;

constexpr Duration quiet_time = 1min;
constexpr std::size_t most_events_in_quiet_time = 100;
constexpr Duration pause_between_catching_up = 30s;
constexpr std::size_t most_ports_caught_up = 256;

std::string label_or_lid(const Fabric& fabric, std::optional<PortIndex> port, Lid lid) {
    return port ? port_label(fabric, *port) : fmt::format("LID {}", lid);
}

std::optional<PortIndex> switch_port_of(const Fabric& fabric, Lid lid, PortNumber number) {
    const std::optional<PortIndex> owner = fabric.find_end_port(lid);
    return owner && fabric.node_of(*owner).is_switch() ? fabric.find_port(fabric[*owner].node, number)
                                                       : owner;
}

Event bad_pkey_event(const wire::Notice& notice, const Fabric& fabric) {
    const bool at_switch = notice.number == TrapNumber::bad_pkey_at_switch;
    const auto reporter =
        at_switch ? switch_port_of(fabric, notice.issuer, notice.port) : fabric.find_end_port(notice.issuer);
    const auto target = fabric.find_end_port(notice.destination);
    auto offender = fabric.find_end_port(notice.lid);
    // A source LID can be forged. What a switch port stops on its way in can only be from the host behind it.
    if (at_switch && reporter && fabric[*reporter].peer && fabric[*reporter].peer != target &&
        !fabric.node_of(*fabric[*reporter].peer).is_switch()) {
        offender = fabric[*reporter].peer;
    }
    Event event{.kind = "bad_pkey",
                .level = LogLevel::warning,
                .message = fmt::format("{} sent a packet with P_Key {} to {}, and {} dropped it",
                                       label_or_lid(fabric, offender, notice.lid), notice.pkey,
                                       label_or_lid(fabric, target, notice.destination),
                                       label_or_lid(fabric, reporter, notice.issuer))};
    for (const std::optional<PortIndex> port : {offender, target}) {
        if (port) event.ports.push_back(event_port(fabric, *port));
    }
    return event;
}

Event other_trap_event(const wire::Notice& notice, const Fabric& fabric) {
    const bool names_a_port = notice.number <= TrapNumber::flow_control_timeout;
    const auto port = names_a_port ? switch_port_of(fabric, notice.issuer, notice.port)
                                   : fabric.find_end_port(notice.issuer);
    Event event{.kind = "trap", .level = LogLevel::warning};
    std::string place = label_or_lid(fabric, port, notice.issuer);
    if (port) event.ports.push_back(event_port(fabric, *port));
    if (port && fabric[*port].peer) {
        event.ports.push_back(event_port(fabric, *fabric[*port].peer));
        place += " - " + event.ports.back().name;
    }
    event.message = fmt::format("trap {} ({}) from {}", static_cast<unsigned>(notice.number),
                                trap_name(notice.number), place);
    return event;
}

// Each switch on a directed route writes its part of the path back, so a sender cannot hide behind that.
std::optional<PortIndex> sender_of(const wire::BadMKey& details, const Fabric& fabric,
                                   std::optional<PortIndex> victim) {
    if (!details.is_directed) {
        // Some agents name themselves here, whoever it was.
        const std::optional<PortIndex> source = fabric.find_end_port(details.source);
        return source == victim ? std::nullopt : source;
    }
    if (details.is_truncated || details.hop_count >= details.return_path.size()) return std::nullopt;
    std::optional<PortIndex> at = victim;
    for (std::size_t hop = details.hop_count; at && hop > 0; --hop) {
        if (fabric.node_of(*at).is_switch())
            at = fabric.find_port(fabric[*at].node, details.return_path[hop]);
        if (at) at = fabric[*at].peer;
    }
    return at ? std::optional{fabric.end_port_of(*at)} : std::nullopt;
}

Event bad_m_key_event(const wire::Notice& notice, const wire::BadMKey& details, const Fabric& fabric) {
    const std::optional<PortIndex> victim = fabric.find_end_port(notice.issuer);
    const std::optional<PortIndex> offender = sender_of(details, fabric, victim);
    Event event{.kind = "bad_m_key",
                .level = LogLevel::warning,
                .message = fmt::format("{} tried to {} {} of {} without its M_Key",
                                       offender ? port_label(fabric, *offender) : "someone",
                                       details.method == wire::Method::get ? "read" : "set",
                                       smp_attribute_name(details.attribute),
                                       label_or_lid(fabric, victim, notice.issuer))};
    for (const std::optional<PortIndex> port : {offender, victim}) {
        if (port) event.ports.push_back(event_port(fabric, *port));
    }
    return event;
}

Event event_of(const wire::Notice& notice, const wire::Mad& trap, const Fabric& fabric) {
    switch (notice.number) {
        case TrapNumber::bad_m_key: return bad_m_key_event(notice, trap.payload<wire::BadMKey>(), fabric);
        case TrapNumber::bad_pkey:
        case TrapNumber::bad_pkey_at_switch: return bad_pkey_event(notice, fabric);
        default: return other_trap_event(notice, fabric);
    }
}

}  // namespace

wire::Mad without_tried_m_key(wire::Mad trap) {
    const auto notice = trap.payload<wire::Notice>();
    if (!notice.is_generic || notice.number != wire::TrapNumber::bad_m_key) return trap;
    auto details = trap.payload<wire::BadMKey>();
    details.m_key = 0;
    trap.set_payload(details);
    return trap;
}

bool TrapReader::read(const wire::Mad& trap, Lid source, const Fabric& fabric, TimePoint now) {
    const auto notice = trap.payload<wire::Notice>();
    const std::optional<PortIndex> sender = fabric.find_end_port(source);
    if (!limiter_.admits(fabric, sender, now)) {
        if (sender && notice.number == TrapNumber::local_change &&
            is_postponed_.insert(fabric.id_of(*sender)).second)
            postponed_.push_back(fabric.id_of(*sender));
        return false;
    }
    const std::optional<PortIndex> issuer = fabric.find_end_port(notice.issuer);
    if (issuer && issuer != sender) return false;
    if (!notice.is_generic) return true;
    if (notice.number == TrapNumber::link_state_changed || notice.number == TrapNumber::local_change) {
        schedule_sweep(notice, sender, fabric, now);
    } else if (is_new_event(notice, now)) {
        events_.record(event_of(notice, trap, fabric));
    }
    return true;
}

void TrapReader::catch_up(TimePoint now) {
    limiter_.forget_the_quiet(now);
    if (postponed_.empty() || now < next_catch_up_) return;
    next_catch_up_ = now + pause_between_catching_up;
    Hints& hints = scheduler_.soon(now, "muted traps");
    for (std::size_t count = 0; count < most_ports_caught_up && !postponed_.empty(); ++count) {
        hints.ports_changed.insert(is_postponed_.extract(postponed_.front()));
        postponed_.pop_front();
    }
}

void TrapReader::schedule_sweep(const wire::Notice& notice, std::optional<PortIndex> port,
                                const Fabric& fabric, TimePoint now) {
    Hints& hints = scheduler_.soon(now, fmt::format("trap {} from {}", static_cast<unsigned>(notice.number),
                                                    label_or_lid(fabric, port, notice.lid)));
    if (!port) {
        hints.poll_first = true;
    } else if (notice.number == TrapNumber::link_state_changed) {
        hints.links_changed.insert(fabric.id_of(*port));
    } else {
        hints.ports_changed.insert(fabric.id_of(*port));
    }
}

bool TrapReader::is_new_event(const wire::Notice& notice, TimePoint now) {
    std::erase_if(recent_, [&](const auto& entry) { return entry.second + quiet_time <= now; });
    return recent_.size() < most_events_in_quiet_time &&
           recent_.emplace(std::tuple{notice.number, notice.issuer, notice.port}, now).second;
}

}  // namespace weft::sm
