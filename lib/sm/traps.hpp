// What a trap means for the agenda.
#pragma once

#include "fabric/fabric.hpp"
#include "sm/agenda.hpp"
#include "wire/notice.hpp"

namespace weft::sm {

// Anyone can send a trap, so it never changes what is known. It only says where to look.
void put_on_agenda(Agenda& agenda, TimePoint now, const wire::Notice& notice, const fabric::Fabric& fabric);

}  // namespace weft::sm
