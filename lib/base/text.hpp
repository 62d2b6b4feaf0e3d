// Small jobs on text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string to_lower(std::string_view text);  // ASCII only

// The whole text as a number, or nothing if it is empty, holds anything else, or does not fit.
std::optional<std::uint64_t> parse_digits(std::string_view text, int base);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);  // decimal, or hexadecimal after 0x

// Text that is safe in a terminal, a log or JSON. Control characters, marks that reorder or hide text, and
// bytes that are not UTF-8 become \xNN. Safe text is returned as it is.
std::string printable(std::string_view text);

// Someone's input inside a message: printable, cut to a readable length, in double quotes.
std::string in_quotes(std::string_view text);

// "1 port", "2 ports". Give the plural if it is not the singular and an s.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

// "a, b, c and 7 more"
constexpr std::size_t usually_listed = 3;
std::string listed(std::span<const std::string> items, std::size_t most = usually_listed);
std::string listed_first(std::span<const std::string> first, std::size_t count_of_all);

// The order of names in a list, as people count: leaf2 before leaf10.
bool reads_before(const std::string& one, const std::string& other);

}  // namespace weft
