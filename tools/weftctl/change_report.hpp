// What every change of the policy prints, made or only tried.
#pragma once

#include <string>
#include <string_view>

#include "weftctl/command.hpp"

namespace weft::ctl {

// Who gains and loses what, and last, where a long list leaves it in sight, what came of it.
std::string show_change(const JsonValue& outcome);
// Two of its parts: the table of keys, and what is pending or worth noting.
std::string key_changes(const JsonValue& outcome);
std::string cautions(const JsonValue& outcome);

CallRoute change_route(std::string_view method, std::string_view pattern);
// A POST, for a command with --yes.
std::function<Outcome(Invocation, const Send&)> confirmable_change(std::string_view pattern);

std::vector<std::string> host_list_lines(const JsonValue& group);

}  // namespace weft::ctl
