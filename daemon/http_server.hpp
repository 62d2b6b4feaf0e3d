// HTTP on a listening socket: libmicrohttpd, driven from the event loop. No client can make the loop wait.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "admin/api.hpp"
#include "daemon/gatekeeper.hpp"
#include "daemon/system_loop.hpp"

namespace weft::daemon {

struct HttpLimits {
    // Open connections, for each level of access apart, so that no level can crowd out another. Together
    // they keep descriptors below 1024, the usual limit of a process.
    std::size_t strangers = 16;
    std::size_t readers = 256;
    std::size_t changers = 512;
    std::chrono::seconds idle = 30s;  // waiting for a reply is not idling
};

class HttpServer {
public:
    using Handler = std::function<Task<admin::Response>(admin::Request)>;
    using Identify = std::function<admin::Caller(const Credentials&)>;

    // The listening socket stays the caller's. Destroying the server cancels the requests under way.
    static Result<std::unique_ptr<HttpServer>> start(SystemLoop& loop, int listening, Identify identify,
                                                     Handler handler, HttpLimits limits = {});
    // For a socket on which the kernel vouches for nobody.
    static Result<std::unique_ptr<HttpServer>> start_for_strangers(SystemLoop& loop, int listening,
                                                                   Handler handler, HttpLimits limits);
    virtual ~HttpServer() = default;
};

}  // namespace weft::daemon
