#include "weft-sim/socket.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"

namespace weft::weft_sim {
namespace {

constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);

}  // namespace

// A zero byte in front makes the name abstract. libumad2sim counts one behind it as well.
Result<SocketName> SocketName::of(std::string_view text) {
    SocketName name;
    if (text.size() + 2 > sizeof name.address_.sun_path) {
        return fail(ErrorCode::limit_exceeded, "the socket name {} is too long", in_quotes(text));
    }
    name.address_.sun_family = AF_UNIX;
    std::ranges::copy(text, &name.address_.sun_path[1]);
    name.size_ = static_cast<socklen_t>(path_offset + text.size() + 2);
    return name;
}

std::string_view SocketName::bytes() const {
    return {&address_.sun_path[0],
            std::clamp<std::size_t>(size_, path_offset, sizeof address_) - path_offset};
}

sockaddr* SocketName::address() {
    return reinterpret_cast<sockaddr*>(&address_);
}

Result<Socket> Socket::bind(std::string_view name) {
    SocketName own = WEFT_TRY(SocketName::of(name));
    Socket made;
    made.descriptor_ = FileDescriptor{::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    if (made.descriptor_ && ::bind(made.descriptor(), own.address(), own.size_) == 0) return made;
    if (errno != EADDRINUSE) return fail_with_errno(errno, "cannot make a socket");
    return fail(ErrorCode::conflict,
                "another simulator holds the socket {}; set IBSIM_SOCKNAME to another name", in_quotes(name));
}

bool Socket::connect(SocketName peer) const {
    return ::connect(descriptor(), peer.address(), peer.size_) == 0;
}

std::optional<Received> Socket::receive(std::span<std::byte> buffer) const {
    SocketName sender;
    const ssize_t size =
        ::recvfrom(descriptor(), buffer.data(), buffer.size(), MSG_TRUNC, sender.address(), &sender.size_);
    if (size < 0) return std::nullopt;
    return Received{sender, static_cast<std::size_t>(size)};
}

Sent Socket::send(std::span<const std::byte> datagram, std::optional<SocketName> to) const {
    const ssize_t size = ::sendto(descriptor(), datagram.data(), datagram.size(), MSG_NOSIGNAL,
                                  to ? to->address() : nullptr, to ? to->size_ : 0);
    if (size >= 0) return Sent::yes;
    return errno == EAGAIN || errno == ENOBUFS || errno == ENOMEM ? Sent::not_yet : Sent::peer_is_gone;
}

}  // namespace weft::weft_sim
