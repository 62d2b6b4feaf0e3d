#include "daemon/listening_socket.hpp"

#include <cerrno>
#include <system_error>

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace weft::daemon {
namespace {

FileDescriptor stream_socket() {
    return FileDescriptor{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

const sockaddr* as_generic(const sockaddr_un& address) {
    return reinterpret_cast<const sockaddr*>(&address);
}

ino_t inode_at(const std::filesystem::path& path) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

Failure cannot_listen(const std::filesystem::path& path, int error_number) {
    const Error cause = fail_with_errno(error_number, "cannot listen on " + path.native()).value();
    return fail(cause.code, "{}; give --socket a path in a folder that this user can write", cause.message);
}

Result<> make_way(const std::filesystem::path& path, const sockaddr_un& address) {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) return {};
    if (!S_ISSOCK(status.st_mode)) {
        return fail(ErrorCode::conflict,
                    "{} exists and is not a socket; move it, or give --socket another path", path.native());
    }
    const FileDescriptor probe = stream_socket();
    if (::connect(probe.get(), as_generic(address), sizeof address) == 0 || errno == EAGAIN) {
        return fail(ErrorCode::conflict,
                    "another process, probably weftd, is listening on {}; stop it, or give this one its own "
                    "--socket and --state-dir",
                    path.native());
    }
    if (errno != ECONNREFUSED || ::unlink(path.c_str()) != 0) return cannot_listen(path, errno);
    return {};
}

}  // namespace

Result<std::unique_ptr<ListeningSocket>> ListeningSocket::open(const std::filesystem::path& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.empty() || path.native().size() >= sizeof address.sun_path) {
        return fail(ErrorCode::invalid_argument,
                    "a socket's path has 1 to {} bytes; give --socket one that fits",
                    sizeof address.sun_path - 1);
    }
    path.native().copy(address.sun_path, sizeof address.sun_path);

    std::error_code error;
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
    if (error) return cannot_listen(path, error.value());
    WEFT_TRY(make_way(path, address));

    FileDescriptor socket = stream_socket();
    if (!socket || ::bind(socket.get(), as_generic(address), sizeof address) != 0) {
        return cannot_listen(path, errno);
    }
    std::unique_ptr<ListeningSocket> bound{new ListeningSocket{path, std::move(socket)}};
    if (::listen(bound->descriptor(), SOMAXCONN) != 0 || ::chmod(path.c_str(), 0666) != 0) {
        return cannot_listen(path, errno);
    }
    return bound;
}

ListeningSocket::ListeningSocket(std::filesystem::path path, FileDescriptor socket)
    : path_(std::move(path)), socket_(std::move(socket)), inode_(inode_at(path_)) {}

ListeningSocket::~ListeningSocket() {
    if (inode_at(path_) == inode_) ::unlink(path_.c_str());
}

}  // namespace weft::daemon
