// The way to the daemon.
#pragma once

#include <functional>
#include <string>

#include "admin/api.hpp"
#include "base/clock.hpp"
#include "base/result.hpp"

namespace weft::ctl {

// Fails only if no reply came: with `permission_denied` if the socket is closed to this user.
using Send = std::function<Result<admin::Response>(const std::string& socket, const admin::Request& request,
                                                   Duration patience)>;

// HTTP over the Unix socket and nothing else: no proxy, no redirect.
Result<admin::Response> send_over_socket(const std::string& socket, const admin::Request& request,
                                         Duration patience);

}  // namespace weft::ctl
