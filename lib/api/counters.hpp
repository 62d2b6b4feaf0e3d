// Images, and the counters of single ports in them.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct Reading {
    WEFT_FIELDS((Word, status, "`ok`, `no_response`, `not_polled`, or to a tenant `withheld`"),
                (Words, flags, "See [counters](counters.md)"))
};

struct CounterValues {
    WEFT_FIELDS((bool, delta),
                (bool, user),
                (ByName<std::optional<Count>>, counters, "Totals, which never fall; deltas; or user counters"),
                (ByName<std::optional<double>>, per_second, "Over `period_seconds`"),
                (double, period_seconds),
                (Flat<Reading>, reading),
                (Words, saturated, "The counters that are stuck at their top, and so are lower bounds"))
};

struct PortCounters {
    WEFT_FIELDS((Flat<ImageSpan>, span),
                (Port, port, "As it was in the image"),
                (std::optional<Port>, peer),
                (Word, rate),
                (Flat<CounterValues>, values),
                (std::optional<double>, xmit_utilization_percent, "Of the link's data rate"),
                (std::optional<double>, rcv_utilization_percent),
                (WallTime, read_at, "When the port last answered"))
};

struct CounterChoice {
    WEFT_FIELDS((std::string, port, "A LID, a GUID or a node's name, then :PORT for a switch's port"),
                (bool, delta, "What was counted within the image, not totals"),
                (bool, user, "What was counted since user counters were cleared, not totals"),
                (Flat<ImageOrRange>, when))
};

struct GetCounters {
    static constexpr Endpoint endpoint{"GET", "/v1/counters", Audience::tenants, "Read one port's counters"};
    using Reply = PortCounters;
    WEFT_FIELDS((Flat<CounterChoice>, choice))
};

struct ClearedCounters {
    WEFT_FIELDS((Count, ports, "How many had their [user counters](counters.md#user-counters) cleared"))
};

struct ClearCounters {
    static constexpr Endpoint endpoint{"POST", "/v1/counters/clear", Audience::admins,
                                       "Set user counters back to zero"};
    using Reply = ClearedCounters;
    WEFT_FIELDS((std::optional<std::string>, port, "A port, or a switch for all its ports"),
                (bool, all, "Every port"),
                (std::optional<std::string>, only, "Just these counters, with commas between"),
                (std::optional<std::string>, virtual_fabric, "Those of this one, not the ports' own"))
};

struct RecordedManager {
    WEFT_FIELDS((Guid, guid),
                (std::optional<Port>, port),
                (std::optional<Word>, state),
                (Count, priority))
};

struct ImageInfo {
    WEFT_FIELDS((Flat<ImageSpan>, span),
                (double, interval_seconds, "As it was set"),
                (double, sweep_seconds, "How long the reading took"),
                (Count, hosts, "Host ports"),
                (Count, switches),
                (Count, switch_ports, "The active ones, with port 0"),
                (Count, links),
                (Count, no_response_nodes, "Those that have such a port"),
                (Count, no_response_ports),
                (Count, not_polled_nodes),
                (Count, not_polled_ports),
                (Count, unexpected_clear_ports),
                (Count, saturated_ports),
                (RecordedManager, manager),
                (std::vector<RecordedManager>, other_managers, "The best first"))
};

struct GetImage {
    static constexpr Endpoint endpoint{"GET", "/v1/image", Audience::tenants,
                                       "Describe an image and the sweep that made it"};
    using Reply = ImageInfo;
    WEFT_FIELDS((Flat<ImageOrRange>, when))
};

}  // namespace weft::api
