// The TCP listener for Prometheus. It has its own server and limits, so it takes nothing from the admin
// socket.
#pragma once

#include "daemon/http_server.hpp"
#include "daemon/tcp_socket.hpp"

namespace weft::daemon {

constexpr std::size_t most_scrapers = 256;

// The socket must outlive the server.
inline Result<std::unique_ptr<HttpServer>> serve_scrapers(SystemLoop& loop, const TcpSocket& socket,
                                                          HttpServer::Handler handler) {
    return HttpServer::start_for_strangers(
        loop, socket.descriptor.get(), std::move(handler),
        {.strangers = most_scrapers, .readers = 0, .changers = 0, .to_ask = 10s, .percent_of_loop = 25});
}

}  // namespace weft::daemon
