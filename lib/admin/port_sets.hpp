// What the routes of groups and of virtual fabrics say alike about a set of ports.
#pragma once

#include "admin/scope.hpp"

namespace weft::admin {

api::Summary describe_summary(const Scope& scope, const history::PortSet& set, bool with_statistics);

Result<OffLoop<api::PortPage>> list_member_ports(const Call& call, const ScopeChoice& choice, api::Page page);

}  // namespace weft::admin
