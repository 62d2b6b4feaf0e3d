#include "base/wall_time.hpp"

#include <algorithm>
#include <ctime>
#include <optional>

#include "base/text.hpp"
#include "base/units.hpp"

namespace weft {
namespace {

using std::chrono::sys_days;
using std::chrono::year_month_day;

// Takes the parts of a time from the front of lower-case text.
class TimeScanner {
public:
    explicit TimeScanner(std::string_view text) : rest_(text) {}

    bool at_end() const { return rest_.empty(); }

    bool skip(char wanted) {
        if (!rest_.starts_with(wanted)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    std::optional<sys_days> date() {
        const auto year = number(4, 4, 2200);  // nanoseconds run out soon after
        const auto month = skip('-') ? number(2, 2, 12) : std::nullopt;
        const auto day = skip('-') ? number(2, 2, 31) : std::nullopt;
        if (!year || !month || !day || *year < 1970) return std::nullopt;
        const year_month_day date = std::chrono::year{*year} / *month / *day;
        return date.ok() ? std::optional{sys_days{date}} : std::nullopt;
    }

    std::optional<Duration> time_of_day() {
        const auto hours = number(1, 2, 23);
        const auto minutes = skip(':') ? number(2, 2, 59) : std::nullopt;
        if (!hours || !minutes) return std::nullopt;
        if (!skip(':')) return *hours * 1h + *minutes * 1min;
        const auto seconds = number(2, 2, 59);
        const auto rest = skip('.') || skip(',') ? fraction() : 0ns;
        if (!seconds || !rest) return std::nullopt;
        return *hours * 1h + *minutes * 1min + *seconds * 1s + *rest;
    }

    std::optional<Duration> utc_offset() {
        if (skip('z')) return 0s;
        const bool is_west = skip('-');
        if (!is_west && !skip('+')) return std::nullopt;
        const auto hours = number(2, 2, 23);
        const auto minutes = skip(':') || !at_end() ? number(2, 2, 59) : 0;
        if (!hours || !minutes) return std::nullopt;
        return (*hours * 1h + *minutes * 1min) * (is_west ? -1 : 1);
    }

private:
    std::string_view digits(std::size_t most) {
        const std::string_view taken = rest_.substr(0, std::min(rest_.find_first_not_of("0123456789"), most));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::optional<int> number(std::size_t fewest_digits, std::size_t most_digits, unsigned largest) {
        const std::string_view taken = digits(most_digits);
        const auto value = parse_digits(taken, 10);
        if (!value || taken.size() < fewest_digits || *value > largest) return std::nullopt;
        return static_cast<int>(*value);
    }

    std::optional<Duration> fraction() {
        const std::string_view taken = digits(9);
        if (taken.empty()) return std::nullopt;
        return Duration{*parse_digits(fmt::format("{:0<9}", taken), 10)};
    }

    std::string_view rest_;
};

std::time_t whole_seconds_of(WallTime time) {
    return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

std::tm utc_fields_of(WallTime time) {
    const std::time_t seconds = whole_seconds_of(time);
    std::tm fields{};
    return gmtime_r(&seconds, &fields) != nullptr ? fields : std::tm{};
}

std::tm local_fields_of(WallTime time) {
    const std::time_t seconds = whole_seconds_of(time);
    std::tm fields{};
    return localtime_r(&seconds, &fields) != nullptr ? fields : std::tm{};
}

Duration local_offset_at(WallTime time) {
    return std::chrono::seconds{local_fields_of(time).tm_gmtoff};
}

// The latest moment, up to `limit`, at which local clocks show `shown`. On the days that clocks change, they
// show some times twice and others never.
std::optional<WallTime> when_clocks_show(WallTime shown, WallTime limit) {
    std::optional<WallTime> latest;
    for (const WallTime nearby : {shown - 24h, shown + 24h}) {
        const WallTime moment = shown - local_offset_at(nearby);
        if (moment + local_offset_at(moment) != shown || moment > limit) continue;
        latest = std::max(latest.value_or(moment), moment);
    }
    return latest;
}

std::optional<WallTime> parse_time_of_day(std::string_view text, WallTime now) {
    TimeScanner scanner{text};
    const std::optional<Duration> time = scanner.time_of_day();
    if (!time || !scanner.at_end()) return std::nullopt;
    const sys_days today = std::chrono::floor<std::chrono::days>(now + local_offset_at(now));
    for (const int days_back : {0, 1, 2}) {
        if (const auto moment = when_clocks_show(today - days_back * 24h + *time, now)) return moment;
    }
    return std::nullopt;
}

std::optional<WallTime> parse_date_and_time(std::string_view text) {
    TimeScanner scanner{text};
    const std::optional<sys_days> date = scanner.date();
    const std::optional<Duration> time = scanner.skip('t') || scanner.skip(' ') ? scanner.time_of_day() : 0s;
    if (!date || !time) return std::nullopt;
    if (scanner.at_end()) return when_clocks_show(*date + *time, WallTime::max());
    scanner.skip(' ');
    const std::optional<Duration> offset = scanner.utc_offset();
    if (!offset || !scanner.at_end()) return std::nullopt;
    return *date + *time - *offset;
}

std::string format_calendar_fields(const std::tm& fields, char separator) {
    return fmt::format("{:04}-{:02}-{:02}{}{:02}:{:02}:{:02}", fields.tm_year + 1900, fields.tm_mon + 1,
                       fields.tm_mday, separator, fields.tm_hour, fields.tm_min, fields.tm_sec);
}

}  // namespace

Result<WallTime> parse_wall_time(std::string_view text, WallTime now) {
    const std::string lower = to_lower(trim(text));
    if (constexpr std::string_view ago = "ago"; lower.ends_with(ago)) {
        return now - WEFT_TRY(parse_duration(trim(lower.substr(0, lower.size() - ago.size()))));
    }
    if (const auto time = parse_time_of_day(lower, now)) return *time;
    if (const auto time = parse_date_and_time(lower)) return *time;
    return fail(ErrorCode::invalid_argument,
                "{} is not a time; write one like 14:05, \"10m ago\" or 2025-03-01T14:05:00Z",
                in_quotes(text));
}

std::string format_utc_time(WallTime time) {
    return fmt::format("{}.{:03}Z", format_calendar_fields(utc_fields_of(time), 'T'),
                       (time - std::chrono::floor<std::chrono::seconds>(time)) / 1ms);
}

std::string format_local_time(WallTime time) {
    return format_calendar_fields(local_fields_of(time), ' ');
}

}  // namespace weft
