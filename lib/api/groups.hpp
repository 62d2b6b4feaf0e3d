// Groups of ports.
#pragma once

#include "api/statistics.hpp"

namespace weft::api {

struct Group {
    WEFT_FIELDS((std::string, name),
                (bool, built_in),
                (Flat<Summary>, summary))
};

struct GroupPage {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Count, total, "Of all pages"),
                (std::vector<Group>, groups))
};

struct ListGroups {
    static constexpr Endpoint endpoint{"GET", "/v1/groups", Audience::tenants, "List the groups of ports"};
    using Reply = GroupPage;
    WEFT_FIELDS((bool, statistics, "Add each entry's statistics"),
                (Flat<Page>, page),
                (Flat<HostsAndTime>, within))
};

struct GroupChoice {
    WEFT_FIELDS((std::string, group, "`all`, `hosts`, `switches`, or a group of the settings"),
                (Flat<HostsAndTime>, within))
};

struct GroupDetail {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Flat<Group>, entry))
};

struct GetGroup {
    static constexpr Endpoint endpoint{"GET", "/v1/groups/{group}", Audience::tenants,
                                       "Sum up a group's traffic and errors"};
    using Reply = GroupDetail;
    WEFT_FIELDS((Flat<GroupChoice>, choice))
};

struct ListGroupPorts {
    static constexpr Endpoint endpoint{"GET", "/v1/groups/{group}/ports", Audience::tenants,
                                       "List a group's ports"};
    using Reply = PortPage;
    WEFT_FIELDS((Flat<GroupChoice>, choice),
                (Flat<Page>, page))
};

struct MemberNode {
    WEFT_FIELDS((std::string, name),
                (std::string, description),
                (Word, type),
                (Guid, guid),
                (Lid, lid),
                (std::vector<PortNumber>, ports, "Those that are members"))
};

struct NodePage {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Count, total, "Of all pages"),
                (std::vector<MemberNode>, nodes, "Each is a switch or one port of a host; by LID"))
};

struct ListGroupNodes {
    static constexpr Endpoint endpoint{"GET", "/v1/groups/{group}/nodes", Audience::tenants,
                                       "List the nodes that have a port in a group"};
    using Reply = NodePage;
    WEFT_FIELDS((Flat<GroupChoice>, choice),
                (std::optional<std::string>, guid, "Only the node with this node or port GUID"),
                (std::optional<Count>, lid, "Only the node with this LID"),
                (std::optional<std::string>, name, "Only the nodes with this name or description"),
                (Flat<Page>, page))
};

struct LinkPage {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Count, total, "Of all pages"),
                (std::vector<Link<ReadPort>>, links, "Each once: from its lower LID, or from `port`"))
};

struct ListGroupLinks {
    static constexpr Endpoint endpoint{"GET", "/v1/groups/{group}/links", Audience::tenants,
                                       "List the links that have an end in a group"};
    using Reply = LinkPage;
    WEFT_FIELDS((Flat<GroupChoice>, choice),
                (std::optional<std::string>, port, "Only the link of this port, or those of this switch"),
                (Flat<Page>, page))
};

struct GroupPoint {
    WEFT_FIELDS((std::string, image),
                (WallTime, start),
                (WallTime, end),
                (std::optional<double>, xmit_bytes_per_second, "By all the ports together, as is the next"),
                (std::optional<double>, rcv_bytes_per_second),
                (std::optional<double>, integrity_score, "The highest at either end of their links, as is the next"),
                (std::optional<double>, congestion_score))
};

struct GroupSeries {
    WEFT_FIELDS((Count, damaged_images),
                (Count, skipped_images, "Over the limit. The points are then of every so many"),
                (std::vector<GroupPoint>, points, "Oldest first. An image with none of the ports has none"))
};

struct GetGroupSeries {
    static constexpr Endpoint endpoint{"GET", "/v1/groups/{group}/series", Audience::tenants,
                                       "Follow a group's traffic over time; the last hour by default"};
    using Reply = GroupSeries;
    WEFT_FIELDS((std::string, group, "`all`, `hosts`, `switches`, or a group of the settings"),
                (std::optional<std::string>, hosts, "Only the ports of these nodes"),
                (std::optional<std::string>, virtual_fabric, "Only this one's ports and traffic"),
                (std::optional<Count>, limit, "The most points: 120 by default, and at most 1,000"),
                (Flat<Range>, range))
};

}  // namespace weft::api
