// What the routes of groups and of virtual fabrics say alike about a set of ports.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "admin/scope.hpp"

namespace weft::admin {

// Adds `ports`, their count, and if asked for, `statistics`.
void add_summary(Json& json, const Scope& scope, const history::PortSet& set, bool with_statistics);
Parameter statistics_parameter();

// The scope's fields, the `total`, and under `name` the entries that `offset` and `limit` leave.
template <class Entry, class Describe>
Json describe_page(const Scope& scope, std::string_view name, const std::vector<Entry>& entries,
                   const Describe& describe) {
    const std::size_t first = std::min(scope.arguments.count("offset").value_or(0), entries.size());
    const std::size_t count =
        std::min(scope.arguments.count("limit").value_or(entries.size()), entries.size() - first);
    Json json = scope.describe();
    json.add("total", entries.size());
    json.add(name, Json::array(std::span{entries}.subspan(first, count), describe));
    return json;
}

Result<Reply> get_member_ports(const Call& call);

}  // namespace weft::admin
