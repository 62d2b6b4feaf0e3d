// HTTP on a listening socket: libmicrohttpd, driven from the event loop. No client can make the loop wait,
// and all of them together get only a share of its time.
#pragma once

#include <functional>
#include <memory>

#include "admin/api.hpp"
#include "daemon/connection_limits.hpp"
#include "daemon/peer_auth.hpp"
#include "daemon/system_loop.hpp"

namespace weft::daemon {

class HttpServer {
public:
    using Handler = std::function<Task<admin::Response>(admin::Request)>;
    using Identify = std::function<admin::Caller(const Credentials&)>;

    // The listening socket stays the caller's. Destroying the server cancels the requests under way.
    static Result<std::unique_ptr<HttpServer>> start(SystemLoop& loop, int listening, Identify identify,
                                                     Handler handler, HttpLimits limits = {});
    // For a socket on which the kernel vouches for nobody. Callers are told apart by their addresses.
    static Result<std::unique_ptr<HttpServer>> start_for_strangers(SystemLoop& loop, int listening,
                                                                   Handler handler, HttpLimits limits);
    virtual ~HttpServer() = default;
};

}  // namespace weft::daemon
