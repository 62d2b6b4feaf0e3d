// TCP for setting a probe up. No call here waits past its deadline, but for looking a name up.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/file.hpp"

struct pollfd;

namespace weft::probe {

constexpr std::uint16_t default_tcp_port = 18600;

struct TcpAddress {
    std::string host;  // a name or a number, without brackets
    std::uint16_t port = default_tcp_port;

    bool operator==(const TcpAddress&) const = default;
};

Result<TcpAddress> parse_tcp_address(std::string_view text);  // gpu001, 192.0.2.1:7000, ::1, [::1]:7000
std::string to_string(const TcpAddress& address);

inline TimePoint time_now() {
    return std::chrono::steady_clock::now();
}

struct Socket {
    FileDescriptor descriptor;
    TcpAddress address;  // a listening socket's own, with the port that it got; otherwise the peer's
};

Result<Socket> listen_at(const TcpAddress& address);
std::optional<Socket> accept_caller(const Socket& listening);  // if one is waiting
Result<Socket> connect_to(const TcpAddress& address, TimePoint deadline);

// False if the deadline came first.
bool await_any(std::span<pollfd> watched, TimePoint deadline);

// Takes what is there, which may be nothing. It fails once the peer has gone.
Result<std::size_t> receive_some(const Socket& socket, std::span<std::uint8_t> room);
Result<> receive_all(const Socket& socket, std::span<std::uint8_t> room, TimePoint deadline);
// Never waits: the protocol takes turns, so only a peer that breaks it can leave no room.
Result<> send_all(const Socket& socket, std::span<const std::uint8_t> bytes);
bool has_hung_up(const Socket& socket);

}  // namespace weft::probe
