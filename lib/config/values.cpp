#include "config/values.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <arpa/inet.h>
#include <endian.h>

#include "base/host_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "wire/link_rate.hpp"

namespace weft::config {
namespace {

Failure is_not(std::string_view text, std::string_view wanted) {
    return fail(ErrorCode::invalid_argument, "{} is not {}", in_quotes(text), wanted);
}

// In the order of the enumerators.
constexpr auto keyword_words =
    std::to_array<std::string_view>({"all", "hosts", "switches", "routers", "self"});
constexpr auto membership_words = std::to_array<std::string_view>({"limited", "full", "both"});

std::optional<Keyword> keyword_named(std::string_view word) {
    const auto* found = std::ranges::find(keyword_words, word);
    if (found == keyword_words.end()) return std::nullopt;
    return static_cast<Keyword>(found - keyword_words.begin());
}

// A GUID with a slip in it must not pass for the name of a host that merely is not there.
bool resembles_guid(std::string_view word) {
    const auto count_of = [&](std::string_view letters) {
        return std::ranges::count_if(
            word, [&](char letter) { return letters.find(letter) != std::string_view::npos; });
    };
    if (word.starts_with("0x") || word.starts_with("ox0")) return true;
    if (count_of("[") > 0) return false;
    if (count_of(":") > 0 || (!word.empty() && count_of("0123456789") == std::ssize(word))) return true;

    const auto digits = count_of("0123456789abcdef");
    const auto separators = count_of("-. ");
    const auto strays = std::ssize(word) - digits - separators;
    return strays <= 1 && digits >= (separators == 0 ? 12 : 16);
}

Result<std::vector<Selector>> parse_selector(std::string_view text, std::size_t most) {
    const std::string word = to_lower(text);
    if (const auto keyword = keyword_named(word)) return std::vector<Selector>{*keyword};
    if (resembles_guid(word)) {
        const Guid guid = WEFT_TRY(parse_guid(text));
        if (guid == Guid{}) return is_not(text, "a GUID that a port can have");
        return std::vector<Selector>{guid};
    }
    std::vector<Selector> hosts;
    for (const std::string& name : WEFT_TRY(expand_host_list(text, most))) {
        if (name.starts_with('-')) return is_not(name, "a host name; put a space after a list's dash");
        // A fully qualified name may end in a dot.
        const std::size_t length = name.find_last_not_of('.') + 1;
        hosts.emplace_back(HostName{to_lower(length > 0 ? name.substr(0, length) : name)});
    }
    return hosts;
}

}  // namespace

Result<bool> parse_switch(std::string_view text) {
    const std::string word = to_lower(text);
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    return is_not(text, "true or false");
}

Result<unsigned> parse_number(std::string_view text, unsigned least, unsigned most) {
    const std::optional<std::uint64_t> number = parse_unsigned(text);
    if (number && *number >= least && *number <= most) return static_cast<unsigned>(*number);
    return is_not(text, fmt::format("a whole number from {} to {}", least, most));
}

Result<unsigned> parse_percent(std::string_view text) {
    if (text.ends_with('%')) {
        if (auto percent = parse_number(trim(text.substr(0, text.size() - 1)), 1, 100)) return percent;
    }
    return is_not(text, "a whole percentage from 1% to 100%");
}

Result<std::uint64_t> parse_subnet_prefix(std::string_view text) {
    std::array<std::uint64_t, 2> address{};
    const std::string bare{text.substr(0, text.size() - (text.ends_with("/64") ? 3 : 0))};
    const bool is_address = ::inet_pton(AF_INET6, bare.c_str(), address.data()) == 1 && address[1] == 0;
    const std::uint64_t prefix = is_address ? be64toh(address[0]) : parse_guid(text).value_or(Guid{}).value();
    // A zero first group is a prefix cut short, such as 0xfe80. A first byte of ones is multicast.
    if (prefix >> 48 != 0 && prefix >> 56 != 0xff) return prefix;
    return is_not(text, "a 64-bit unicast prefix; write one like 0xfe80000000000000");
}

bool is_valid_name(std::string_view text) {
    return is_plain_name(text) && text.size() <= longest_partition_name;
}

Result<std::string> parse_partition_name(std::string_view text) {
    if (is_valid_name(text)) return std::string{text};
    return is_not(text,
                  fmt::format("a name of 1 to {} letters, digits, '.', '_' and '-'", longest_partition_name));
}

Result<PKey> parse_pkey(std::string_view text) {
    std::optional<std::uint64_t> value = parse_unsigned(text);
    // `ip link` prints four hexadecimal digits with no 0x, and those may look like a decimal number.
    if (const auto hexadecimal = text.size() == 4 ? parse_digits(text, 16) : std::nullopt) {
        if (value && value != hexadecimal) {
            return fail(ErrorCode::invalid_argument,
                        "{0} could be hexadecimal or decimal; write 0x{0} or {1:#06x}", text, *value);
        }
        value = hexadecimal;
    }
    if (!value || *value > 0xffff || !PKey{*value}.is_valid())
        return is_not(text, "a key from 0x0001 to 0x7fff");
    return PKey{*value}.base();
}

Result<unsigned> parse_mtu(std::string_view text) {
    Result<unsigned> bytes = parse_number(text, 256, 4096);
    if (bytes && std::has_single_bit(*bytes)) return bytes;
    return is_not(text, "an InfiniBand MTU: 256, 512, 1024, 2048 or 4096");
}

Result<BitRate> parse_link_bit_rate(std::string_view text) {
    using enum wire::Speed;
    const BitRate rate = WEFT_TRY(parse_bit_rate(text));
    for (const wire::Speed speed : {sdr, ddr, qdr, fdr, edr, hdr, ndr, xdr}) {
        for (const std::uint8_t lanes : std::to_array<std::uint8_t>({1, 2, 4, 8, 12})) {
            if (wire::LinkRate{speed, lanes}.nominal() == rate) return rate;
        }
    }
    return is_not(text, "the rate of an InfiniBand link, such as 10, 40, 56, 100, 200 or 400Gb/s");
}

Result<Gid> parse_mgid(std::string_view text) {
    if (Result<Gid> gid = parse_gid(text); gid && gid->is_multicast()) return gid;
    return is_not(text, "a multicast GID; write one like ff12:401b::1");
}

Result<std::vector<Selector>> parse_selectors(std::string_view text, std::size_t most) {
    std::vector<Selector> selectors;
    for (const std::string_view part : split_host_list(text)) {
        if (selectors.size() == most) return fail(ErrorCode::limit_exceeded, "too many members");
        std::vector<Selector> more = WEFT_TRY(parse_selector(part, most - selectors.size()));
        std::ranges::move(more, std::back_inserter(selectors));
    }
    return selectors;
}

std::string to_string(const Selector& selector) {
    if (const auto* guid = std::get_if<Guid>(&selector)) return weft::to_string(*guid);
    if (const auto* keyword = std::get_if<Keyword>(&selector)) {
        return std::string{keyword_words.at(static_cast<std::size_t>(*keyword))};
    }
    // A list such as "[1-9]" gives names that would pass for mistyped GUIDs. Brackets keep them names.
    const std::string& name = std::get<HostName>(selector).text;
    const std::size_t digit = name.find_first_of("0123456789");
    if (digit == std::string::npos || !resembles_guid(name)) return name;
    return fmt::format("{}[{}]{}", name.substr(0, digit), name[digit], name.substr(digit + 1));
}

std::string to_string(Membership membership) {
    return std::string{membership_words.at(static_cast<std::size_t>(membership))};
}

}  // namespace weft::config
