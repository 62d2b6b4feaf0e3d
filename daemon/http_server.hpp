// HTTP on a listening socket: libmicrohttpd, driven from the event loop. No client can make the loop wait,
// and all of them together get only a share of its time.
#pragma once

#include <functional>
#include <memory>

#include "base/task.hpp"
#include "daemon/connection_limits.hpp"
#include "daemon/peer_auth.hpp"
#include "daemon/system_loop.hpp"
#include "daemon/token_auth.hpp"
#include "tls/identity.hpp"

namespace weft::daemon {

class HttpServer {
public:
    using Handler = std::function<Task<api::Response>(api::Request)>;
    using Identify = std::function<api::Caller(const Credentials&)>;

    struct Tls {
        std::function<tls::IdentityPtr()> identity;  // as it is now
        // For each request, once its headers have come.
        std::function<tl::expected<api::Caller, api::Response>(const api::Request&,
                                                               const TokenAuth::CertificateNames&)>
            identify;
        // What anyone may have, with no token.
        std::function<std::optional<api::Response>(const api::Request&)> answer_publicly;
    };

    // The listening socket stays the caller's. Destroying the server cancels the requests under way.
    static Result<std::unique_ptr<HttpServer>> start(SystemLoop& loop, int listening, Identify identify,
                                                     Handler handler, HttpLimits limits = {});
    // For a socket on which the kernel vouches for nobody. Callers are told apart by their addresses.
    static Result<std::unique_ptr<HttpServer>> start_for_strangers(SystemLoop& loop, int listening,
                                                                   Handler handler, HttpLimits limits);
    // Callers are strangers until a request shows who they are. Nothing is ever sent in the clear.
    static Result<std::unique_ptr<HttpServer>> start_with_tls(SystemLoop& loop, int listening, Tls tls,
                                                              Handler handler, HttpLimits limits);
    virtual ~HttpServer() = default;
};

}  // namespace weft::daemon
