#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include <fmt/format.h>

namespace weft {
namespace {

bool is_visible(char32_t point) {
    constexpr std::array<std::pair<char32_t, char32_t>, 9> hidden{{
        {0x00, 0x1f},      // C0 controls
        {0x7f, 0x9f},      // delete, C1 controls
        {0x061c, 0x061c},  // Arabic letter mark
        {0x200b, 0x200f},  // zero-width characters, direction marks
        {0x2028, 0x202e},  // line separators, direction overrides
        {0x2060, 0x206f},  // invisible operators, direction isolates
        {0xd800, 0xdfff},  // surrogates
        {0xfeff, 0xfeff},  // byte order mark
        {0xfffe, 0xffff},  // not characters
    }};
    return point <= 0x10ffff && std::ranges::none_of(hidden, [&](const auto& range) {
               return point >= range.first && point <= range.second;
           });
}

// The length of the well-formed, visible UTF-8 character that starts the text, or 0.
std::size_t visible_prefix(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return is_visible(lead) ? 1 : 0;
    if (length == 1 || length > 4 || length > text.size()) return 0;

    char32_t point = lead & (0x7fU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        point = point << 6 | (byte & 0x3f);
    }
    constexpr std::array<char32_t, 5> smallest_of_length{0, 0, 0x80, 0x800, 0x10000};
    return point >= smallest_of_length[length] && is_visible(point) ? length : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string to_lower(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

std::optional<std::uint64_t> parse_digits(std::string_view text, int base) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
    if (text.starts_with("0x") || text.starts_with("0X")) return parse_digits(text.substr(2), 16);
    return parse_digits(text, 10);
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = visible_prefix(text);
        if (length == 0) {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else {
            safe += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 80;
    return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural) {
    if (count == 1) return fmt::format("1 {}", singular);
    return plural.empty() ? fmt::format("{} {}s", count, singular) : fmt::format("{} {}", count, plural);
}

std::string listed(std::span<const std::string> items, std::size_t most) {
    return listed_first(items.first(std::min(items.size(), most)), items.size());
}

std::string listed_first(std::span<const std::string> first, std::size_t count_of_all) {
    if (count_of_all > first.size())
        return fmt::format("{} and {} more", fmt::join(first, ", "), count_of_all - first.size());
    if (first.size() < 2) return first.empty() ? "" : first.front();
    return fmt::format("{} and {}", fmt::join(first.first(first.size() - 1), ", "), first.back());
}

bool reads_before(const std::string& one, const std::string& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
}

}  // namespace weft
