#include "sm/traps.hpp"

#include "fabric/names.hpp"

namespace weft::sm {

void put_on_agenda(Agenda& agenda, TimePoint now, const wire::Notice& notice, const fabric::Fabric& fabric) {
    const bool is_about_links = notice.number == wire::TrapNumber::link_state_changed;
    const bool is_about_port = notice.number == wire::TrapNumber::local_change;
    if (!notice.is_generic || !(is_about_links || is_about_port)) return;

    const auto number = static_cast<unsigned>(notice.number);
    const std::optional<fabric::PortIndex> port = fabric.find_end_port(notice.lid);
    if (!port) {
        agenda.soon(now, fmt::format("trap {} from LID {}", number, notice.lid)).poll_first = true;
        return;
    }
    Hints& hints = agenda.soon(now, fmt::format("trap {} from {}", number, port_label(fabric, *port)));
    (is_about_links ? hints.links_changed : hints.ports_changed).insert(fabric.id_of(*port));
}

}  // namespace weft::sm
