#include "probe/tcp.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/text.hpp"

namespace weft::probe {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Result<AddressList> look_up(const TcpAddress& address) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int failure =
        ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
    if (failure != 0)
        return fail(ErrorCode::not_found, "cannot look up {}: {}", in_quotes(address.host),
                    ::gai_strerror(failure));
    return AddressList{found, ::freeaddrinfo};
}

FileDescriptor open_socket(const addrinfo& address) {
    return FileDescriptor{::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

bool turn_on(const FileDescriptor& socket, int level, int option) {
    const int on = 1;
    return ::setsockopt(socket.get(), level, option, &on, sizeof on) == 0;
}

// `ask` is getsockname or getpeername.
TcpAddress address_by(decltype(&::getsockname) ask, const FileDescriptor& socket) {
    sockaddr_storage storage{};
    auto* generic = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    if (ask(socket.get(), generic, &size) == 0)
        ::getnameinfo(generic, size, host.data(), NI_MAXHOST, port.data(), NI_MAXSERV,
                      NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), static_cast<std::uint16_t>(parse_digits(port.data(), 10).value_or(0))};
}

bool await_event(const FileDescriptor& socket, short event, TimePoint deadline) {
    pollfd watched{.fd = socket.get(), .events = event};
    return await_any({&watched, 1}, deadline);
}

// An errno, or zero.
int establish(const FileDescriptor& socket, const addrinfo& address, TimePoint deadline) {
    if (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)
        return errno;
    if (!await_event(socket, POLLOUT, deadline)) return ETIMEDOUT;
    int error_number = 0;
    socklen_t size = sizeof error_number;
    return ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error_number, &size) == 0 ? error_number : errno;
}

bool is_loopback(const addrinfo& address) {
    if (address.ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr);
    const in_addr_t ipv4 = ntohl(reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr);
    return ipv4 >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

// Debian gives a host's own name a loopback address, where no prober would find the listener.
Result<const addrinfo*> address_for_callers(const AddressList& list, const std::string& host) {
    for (const addrinfo* each = list.get(); each != nullptr; each = each->ai_next) {
        if (!is_loopback(*each)) return each;
    }
    if (host == "localhost" || host == "::1" || host.starts_with("127.")) return list.get();
    return fail(ErrorCode::invalid_argument,
                "here {} stands for a loopback address; give an address that the other host can reach",
                in_quotes(host));
}

Failure has_gone(const Socket& socket) {
    return fail(ErrorCode::unavailable, "{} has gone: its connection closed", to_string(socket.address));
}

}  // namespace

Result<TcpAddress> parse_tcp_address(std::string_view text) {
    std::string_view host = text;
    std::optional<std::uint64_t> port = default_tcp_port;
    const std::size_t colon = text.rfind(':');
    if (colon != std::string_view::npos &&
        (colon == text.find(':') || text.substr(0, colon).ends_with(']'))) {
        host = text.substr(0, colon);
        port = parse_digits(text.substr(colon + 1), 10);
    }
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (host.empty() || host.find_first_of("[] ") != std::string_view::npos || printable(host) != host ||
        !port || !std::in_range<std::uint16_t>(*port)) {
        return fail(ErrorCode::invalid_argument,
                    "{} is not an address such as gpu001, 192.0.2.1:7000 or [2001:db8::1]:7000",
                    in_quotes(text));
    }
    return TcpAddress{std::string{host}, static_cast<std::uint16_t>(*port)};
}

std::string to_string(const TcpAddress& address) {
    return address.host.find(':') == std::string::npos ? fmt::format("{}:{}", address.host, address.port)
                                                       : fmt::format("[{}]:{}", address.host, address.port);
}

Result<Socket> listen_at(const TcpAddress& address) {
    const AddressList list = WEFT_TRY(look_up(address));
    const addrinfo* first = WEFT_TRY(address_for_callers(list, address.host));
    FileDescriptor socket = open_socket(*first);
    if (!socket || !turn_on(socket, SOL_SOCKET, SO_REUSEADDR) ||
        ::bind(socket.get(), first->ai_addr, first->ai_addrlen) != 0 ||
        ::listen(socket.get(), SOMAXCONN) != 0) {
        const int error_number = errno;
        const Error cause = fail_with_errno(error_number, "cannot listen on " + to_string(address)).value();
        return fail(cause.code, "{}; give {}", cause.message,
                    error_number == EADDRINUSE || error_number == EACCES
                        ? "another port, or 0 for any"
                        : "an address that this machine has");
    }
    TcpAddress own = address_by(::getsockname, socket);
    return Socket{std::move(socket), std::move(own)};
}

std::optional<Socket> accept_caller(const Socket& listening) {
    FileDescriptor socket{
        ::accept4(listening.descriptor.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (!socket) return std::nullopt;
    turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
    TcpAddress peer = address_by(::getpeername, socket);
    return Socket{std::move(socket), std::move(peer)};
}

Result<Socket> connect_to(const TcpAddress& address, TimePoint deadline) {
    const AddressList list = WEFT_TRY(look_up(address));
    int error_number = 0;
    for (const addrinfo* each = list.get(); each != nullptr; each = each->ai_next) {
        FileDescriptor socket = open_socket(*each);
        error_number = socket ? establish(socket, *each, deadline) : errno;
        if (error_number != 0) continue;
        turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
        return Socket{std::move(socket), address};
    }
    return fail(ErrorCode::unavailable,
                "cannot reach {} over TCP: {}; start weftctl probe listen there first", to_string(address),
                std::generic_category().message(error_number));
}

bool await_any(std::span<pollfd> watched, TimePoint deadline) {
    while (true) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - time_now());
        const auto wait = std::clamp<std::chrono::milliseconds>(left, 0ms, 1min);
        if (::poll(watched.data(), watched.size(), static_cast<int>(wait.count())) > 0) return true;
        if (time_now() >= deadline) return false;
    }
}

Result<std::size_t> receive_some(const Socket& socket, std::span<std::uint8_t> room) {
    const ssize_t count = ::recv(socket.descriptor.get(), room.data(), room.size(), MSG_DONTWAIT);
    if (count > 0) return count;
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    return has_gone(socket);
}

Result<> receive_all(const Socket& socket, std::span<std::uint8_t> room, TimePoint deadline) {
    while (!room.empty()) {
        if (!await_event(socket.descriptor, POLLIN, deadline))
            return fail(ErrorCode::timeout, "{} has fallen silent", to_string(socket.address));
        room = room.subspan(WEFT_TRY(receive_some(socket, room)));
    }
    return {};
}

Result<> send_all(const Socket& socket, std::span<const std::uint8_t> bytes) {
    if (::send(socket.descriptor.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT) !=
        std::ssize(bytes))
        return has_gone(socket);
    return {};
}

bool has_hung_up(const Socket& socket) {
    return await_event(socket.descriptor, POLLRDHUP, time_now());
}

}  // namespace weft::probe
