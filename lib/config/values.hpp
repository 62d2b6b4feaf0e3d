// Single values as administrators write them. An error gives the cause; the caller adds the place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "config/policy.hpp"

namespace weft::config {

Result<bool> parse_switch(std::string_view text);  // true, yes, on; false, no, off
Result<unsigned> parse_number(std::string_view text, unsigned least, unsigned most);
Result<unsigned> parse_percent(std::string_view text);             // 40%
Result<std::uint64_t> parse_subnet_prefix(std::string_view text);  // 0xfe80000000000000, fe80::

Result<PKey> parse_pkey(std::string_view text);  // the base, which is never zero
Result<unsigned> parse_mtu(std::string_view text);
Result<BitRate> parse_link_bit_rate(std::string_view text);  // one that some link runs at

// GUIDs, keywords and host lists, with commas between them. More than `most` is ErrorCode::limit_exceeded.
Result<std::vector<Selector>> parse_selectors(std::string_view text, std::size_t most);

}  // namespace weft::config
