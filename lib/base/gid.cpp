#include "base/gid.hpp"

#include <array>

#include <arpa/inet.h>
#include <endian.h>

#include "base/text.hpp"

namespace weft {

std::string to_string(Gid gid) {
    const std::array halves{htobe64(gid.high), htobe64(gid.low)};
    std::array<char, INET6_ADDRSTRLEN> text{};
    return inet_ntop(AF_INET6, halves.data(), text.data(), text.size());
}

Result<Gid> parse_gid(std::string_view text) {
    std::array<std::uint64_t, 2> halves{};
    if (text.find('\0') != std::string_view::npos ||
        inet_pton(AF_INET6, std::string{text}.c_str(), halves.data()) != 1) {
        return fail(ErrorCode::invalid_argument, "{} is not a GID, which is written like an IPv6 address",
                    in_quotes(text));
    }
    return Gid{be64toh(halves[0]), be64toh(halves[1])};
}

}  // namespace weft
