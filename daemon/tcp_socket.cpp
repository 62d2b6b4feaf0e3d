#include "daemon/tcp_socket.hpp"

#include <cerrno>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace weft::daemon {
namespace {

std::string remedy_for(int error_number, std::string_view setting) {
    switch (error_number) {
        case EADDRINUSE: return fmt::format("stop what listens there, or give {} another port", setting);
        case EACCES: return fmt::format("give {} a port above 1023", setting);
        default:
            return fmt::format("give {} an address that this machine has, or 0.0.0.0 for all of them",
                               setting);
    }
}

Failure cannot_listen(const config::ListenAddress& address, std::string_view setting, int error_number) {
    const Error cause = fail_with_errno(error_number, "cannot listen on " + to_string(address)).value();
    return fail(cause.code, "{}; {}", cause.message, remedy_for(error_number, setting));
}

bool set_socket_option(const FileDescriptor& socket, int level, int option, int value) {
    return ::setsockopt(socket.get(), level, option, &value, sizeof value) == 0;
}

// Fills in the port that the socket got.
template <class Address>
bool bind_socket(const FileDescriptor& socket, Address& address) {
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    return ::bind(socket.get(), generic, size) == 0 && ::getsockname(socket.get(), generic, &size) == 0;
}

bool bind_ipv4(TcpSocket& socket) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(socket.address.port)};
    ::inet_pton(AF_INET, socket.address.host.c_str(), &address.sin_addr);
    if (!bind_socket(socket.descriptor, address)) return false;
    socket.address.port = ntohs(address.sin_port);
    return true;
}

// [::] takes IPv4 too, whatever the machine's default is.
bool bind_ipv6(TcpSocket& socket) {
    sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(socket.address.port)};
    ::inet_pton(AF_INET6, socket.address.host.c_str(), &address.sin6_addr);
    if (!set_socket_option(socket.descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0)) return false;
    if (!bind_socket(socket.descriptor, address)) return false;
    socket.address.port = ntohs(address.sin6_port);
    return true;
}

}  // namespace

Result<TcpSocket> listen_on(const config::ListenAddress& address, std::string_view setting) {
    TcpSocket socket{.address = address};
    socket.descriptor = FileDescriptor{
        ::socket(address.is_ipv6() ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    // A restart must not have to wait for the last run's connections to time out. TLS writes a reply in
    // several records, and the last must not wait for an acknowledgement.
    const bool listens = socket.descriptor &&
                         set_socket_option(socket.descriptor, SOL_SOCKET, SO_REUSEADDR, 1) &&
                         set_socket_option(socket.descriptor, IPPROTO_TCP, TCP_NODELAY, 1) &&
                         (address.is_ipv6() ? bind_ipv6(socket) : bind_ipv4(socket)) &&
                         ::listen(socket.descriptor.get(), SOMAXCONN) == 0;
    if (!listens) return cannot_listen(address, setting, errno);
    return socket;
}

}  // namespace weft::daemon
