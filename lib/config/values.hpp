// Single values as administrators write them. An error gives the cause; the caller adds the place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "config/policy.hpp"
#include "wire/lanes.hpp"

namespace weft::config {

constexpr std::size_t longest_partition_name = 64;
constexpr std::size_t most_policy_members = 1'000'000;  // over all partitions, with host lists written out
constexpr unsigned last_service_level = wire::service_level_count - 1;
constexpr unsigned last_scope = 15;
constexpr unsigned last_flow_label = 0xfffff;

Result<bool> parse_switch(std::string_view text);  // true, yes, on; false, no, off
Result<unsigned> parse_number(std::string_view text, unsigned least, unsigned most);
Result<unsigned> parse_percent(std::string_view text);             // 40%
Result<std::uint64_t> parse_subnet_prefix(std::string_view text);  // 0xfe80000000000000, fe80::

bool is_valid_name(std::string_view text);  // of a partition
Result<std::string> parse_partition_name(std::string_view text);
Result<PKey> parse_pkey(std::string_view text);  // the base, which is never zero
Result<unsigned> parse_mtu(std::string_view text);
Result<BitRate> parse_link_bit_rate(std::string_view text);  // one that some link runs at
Result<Gid> parse_mgid(std::string_view text);               // ff12:401b::1

// GUIDs, keywords and host lists, with commas between them. More than `most` is ErrorCode::limit_exceeded.
Result<std::vector<Selector>> parse_selectors(std::string_view text, std::size_t most = most_policy_members);

std::string to_string(const Selector& selector);  // as parse_selectors reads it
std::string to_string(Membership membership);

}  // namespace weft::config
