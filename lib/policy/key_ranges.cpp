#include "policy/key_ranges.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::policy {

Result<KeyRanges> KeyRanges::parse(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.empty() || parts.size() > most)
        return fail(ErrorCode::invalid_argument, "give 1 to {} keys or ranges, such as 0x100-0x1ff", most);
    KeyRanges keys;
    for (const std::string_view part : parts) {
        const std::size_t dash = part.find('-');
        const PKey first = WEFT_TRY(config::parse_pkey(trim(part.substr(0, dash))));
        const PKey last = dash == std::string_view::npos
                              ? first
                              : WEFT_TRY(config::parse_pkey(trim(part.substr(dash + 1))));
        if (last < first)
            return fail(ErrorCode::invalid_argument, "{} ends before it begins", in_quotes(part));
        keys.ranges.emplace_back(first, last);
    }
    return keys;
}

bool KeyRanges::contains(PKey key) const {
    return std::ranges::any_of(
        ranges, [&](const auto& range) { return range.first <= key.base() && key.base() <= range.second; });
}

std::string to_string(const KeyRanges& keys) {
    std::string text;
    for (const auto& [first, last] : keys.ranges) {
        text += fmt::format("{}{}", text.empty() ? "" : ",", first);
        if (last != first) text += fmt::format("-{}", last);
    }
    return text;
}

}  // namespace weft::policy
