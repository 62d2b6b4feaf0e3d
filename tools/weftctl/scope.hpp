// What the commands on groups, virtual fabrics and focus share: their options, and parts of their output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/statistics.hpp"
#include "weftctl/command.hpp"

namespace weft::ctl {

// A command's own arguments, followed by --hosts, --job and those of the image.
std::vector<Argument> scope_arguments(std::vector<Argument> own = {});
std::vector<Argument> paged_scope_arguments(std::vector<Argument> own = {});  // and --limit and --offset
Argument job_argument();
Argument whole_port_argument();

// Adds an argument that the user may leave out, or cannot give.
Action with_default(Action action, std::string name, api::Value value);
Action with_statistics(Action action);

// The image and the ports that a reply is about, in whole lines.
std::string show_scope(const api::Scope& scope);
// A list's table under the scope, with how much of the list it is.
std::string show_page(const api::Scope& scope, std::size_t shown, api::Count total, std::string_view noun,
                      const std::string& table);

std::string as_reading(const api::Reading& reading);  // "ok", or what is amiss with it
std::string show_member_ports(const api::PortPage& reply);

}  // namespace weft::ctl
