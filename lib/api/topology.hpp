// Nodes and links, and the fabric as a whole.
#pragma once

#include "api/common.hpp"
#include "history/measures.hpp"

namespace weft::api {

struct EndPort {
    WEFT_FIELDS((PortNumber, number),
                (Guid, guid),
                (Lid, lid),
                (Word, state),
                (std::vector<PKey>, pkeys, "As the port confirmed them"))
};

struct NodeWithPorts {
    WEFT_FIELDS((Flat<Node>, node),
                (Count, ports_up),
                (std::vector<EndPort>, end_ports))
};

struct NodeList {
    WEFT_FIELDS((std::vector<NodeWithPorts>, nodes, "Switches first, then by name, in natural order"))
};

inline std::vector<std::string_view> node_types() {
    return {"host", "switch", "router"};
}

struct ListNodes {
    static constexpr Endpoint endpoint{"GET", "/v1/nodes", Audience::tenants,
                                       "List the switches, hosts and routers"};
    using Reply = NodeList;
    WEFT_FIELDS((std::optional<OneOf<node_types>>, type, "Only nodes of this type"))
};

struct LinkWithHold {
    WEFT_FIELDS((Flat<Link<Port>>, link),
                (std::optional<Word>, hold, "Its kind of hold"))
};

struct LinkList {
    WEFT_FIELDS((std::vector<LinkWithHold>, links, "Each once; from the end that was asked for, if any"))
};

struct ListLinks {
    static constexpr Endpoint endpoint{"GET", "/v1/links", Audience::tenants,
                                       "List the links that are up, and the ports that are disabled"};
    using Reply = LinkList;
    WEFT_FIELDS((std::optional<std::string>, port, "Only the link of this port, or the links of this switch"))
};

struct NodeAtLevel {
    WEFT_FIELDS((Flat<Node>, node),
                (Count, level, "See [levels](topology.md#levels)"))
};

struct Topology {
    WEFT_FIELDS((Flat<std::optional<ImageSpan>>, span, "If it is an image's"),
                (std::vector<NodeAtLevel>, nodes),
                (std::vector<Link<Port>>, links))
};

inline std::vector<std::string_view> topology_formats() {
    return {"ibnetdiscover", "slurm", "dot", "svg"};
}

// Those with a scale to colour by: utilization, and the scores that have a threshold.
inline std::vector<std::string_view> drawable_measures() {
    std::vector<std::string_view> names{to_string(history::Measure::utilization)};
    for (const history::MeasureInfo& info : history::all_measures) {
        if (info.threshold != nullptr) names.push_back(info.name);
    }
    return names;
}

struct GetTopology {
    static constexpr Endpoint endpoint{"GET", "/v1/topology", Audience::readers,
                                       "Describe the whole fabric, for other programs or as a picture",
                                       "text/plain"};
    using Reply = std::variant<Topology, Response>;
    WEFT_FIELDS((std::optional<OneOf<topology_formats>>, format, "Instead of JSON"),
                (std::optional<OneOf<drawable_measures>>, by, "What colours a picture"),
                (Flat<ImageOrRange>, when))
};

struct ChangedNode {
    WEFT_FIELDS((Word, change, "[The kind of change](topology.md#checking-the-cabling)"),
                (std::optional<Node>, before),
                (std::optional<Node>, after))
};

struct Cabling {
    WEFT_FIELDS((Port, from, "Of a moved link, the end on the node that kept it"),
                (Port, to),
                (Word, rate))
};

struct ChangedLink {
    WEFT_FIELDS((Word, change, "[The kind of change](topology.md#checking-the-cabling)"),
                (std::optional<Word>, cause, "If it is missing: `down`, `disabled`, `silent` or `displaced`"),
                (std::optional<Cabling>, before),
                (std::optional<Cabling>, after))
};

struct TopologyDifference {
    WEFT_FIELDS((Omittable<std::string>, file, "Only from `weftctl topology diff FILE --json`"),
                (Flat<std::optional<ImageSpan>>, span),
                (bool, same),
                (std::vector<ChangedNode>, nodes),
                (std::vector<ChangedLink>, links))
};

struct CompareTopology {
    static constexpr Endpoint endpoint{"GET", "/v1/topology/diff", Audience::readers,
                                       "List the nodes and links that have changed since an image"};
    using Reply = TopologyDifference;
    WEFT_FIELDS((std::string, image, "`live`, -N, an image or freeze id, or a time"))
};

}  // namespace weft::api
