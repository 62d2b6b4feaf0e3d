// What the commands on groups, virtual fabrics and focus share: their options, and parts of their output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weftctl/command.hpp"

namespace weft::ctl {

// A command's own arguments, followed by --hosts and those of the image.
std::vector<Argument> scope_arguments(std::vector<Argument> own = {});
std::vector<Argument> paged_scope_arguments(std::vector<Argument> own = {});  // and --limit and --offset
Argument whole_port_argument();

// The image and the ports that a reply is about, in whole lines.
std::string show_scope(const JsonValue& reply);
// A list's table under the scope, with how much of the list it is.
std::string show_page(const JsonValue& reply, std::string_view list, std::string_view noun,
                      const std::string& table);

std::string as_reading(const JsonValue& port);  // "ok", or what is amiss with it
std::string show_member_ports(const JsonValue& reply);

}  // namespace weft::ctl
