// The TCP listener for Prometheus. It has its own server and limits, so it takes nothing from the admin
// socket.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "config/listen_address.hpp"
#include "daemon/http_server.hpp"

namespace weft::daemon {

constexpr std::size_t most_scrapers = 256;

struct TcpSocket {
    FileDescriptor descriptor;
    config::ListenAddress address;  // with the port that it got
};

// A failure is one sentence that says what to do.
Result<TcpSocket> listen_for_scrapers(const config::ListenAddress& address);

// The socket must outlive the server.
Result<std::unique_ptr<HttpServer>> serve_scrapers(SystemLoop& loop, const TcpSocket& socket,
                                                   HttpServer::Handler handler);

}  // namespace weft::daemon
