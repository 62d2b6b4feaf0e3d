// A socket that listens on the network.
#pragma once

#include "base/file.hpp"
#include "config/listen_address.hpp"

namespace weft::daemon {

struct TcpSocket {
    FileDescriptor descriptor;
    config::ListenAddress address;  // with the port that it got
};

// A failure is one sentence that says what to do about the setting.
Result<TcpSocket> listen_on(const config::ListenAddress& address, std::string_view setting);

}  // namespace weft::daemon
