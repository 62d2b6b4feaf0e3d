// What hosts have asked of the SA. Only the master answers these.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct SaRefusal {
    WEFT_FIELDS((Word, request, "`join` or `path`"),
                (PortOrGuid, port),
                (std::string, gid),
                (std::optional<Port>, destination, "Of a path"),
                (Word, status),
                (std::string, reason),
                (Count, count),
                (WallTime, last_time))
};

struct MulticastMember {
    WEFT_FIELDS((PortOrGuid, port),
                (std::string, gid),
                (Words, join_states))
};

struct MulticastGroup {
    WEFT_FIELDS((std::string, mgid),
                (Word, purpose, "`broadcast`, `ipv4`, `ipv6`, `solicited_node` or `other`"),
                (Lid, mlid),
                (std::string, partition),
                (PKey, pkey),
                (Count, mtu_bytes),
                (Count, rate_bits_per_second),
                (Count, service_level),
                (bool, from_policy),
                (Count, member_count),
                (Omittable<std::vector<MulticastMember>>, members, "If it was asked for by `mgid`"))
};

struct MulticastList {
    WEFT_FIELDS((std::vector<MulticastGroup>, groups),
                (Count, mlids_in_use),
                (Count, mlid_capacity),
                (std::vector<SaRefusal>, refusals, "The latest `limit`"))
};

struct ListMulticast {
    static constexpr Endpoint endpoint{"GET", "/v1/multicast", Audience::readers,
                                       "List the multicast groups, and the latest joins that were refused"};
    using Reply = MulticastList;
    WEFT_FIELDS((std::optional<std::string>, mgid, "Only this group, with its members"),
                (std::optional<std::string>, port, "Only the groups and refusals of this port"),
                (Flat<Latest>, latest))
};

struct Service {
    WEFT_FIELDS((std::string, name),
                (std::string, service_id),
                (PortOrGuid, port),
                (std::string, gid),
                (std::string, partition),
                (PKey, pkey),
                (bool, has_key),
                (std::optional<WallTime>, lease_ends))
};

struct ServiceList {
    WEFT_FIELDS((std::vector<Service>, services))
};

struct ListServices {
    static constexpr Endpoint endpoint{"GET", "/v1/services", Audience::readers,
                                       "List the services that ports have registered"};
    using Reply = ServiceList;
    WEFT_FIELDS()
};

struct SaClient {
    WEFT_FIELDS((PortOrGuid, port),
                (Count, requests),
                (Count, delayed),
                (Count, dropped),
                (Count, groups),
                (Count, services),
                (Count, subscriptions),
                (Count, aliases))
};

struct SaLoad {
    WEFT_FIELDS((Count, requests, "Since the start"),
                (Count, unanswered, "With a wrong key, from an unknown LID, or from before it was master"),
                (Count, groups),
                (Count, services),
                (Count, subscribers),
                (Count, reports_acknowledged),
                (Count, reports_lost),
                (std::vector<SaClient>, ports, "The `limit` busiest"),
                (std::vector<SaRefusal>, refusals, "The latest `limit`"))
};

struct GetSaLoad {
    static constexpr Endpoint endpoint{
        "GET", "/v1/sa", Audience::readers,
        "Say which ports ask the subnet administrator most, and what it has refused"};
    using Reply = SaLoad;
    WEFT_FIELDS((std::optional<std::string>, port, "Only this port"),
                (Flat<Latest>, latest))
};

}  // namespace weft::api
