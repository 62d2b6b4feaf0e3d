// What every change of the policy prints, made or only tried.
#pragma once

#include <string>
#include <string_view>

#include "api/change_report.hpp"
#include "weftctl/call.hpp"

namespace weft::ctl {

// Who gains and loses what, and last, where a long list leaves it in sight, what came of it.
std::string show_change(const api::ChangeReport& outcome);
// Two of its parts: the table of keys, and what is pending or worth noting.
std::string key_changes(const api::ChangeReport& outcome);
std::string cautions(const api::ChangeReport& outcome);

template <class R>
constexpr CallRoute<R> change_route{
    show_change, [](const api::ChangeReport& report) { return report.complete; }, patience_for_changes};

// For a command with --yes.
template <class R>
Outcome confirmable_change(Invocation invocation, const Send& send) {
    if (invocation.take("yes")) invocation.arguments.emplace_back("confirm", true);
    return change_route<R>(invocation, send);
}

std::vector<std::string> host_list_lines(const api::HostList& group);

}  // namespace weft::ctl
