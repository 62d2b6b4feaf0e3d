// Finds events, whether they are still in memory or only stored.
#pragma once

#include "admin/route.hpp"
#include "api/events.hpp"

namespace weft::admin {

struct EventPage {
    std::vector<Event> events;  // oldest first
    std::uint64_t next = 0;
    std::uint64_t missed = 0;  // after the given one, but no longer kept
    bool has_more = false;     // than the limit
};

Count last_sequence(const Control& control);
Later<EventPage> find_events(const Call& call, Control& control, const api::ListEvents& request);

}  // namespace weft::admin
