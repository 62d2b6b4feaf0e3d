// Where a TCP listener waits, as administrators write it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace weft::config {

struct ListenAddress {
    std::string host;        // numeric, without brackets
    std::uint16_t port = 0;  // 0: any that is free

    bool is_ipv6() const { return host.find(':') != std::string::npos; }
    bool operator==(const ListenAddress&) const = default;
};

// "127.0.0.1:9315" or "[::1]:9315". Host names are refused: a subnet manager must not wait for a name server.
Result<ListenAddress> parse_listen_address(std::string_view text);
std::string to_string(const ListenAddress& address);

}  // namespace weft::config
