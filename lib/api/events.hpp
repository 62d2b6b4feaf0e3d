// What has happened.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct EventPort {
    WEFT_FIELDS((std::string, name),
                (PortNumber, number),
                (Guid, guid),
                (Lid, lid))
};

struct Event {
    WEFT_FIELDS((Count, sequence, "The numbers go on after a restart"),
                (WallTime, time),
                (Word, kind, "[Events](events.md) lists them"),
                (Word, severity, "`info`, `warning` or `error`"),
                (std::string, message),
                (std::vector<EventPort>, ports, "The one most concerned first"))
};

struct EventPage {
    WEFT_FIELDS((std::vector<Event>, events, "Oldest first"),
                (Count, next, "To follow along, pass it as `after`"),
                (Count, missed, "The events since `after` that are no longer kept"),
                (bool, more, "The limit left some out"))
};

struct EventChoice {
    WEFT_FIELDS((std::optional<Count>, after, "From this sequence number on; one not yet reached means 0"),
                (std::optional<std::string>, kind, "Only events of this kind"))
};

struct ListEvents {
    static constexpr Endpoint endpoint{"GET", "/v1/events", Audience::readers,
                                       "List the latest events, or the first after a number"};
    using Reply = EventPage;
    WEFT_FIELDS((Flat<EventChoice>, choice),
                (Flat<Latest>, latest),
                (Flat<Range>, range),
                (std::optional<std::string>, ports, "Only those of up to 64 port GUIDs, each with any :PORT"))
};

struct FollowEvents {
    static constexpr Endpoint endpoint{"GET", "/v1/events/stream", Audience::readers,
                                       "Send each event as it happens", "text/event-stream"};
    using Reply = Response;
    WEFT_FIELDS((Flat<EventChoice>, choice))
};

}  // namespace weft::api
