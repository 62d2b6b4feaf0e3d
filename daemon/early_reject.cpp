#include "daemon/early_reject.hpp"

#include <microhttpd.h>
#include <sys/socket.h>

namespace weft::daemon {

void send_last_reply(int socket, const api::Response& response) {
    std::string text =
        fmt::format("HTTP/1.1 {} {}\r\n", response.status, MHD_get_reason_phrase_for(response.status));
    for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
    text += fmt::format("Connection: close\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
                        response.content_type, response.body.size(), response.body);
    ::send(socket, text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    ::shutdown(socket, SHUT_WR);
}

void EarlyRejects::add(FileDescriptor socket, const api::Response& response) {
    constexpr std::size_t most_lingering = 16;
    send_last_reply(socket.get(), response);
    if (lingering_.size() == most_lingering) lingering_.pop_front();
    lingering_.push_back({std::move(socket), loop_.after(1s, [this] { lingering_.pop_front(); })});
}

}  // namespace weft::daemon
