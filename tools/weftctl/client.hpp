// The way to the daemon.
#pragma once

#include <functional>
#include <string>

#include "api/http.hpp"
#include "base/clock.hpp"

namespace weft::ctl {

struct Daemon {
    std::string socket;
    std::string url;  // https://HOST:PORT, in place of the socket
    std::string token;
    // The certificate must be this very one, or else be signed by one of these or of the system's
    // authorities.
    std::string fingerprint;
    std::string ca_file;

    const std::string& place() const { return url.empty() ? socket : url; }
};

// Fails only if no reply came: with `permission_denied` if the socket is closed to this user, or the daemon's
// certificate cannot be trusted.
using Send = std::function<Result<api::Response>(const Daemon& daemon, const api::Request& request,
                                                 Duration patience)>;

// To that socket or URL and nowhere else: no proxy, no redirect.
Result<api::Response> send_request(const Daemon& daemon, const api::Request& request, Duration patience);

}  // namespace weft::ctl
