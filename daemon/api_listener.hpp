// The API over HTTPS. Handshakes, crowds and wrong tokens stay on a thread of its own, and only requests with
// a valid token reach the manager's loop.
#pragma once

#include <thread>

#include "daemon/request_relay.hpp"
#include "daemon/tcp_socket.hpp"
#include "daemon/token_auth.hpp"
#include "manager/manager.hpp"

namespace weft::daemon {

constexpr HttpLimits network_limits{.strangers = 256,
                                    .tenants = 256,
                                    .readers = 256,
                                    .changers = 256,
                                    .header_bytes = 128U << 10,  // UFM's clients list GUIDs in a path
                                    .to_ask = 10s,
                                    .strangers_grace = 0s};

class ApiListener {
public:
    // The socket and the manager must outlive it.
    static Result<std::unique_ptr<ApiListener>> start(SystemLoop& loop, const Log& log,
                                                      const TcpSocket& socket, manager::Manager& manager);
    ApiListener(const ApiListener&) = delete;
    ApiListener& operator=(const ApiListener&) = delete;
    ~ApiListener();

private:
    ApiListener(SystemLoop& loop, const Log& log, std::unique_ptr<SystemLoop> own_loop,
                manager::Manager& manager);

    manager::Manager& manager_;
    std::unique_ptr<SystemLoop> own_loop_;
    RequestRelay relay_;

    // These are the thread's, once it runs.
    TokenAuth auth_;
    tls::IdentityPtr identity_;
    std::unique_ptr<HttpServer> server_;

    std::jthread thread_;
};

}  // namespace weft::daemon
