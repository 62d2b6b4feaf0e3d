#include "history/conditions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace weft::history {
namespace {

Result<Condition> parse_condition(std::string_view text) {
    const auto malformed = [&] {
        return fail(ErrorCode::invalid_argument,
                    "{} is not a condition; write a measure, one of > < >= <=, and a number, as in "
                    "\"utilization > 80\"",
                    in_quotes(trim(text)));
    };
    const std::size_t sign = text.find_first_of("<>");
    if (sign == std::string_view::npos) return malformed();
    Condition condition{.measure = WEFT_TRY(parse_measure(text.substr(0, sign))),
                        .is_above = text[sign] == '>',
                        .or_equal = text.substr(sign + 1).starts_with('=')};
    std::string_view number = trim(text.substr(sign + (condition.or_equal ? 2 : 1)));
    if (number.ends_with('%') && describe(condition.measure).field.ends_with("_percent")) {
        number = trim(number.substr(0, number.size() - 1));
    }
    const auto [end, error] = std::from_chars(number.begin(), number.end(), condition.bound);
    if (error != std::errc{} || end != number.end() || !std::isfinite(condition.bound)) return malformed();
    return condition;
}

}  // namespace

bool Conditions::are_met(const Scorer& scorer, fabric::PortIndex port) const {
    const auto is_met = [&](const Condition& condition) {
        const std::optional<double> value = scorer(port, condition.measure);
        if (!value) return false;
        return *value == condition.bound ? condition.or_equal
                                         : (*value > condition.bound) == condition.is_above;
    };
    return needs_all ? std::ranges::all_of(list, is_met) : std::ranges::any_of(list, is_met);
}

Result<Conditions> parse_conditions(std::string_view text) {
    std::string words = to_lower(text);
    std::ranges::replace_if(
        words, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
    const bool has_or = words.find(" or ") != std::string::npos;
    if (has_or && words.find(" and ") != std::string::npos) {
        return fail(ErrorCode::invalid_argument, R"(conditions are joined by "and" or by "or", not by both)");
    }
    Conditions conditions{.needs_all = !has_or};
    const std::string_view joint = has_or ? " or " : " and ";
    for (std::string_view rest = words; conditions.list.size() < most_conditions;) {
        const std::size_t end = rest.find(joint);
        conditions.list.push_back(WEFT_TRY(parse_condition(rest.substr(0, end))));
        if (end == std::string_view::npos) return conditions;
        rest.remove_prefix(end + joint.size());
    }
    return fail(ErrorCode::invalid_argument, "there are over {} conditions", most_conditions);
}

}  // namespace weft::history
