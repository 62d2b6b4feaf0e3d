// Things that appear in many replies, so that each has the same fields everywhere.
#pragma once

#include <functional>

#include "admin/json.hpp"
#include "base/problem.hpp"
#include "election/sm_record.hpp"
#include "fabric/fabric.hpp"
#include "links/link_request.hpp"

namespace weft::admin {

// Enough to find the port in the machine room, and to name it in the next request.
Json describe_port(const fabric::Fabric& fabric, fabric::PortIndex index);

Json describe_node(const fabric::Node& node);

// The order of names in a list, as people count: leaf2 before leaf10.
bool reads_before(const std::string& one, const std::string& other);

Json describe_membership(PKey key);  // "full" or "limited"

using DescribeEnd = std::function<Json(const fabric::Fabric&, fabric::PortIndex)>;

// The link at this port: "from" it, "to" its peer (null if that is unknown), its state and its rate.
Json describe_link(const fabric::Fabric& fabric, fabric::PortIndex from,
                   const DescribeEnd& describe_end = describe_port);

Json describe_manager(const fabric::Fabric& fabric, const election::SmRecord& other,
                      const election::SmRecord& self);

Json describe_route_change(const links::RouteChange& change);
Json describe_problem(const Problem& problem);

}  // namespace weft::admin
