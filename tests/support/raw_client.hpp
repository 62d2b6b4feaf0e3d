// An HTTP client that sends exactly what a test gives it, and reads only when told to.
#pragma once

#include <array>
#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.hpp"

namespace weft::test {

inline std::string http_request(const std::string& method_and_target, const std::string& body = {}) {
    return fmt::format("{} HTTP/1.1\r\nHost: weft\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                       method_and_target, body.size(), body);
}

struct RawClient {
    static RawClient at_socket(const std::filesystem::path& path, std::string text) {
        sockaddr_un address{.sun_family = AF_UNIX};
        path.native().copy(address.sun_path, sizeof address.sun_path - 1);
        return at(AF_UNIX, address, std::move(text));
    }
    static RawClient at_loopback(std::uint16_t port, std::string text) {
        return at(AF_INET, sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}, std::move(text));
    }

    // None of these waits.
    void send(std::size_t most = std::string::npos) {
        const ssize_t sent =
            ::send(socket.get(), unsent.data(), std::min(most, unsent.size()), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent > 0) unsent.erase(0, sent);
    }
    // True once the server has closed the connection.
    bool receive() {
        std::array<char, 1 << 16> buffer{};
        const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
        if (count > 0) received.append(buffer.data(), count);
        return count == 0 || (count < 0 && errno != EAGAIN);
    }
    bool pump() {
        send();
        return receive();
    }
    std::string body() const { return received.substr(received.find("\r\n\r\n") + 4); }

    FileDescriptor socket;
    std::string unsent;
    std::string received;

private:
    template <class Address>
    static RawClient at(int family, const Address& address, std::string text) {
        RawClient client{FileDescriptor{::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)}, std::move(text)};
        if (::connect(client.socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
            throw std::system_error{errno, std::generic_category(), "cannot connect"};
        return client;
    }
};

}  // namespace weft::test
