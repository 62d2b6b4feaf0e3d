// Amounts of storage as people write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace weft {

Result<std::uint64_t> parse_byte_size(std::string_view text);  // 512MiB, 20 GB, 0B

std::string format_byte_size(
    std::uint64_t bytes);  // exactly, in the largest unit that keeps it whole: 1536MiB
std::string rounded_byte_size(std::uint64_t bytes);  // for people: 1.5 GiB

}  // namespace weft
