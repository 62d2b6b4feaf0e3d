#include "base/host_list.hpp"

#include <algorithm>
#include <iterator>

#include "base/spelling.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

using Names = std::vector<std::string>;

struct NumberRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t width = 0;
};

Failure not_a_host_list(std::string_view cause) {
    return fail(ErrorCode::invalid_argument, "{}", cause);
}

Failure too_many_names() {
    return fail(ErrorCode::limit_exceeded, "it stands for too many names");
}

Failure name_too_long() {
    return fail(ErrorCode::invalid_argument, "a name has at most {} characters", longest_host_name);
}

Result<NumberRange> parse_range(std::string_view text) {
    const std::vector<std::string_view> ends = split(text, '-');
    const auto first = parse_digits(trim(ends.front()), 10);
    const auto last = parse_digits(trim(ends.back()), 10);
    if (ends.size() > 2 || !first || !last || *first > *last) {
        return not_a_host_list(in_quotes(text) + " is not a number or a rising range like 01-16");
    }
    const std::size_t width = trim(ends.front()).size();
    if (width > longest_host_name) return name_too_long();
    return NumberRange{.first = *first, .last = *last, .width = width};
}

// What stands between one pair of brackets.
Result<Names> expand_numbers(std::string_view ranges, std::size_t most) {
    Names numbers;
    for (const std::string_view text : split(ranges, ',')) {
        const NumberRange range = WEFT_TRY(parse_range(text));
        if (range.last - range.first >= most - numbers.size()) return too_many_names();
        for (std::uint64_t step = 0; step <= range.last - range.first; ++step) {
            numbers.push_back(fmt::format("{:0{}}", range.first + step, range.width));
        }
    }
    return numbers;
}

// Takes plain text or a pair of brackets off the front, and returns what it can stand for.
Result<Names> take_piece(std::string_view& pattern, std::size_t most) {
    if (pattern.starts_with('[')) {
        const std::size_t end = pattern.find(']');
        if (end == std::string_view::npos) return not_a_host_list("a [ is never closed");
        const std::string_view ranges = pattern.substr(1, end - 1);
        pattern.remove_prefix(end + 1);
        return expand_numbers(ranges, most);
    }
    const std::string_view plain = pattern.substr(0, pattern.find('['));
    if (!is_plain_name(plain)) return not_a_host_list("a name holds only letters, digits, '.', '_' and '-'");
    pattern.remove_prefix(plain.size());
    return Names{std::string{plain}};
}

Result<Names> expand_pattern(std::string_view pattern, std::size_t most) {
    if (pattern.empty()) return not_a_host_list("a name is missing");
    if (most == 0) return too_many_names();
    Names names{""};
    while (!pattern.empty()) {
        const Names endings = WEFT_TRY(take_piece(pattern, most / names.size()));
        Names longer;
        longer.reserve(names.size() * endings.size());
        for (const std::string& name : names) {
            for (const std::string& ending : endings) {
                if (name.size() + ending.size() > longest_host_name) return name_too_long();
                longer.push_back(name + ending);
            }
        }
        names = std::move(longer);
    }
    return names;
}

}  // namespace

std::vector<std::string_view> split_host_list(std::string_view list) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    bool in_brackets = false;
    for (std::size_t at = 0; at < list.size(); ++at) {
        if (list[at] == '[' || list[at] == ']') in_brackets = list[at] == '[';
        if (list[at] != ',' || in_brackets) continue;
        parts.push_back(trim(list.substr(start, at - start)));
        start = at + 1;
    }
    parts.push_back(trim(list.substr(start)));
    return parts;
}

Result<Names> expand_host_list(std::string_view list, std::size_t most_names) {
    Names names;
    for (const std::string_view pattern : split_host_list(list)) {
        Result<Names> more = expand_pattern(pattern, most_names - names.size());
        if (!more) {
            return fail(more.error().code, "{} is not a usable host list: {}", in_quotes(list),
                        more.error().message);
        }
        std::ranges::move(*more, std::back_inserter(names));
    }
    return names;
}

}  // namespace weft
