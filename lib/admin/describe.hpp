// Things that appear in many replies.
#pragma once

#include "api/common.hpp"
#include "base/problem.hpp"
#include "base/text.hpp"
#include "election/sm_record.hpp"
#include "fabric/fabric.hpp"
#include "links/link_request.hpp"

namespace weft::admin {

// Enough to find the port in the machine room, and to name it in the next request.
api::Port describe_port(const fabric::Fabric& fabric, fabric::PortIndex index);
std::optional<api::Port> describe_port(const fabric::Fabric& fabric, std::optional<fabric::PortIndex> index);
api::PortOrGuid describe_port(const fabric::Fabric& fabric, Guid guid);

api::Node describe_node(const fabric::Node& node);

api::Word describe_membership(PKey key);  // "full" or "limited"

// The link at this port, with each end as `describe_end` gives it.
template <class DescribeEnd>
auto describe_link(const fabric::Fabric& fabric, fabric::PortIndex from, const DescribeEnd& describe_end) {
    const fabric::Port& port = fabric[from];
    return api::Link<decltype(describe_end(from))>{
        .from = describe_end(from),
        .to = api::if_any(port.peer, describe_end),
        .state = to_string(port.peer ? std::min(port.state, fabric[*port.peer].state) : port.state),
        .rate = to_string(port.rate),
        .rate_bits_per_second = port.rate.nominal().bits_per_second,
        .mtu_bytes = byte_count(port.mtu)};
}
api::Link<api::Port> describe_link(const fabric::Fabric& fabric, fabric::PortIndex from);

api::Manager describe_manager(const fabric::Fabric& fabric, const election::SmRecord& other,
                              const election::SmRecord& self);

api::RouteChange describe_route_change(const links::RouteChange& change);
api::Problem describe_problem(const Problem& problem);

// The entries that a page's `offset` and `limit` leave.
template <class Entry>
std::span<const Entry> on_page(const std::vector<Entry>& entries, const api::Page& page,
                               std::size_t usual = SIZE_MAX) {
    const std::size_t first = std::min(page.offset.value_or(0), entries.size());
    return std::span{entries}.subspan(first, std::min(page.limit.value_or(usual), entries.size() - first));
}

}  // namespace weft::admin
