#include "config/host_folding.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

struct HostNumber {
    std::size_t width = 0;
    std::uint64_t value = 0;

    std::string text() const { return fmt::format("{:0{}}", value, width); }
    auto operator<=>(const HostNumber&) const = default;
};

// What stands around the last number in a name.
struct Stem {
    std::string_view before;
    std::string_view after;

    auto operator<=>(const Stem&) const = default;
};

// A name that does not fold is all stem.
std::pair<Stem, std::optional<HostNumber>> split_at_number(std::string_view name) {
    constexpr std::string_view digits = "0123456789";
    const std::size_t end = name.find_last_of(digits) + 1;
    const std::size_t start = name.substr(0, end).find_last_not_of(digits) + 1;
    const auto value = parse_digits(name.substr(start, end - start), 10);
    // Even with brackets further on, these beginnings are read as those of a GUID.
    if (!value || name.starts_with("0x") || name.starts_with("ox0")) return {{.before = name}, std::nullopt};
    return {{name.substr(0, start), name.substr(end)}, HostNumber{end - start, *value}};
}

// A range pads every number to the width of its first.
bool extends_range(const HostNumber& first, const HostNumber& last, const HostNumber& next) {
    return next.value > last.value && next.value - last.value == 1 &&
           next.text() == HostNumber{first.width, next.value}.text();
}

std::vector<std::string> ranges_of(const std::set<HostNumber>& numbers) {
    std::vector<std::string> ranges;
    for (auto next = numbers.begin(); next != numbers.end();) {
        const HostNumber first = *next;
        HostNumber last = first;
        for (++next; next != numbers.end() && extends_range(first, last, *next); ++next) last = *next;
        ranges.push_back(last == first ? first.text() : first.text() + "-" + last.text());
    }
    return ranges;
}

void append_host_lists(std::vector<std::string>& words, const Stem& stem,
                       const std::set<HostNumber>& numbers) {
    if (numbers.size() == 1) {
        words.push_back(
            to_string(HostName{fmt::format("{}{}{}", stem.before, numbers.begin()->text(), stem.after)}));
        return;
    }
    constexpr std::size_t longest_brackets = 60;  // a list cannot be wrapped, so a long one is split
    std::vector<std::string> brackets;
    for (const std::string& range : ranges_of(numbers)) {
        if (brackets.empty() || brackets.back().size() + range.size() >= longest_brackets) {
            brackets.push_back(range);
        } else {
            brackets.back() += "," + range;
        }
    }
    for (const std::string& ranges : brackets)
        words.push_back(fmt::format("{}[{}]{}", stem.before, ranges, stem.after));
}

}  // namespace

std::vector<std::string> fold_selectors(std::span<const Selector> selectors) {
    std::set<Keyword> keywords;
    std::set<Guid> guids;
    std::set<std::string_view> lone_names;
    std::map<Stem, std::set<HostNumber>> numbered_names;
    for (const Selector& selector : selectors) {
        if (const auto* keyword = std::get_if<Keyword>(&selector)) {
            keywords.insert(*keyword);
        } else if (const auto* guid = std::get_if<Guid>(&selector)) {
            guids.insert(*guid);
        } else if (const auto [stem, number] = split_at_number(std::get<HostName>(selector).text); number) {
            numbered_names[stem].insert(*number);
        } else {
            lone_names.insert(stem.before);
        }
    }

    std::vector<std::string> words;
    words.reserve(keywords.size() + guids.size() + lone_names.size() + numbered_names.size());
    for (const Keyword keyword : keywords) words.push_back(to_string(Selector{keyword}));
    for (const Guid guid : guids) words.push_back(weft::to_string(guid));
    for (const std::string_view name : lone_names) words.push_back(to_string(HostName{std::string{name}}));
    for (const auto& [stem, numbers] : numbered_names) append_host_lists(words, stem, numbers);
    return words;
}

std::vector<std::string> fold_words(std::span<const std::string> words) {
    std::vector<Selector> selectors;
    std::vector<std::string> others;
    for (const std::string& word : words) {
        const Result<std::vector<Selector>> one = parse_selectors(word, 1);
        if (one && one->size() == 1) {
            selectors.push_back(one->front());
        } else {
            others.push_back(word);
        }
    }
    std::vector<std::string> folded = fold_selectors(selectors);
    folded.insert(folded.end(), others.begin(), others.end());
    return folded;
}

}  // namespace weft::config
