// Datagram sockets in the abstract namespace. No call here ever blocks.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.hpp"

namespace weft::weft_sim {

class SocketName {
public:
    static Result<SocketName> of(std::string_view text);

    bool operator==(const SocketName& other) const { return bytes() == other.bytes(); }

private:
    friend class Socket;

    std::string_view bytes() const;
    sockaddr* address();

    sockaddr_un address_{};
    socklen_t size_ = sizeof address_;
};

enum class Sent : std::uint8_t { yes, not_yet, peer_is_gone };

struct Received {
    SocketName sender;
    std::size_t size = 0;  // of the whole datagram, even if it did not fit
};

class Socket {
public:
    static Result<Socket> bind(std::string_view name);

    int descriptor() const { return descriptor_.get(); }
    // From then on it hears only that peer. Calling it again tells whether the peer is still there.
    bool connect(SocketName peer) const;

    std::optional<Received> receive(std::span<std::byte> buffer) const;
    Sent send(std::span<const std::byte> datagram, std::optional<SocketName> to = {}) const;

private:
    FileDescriptor descriptor_;
};

template <class Message>
auto bytes_of(Message& message) {
    if constexpr (std::is_const_v<Message>) {
        return std::as_bytes(std::span{&message, 1});
    } else {
        return std::as_writable_bytes(std::span{&message, 1});
    }
}

}  // namespace weft::weft_sim
