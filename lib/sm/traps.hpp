// What a trap means. Anyone can send one, so it never changes what is known: it says where to look, or
// becomes an event.
#pragma once

#include <map>

#include "base/events.hpp"
#include "fabric/fabric.hpp"
#include "sm/agenda.hpp"
#include "wire/notice.hpp"

namespace weft::sm {

class TrapReader {
public:
    TrapReader(Agenda& agenda, Events& events) : agenda_(agenda), events_(events) {}

    void read(const wire::Notice& notice, const fabric::Fabric& fabric, TimePoint now);

private:
    void put_on_agenda(const wire::Notice& notice, const fabric::Fabric& fabric, TimePoint now);
    bool is_news(const wire::Notice& notice, TimePoint now);

    Agenda& agenda_;
    Events& events_;
    // One event a minute for each trap and port, and only so many in all: a tenant must not flush the others
    // out.
    std::map<std::tuple<wire::TrapNumber, Lid, PortNumber>, TimePoint> recent_;
};

}  // namespace weft::sm
