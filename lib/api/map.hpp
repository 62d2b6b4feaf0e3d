// The whole fabric with its load and its faults, in few enough bytes to draw it again for every image.
#pragma once

#include "api/statistics.hpp"

namespace weft::api {

struct MapNode {
    WEFT_FIELDS((Guid, guid),
                (std::string, name),
                (Word, type, "`host`, `switch` or `router`"),
                (Count, level, "See [levels](topology.md#levels)"),
                (Omittable<std::string>, host, "The machine that a card is in, if its name tells"),
                (Omittable<Guid>, port_guid, "Of a switch's port 0"),
                (Omittable<Lid>, lid, "Likewise"),
                (Omittable<bool>, absent, "It is expected, and not there"),
                (Omittable<Word>, fault, "`switch_missing`"),
                (Omittable<Word>, hold, "The kind of hold on a whole switch"))
};

struct MapEnd {
    WEFT_FIELDS((Count, node, "Its index in `nodes`"),
                (PortNumber, number),
                (Omittable<Guid>, guid, "This and the next two are not given for a switch's port"),
                (Omittable<Lid>, lid),
                (Omittable<std::vector<PKey>>, pkeys, "A standby does not know them"),
                (Omittable<double>, utilization_percent, "Of what it sent, to a tenth; left out if unknown"),
                (Omittable<double>, integrity_score, "Left out unless it is above 0, as is the next"),
                (Omittable<double>, congestion_score))
};

struct MapLink {
    WEFT_FIELDS((MapEnd, from, "A switch's port, if either is"),
                (MapEnd, to),
                (Word, rate),
                (Omittable<bool>, absent, "It is expected, and not there"),
                (Omittable<Word>, fault, "The code of [its problem](health.md#the-expected-fabric)"),
                (Omittable<std::string>, detail, "Of the fault"),
                (Omittable<Word>, hold, "Its kind of hold. In the past, only one that still stands"),
                (Omittable<bool>, unrouted, "In the past: no route crossed it, as when it is drained"),
                (Omittable<bool>, interrupted, "In the past: it was down or silent for some of that time"),
                (Omittable<bool>, chosen, "It is on the routes of `hosts` or `job`"))
};

struct MapPartition {
    WEFT_FIELDS((std::string, name),
                (PKey, pkey))
};

struct FabricMap {
    WEFT_FIELDS((Flat<std::optional<ImageSpan>>, span, "That of the counters, if they are being read"),
                (std::optional<double>, integrity_threshold),
                (std::optional<double>, congestion_threshold),
                (std::vector<MapPartition>, virtual_fabrics, "Those of the image"),
                (bool, compared, "With the fabric that is expected now. If not, no fault is known"),
                (std::optional<bool>, routes_known, "With `hosts` or `job`. If not, too few links are `chosen`"),
                (std::vector<MapNode>, nodes),
                (std::vector<MapLink>, links))
};

struct GetMap {
    static constexpr Endpoint endpoint{"GET", "/v1/map", Audience::tenants,
                                       "Give every node and cable in brief, with its load and its faults"};
    using Reply = FabricMap;
    WEFT_FIELDS((Flat<HostsAndTime>, within))
};

}  // namespace weft::api
