// The admin socket's place in the file system.
#pragma once

#include <filesystem>
#include <memory>

#include <sys/types.h>

#include "base/file.hpp"
#include "base/result.hpp"

namespace weft::daemon {

// Anyone may connect: what a caller may do depends on its credentials, not on the file's mode.
class ListeningSocket {
public:
    // Replaces a socket that nobody listens on. Anything else at the path is refused and left alone.
    static Result<std::unique_ptr<ListeningSocket>> open(const std::filesystem::path& path);
    ListeningSocket(const ListeningSocket&) = delete;
    ListeningSocket& operator=(const ListeningSocket&) = delete;
    ~ListeningSocket();  // removes the file, unless another has taken its place

    int descriptor() const { return socket_.get(); }

private:
    ListeningSocket(std::filesystem::path path, FileDescriptor socket);

    std::filesystem::path path_;
    FileDescriptor socket_;
    ino_t inode_;
};

}  // namespace weft::daemon
