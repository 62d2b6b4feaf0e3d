// Congestion control.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct MarkedFlow {
    WEFT_FIELDS((Link<Port>, link),
                (PortOrGuid, source),
                (PortOrGuid, destination),
                (Count, service_level),
                (Count, samples),
                (WallTime, first_seen),
                (WallTime, last_seen),
                (std::optional<Count>, slowed_queue_pair))
};

struct MarkedFlowList {
    WEFT_FIELDS((double, kept_seconds),
                (Count, total),
                (std::vector<MarkedFlow>, flows, "The most marked link first"))
};

struct ListMarkedFlows {
    static constexpr Endpoint endpoint{"GET", "/v1/congestion/flows", Audience::readers,
                                       "List the flows that congested links have marked in the last hour"};
    using Reply = MarkedFlowList;
    WEFT_FIELDS((std::optional<std::string>, port, "Only this link, switch or host"),
                (Flat<Latest>, latest))
};

struct CongestionAttribute {
    WEFT_FIELDS((Word, operation),
                (Port, port),
                (JsonValue, fields, "The specification's, in lower case. What repeats is in `entries`"))
};

struct GetCongestionAttribute {
    static constexpr Endpoint endpoint{"GET", "/v1/congestion/attributes/{op}", Audience::readers,
                                       "Read one attribute of congestion control from a device"};
    using Reply = CongestionAttribute;
    WEFT_FIELDS((std::string, op, "The attribute, by ibccquery's name or alias"),
                (std::string, port, "The device"),
                (std::optional<Count>, portnum, "One port of the switch, for SwitchPortCongestionSetting"),
                (std::optional<std::string>, cc_key, "The device's CC_Key, in place of the secret one"))
};

}  // namespace weft::api
