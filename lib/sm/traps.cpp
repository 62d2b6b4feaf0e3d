#include "sm/traps.hpp"

#include "fabric/names.hpp"
#include "wire/names.hpp"

namespace weft::sm {
namespace {

using fabric::Fabric;
using fabric::PortIndex;
using wire::TrapNumber;

constexpr Duration quiet_time = 1min;
constexpr std::size_t most_events_in_quiet_time = 100;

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

}  // namespace

void TrapReader::read(const wire::Notice& notice, const Fabric& fabric, TimePoint now) {
    if (!notice.is_generic) return;
    if (notice.number == TrapNumber::link_state_changed || notice.number == TrapNumber::local_change) {
        put_on_agenda(notice, fabric, now);
    } else if (is_news(notice, now)) {
        const bool is_about_pkey =
            notice.number == TrapNumber::bad_pkey || notice.number == TrapNumber::bad_pkey_at_switch;
        events_.record(is_about_pkey ? bad_pkey_event(notice, fabric) : other_trap_event(notice, fabric));
    }
}

void TrapReader::put_on_agenda(const wire::Notice& notice, const Fabric& fabric, TimePoint now) {
    const std::optional<PortIndex> port = fabric.find_end_port(notice.lid);
    Hints& hints = agenda_.soon(now, fmt::format("trap {} from {}", static_cast<unsigned>(notice.number),
                                                 label_or_lid(fabric, port, notice.lid)));
    if (!port) {
        hints.poll_first = true;
    } else if (notice.number == TrapNumber::link_state_changed) {
        hints.links_changed.insert(fabric.id_of(*port));
    } else {
        hints.ports_changed.insert(fabric.id_of(*port));
    }
}

bool TrapReader::is_news(const wire::Notice& notice, TimePoint now) {
    std::erase_if(recent_, [&](const auto& entry) { return entry.second + quiet_time <= now; });
    return recent_.size() < most_events_in_quiet_time &&
           recent_.emplace(std::tuple{notice.number, notice.issuer, notice.port}, now).second;
}

}  // namespace weft::sm
