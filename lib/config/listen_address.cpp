#include "config/listen_address.hpp"

#include <limits>

#include <arpa/inet.h>

#include "base/text.hpp"

namespace weft::config {

Result<ListenAddress> parse_listen_address(std::string_view text) {
    text = trim(text);
    const std::size_t colon = text.rfind(':');
    const auto port =
        colon == std::string_view::npos ? std::nullopt : parse_digits(text.substr(colon + 1), 10);
    const std::string_view written = text.substr(0, colon);
    const bool has_brackets = written.starts_with('[') && written.ends_with(']');
    const std::string host{has_brackets ? written.substr(1, written.size() - 2) : written};

    in6_addr parsed{};
    if (!port || *port > std::numeric_limits<std::uint16_t>::max() || printable(host) != host ||
        ::inet_pton(has_brackets ? AF_INET6 : AF_INET, host.c_str(), &parsed) != 1) {
        return fail(ErrorCode::invalid_argument,
                    "{} is not a numeric address and a port, such as 127.0.0.1:9315, 0.0.0.0:9315 or "
                    "\"[::]:9315\"",
                    in_quotes(text));
    }
    return ListenAddress{host, static_cast<std::uint16_t>(*port)};
}

std::string to_string(const ListenAddress& address) {
    return address.is_ipv6() ? fmt::format("[{}]:{}", address.host, address.port)
                             : fmt::format("{}:{}", address.host, address.port);
}

}  // namespace weft::config
