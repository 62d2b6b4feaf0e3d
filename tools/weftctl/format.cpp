#include "weftctl/format.hpp"

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::ctl {
namespace {

constexpr const char* no_value = "-";

std::string with_commas(std::string digits) {
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
    return digits;
}

std::string span_of(double seconds) {
    if (seconds > 0 && seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
    if (seconds < 59.95) return fmt::format("{:g} s", std::max(0.0, std::round(seconds * 10) / 10));

    const auto in_two_units = [](long long small, int per_large, const char* large_name,
                                 const char* small_name) {
        const std::string large = fmt::format("{} {}", small / per_large, large_name);
        return small % per_large == 0 ? large : fmt::format("{} {} {}", large, small % per_large, small_name);
    };
    const long long whole = std::llround(seconds);
    if (whole < 3600) return in_two_units(whole, 60, "min", "s");
    if (whole < 86400) return in_two_units(whole / 60, 60, "h", "min");
    return in_two_units(whole / 3600, 24, "d", "h");
}

}  // namespace

std::string with_prefix(double amount, std::string_view unit) {
    constexpr std::array prefixes{"", "k", "M", "G", "T", "P", "E"};
    std::size_t step = 0;
    for (; amount >= 999.5 && step + 1 < prefixes.size(); ++step) amount /= 1000;
    return fmt::format("{:.3g} {}{}", amount, prefixes[step], unit);
}

std::string as_count(std::optional<Count> count) {
    return count ? with_commas(fmt::to_string(*count)) : no_value;
}

std::string as_number(std::optional<double> number) {
    if (!number) return no_value;
    if (*number >= 99.95) return with_commas(fmt::format("{:.0f}", *number));
    return *number > 0 && *number < 0.001 ? "<0.001" : fmt::format("{:.3g}", *number);
}

std::string as_percent(std::optional<double> percent) {
    return percent ? fmt::format("{:.1f}%", *percent) : no_value;
}

std::string as_bit_rate(std::optional<double> bytes_per_second) {
    return bytes_per_second ? with_prefix(*bytes_per_second * 8, "b/s") : no_value;
}

std::string as_gigabits(Count bits_per_second) {
    return fmt::format("{:g} Gb/s", static_cast<double>(bits_per_second) / 1e9);
}

std::string as_span(std::optional<double> seconds) {
    return seconds ? span_of(*seconds) : no_value;
}

std::string as_span_between(std::optional<WallTime> earlier, std::optional<WallTime> later) {
    if (!earlier || !later) return no_value;
    return span_of(to_seconds(later->time_since_epoch()) - to_seconds(earlier->time_since_epoch()));
}

std::string as_time(std::optional<WallTime> time) {
    return time ? format_local_time(*time) : no_value;
}

std::string as_lid(Lid lid) {
    return lid == Lid{} ? no_value : as_text(lid);
}

std::string as_counter_rate(std::string_view counter, std::optional<double> per_second) {
    return counter.ends_with("_bytes") || !per_second ? as_bit_rate(per_second)
                                                      : as_number(per_second) + "/s";
}

std::string as_port(const api::Port& port) {
    return port.lid == Lid{} ? as_text(port.name) : fmt::format("{} (LID {})", as_text(port.name), port.lid);
}

std::string as_port(const api::PortOrGuid& port) {
    return as_port(api::Port{.name = port.name, .lid = port.lid.value_or(Lid{})});
}

std::string as_damage(Count images) {
    if (images == 0) return "";
    return fmt::format("; damage to the history has cost it at least {}", as_counted(images, "stored image"));
}

std::string as_image(const api::ImageSpan& span) {
    const std::string damage = as_damage(span.image_damaged_parts);
    if (span.image_sweeps > 1) {
        // Its id is long, and its times say more.
        const bool has_gaps = span.image_covered_seconds < 0.99 * span.image_seconds;
        return fmt::format("{} up to {}, merged from {}{}{}", as_span(span.image_seconds),
                           as_time(span.image_end), as_counted(span.image_sweeps, "sweep"),
                           has_gaps ? " that cover " + as_span(span.image_covered_seconds) : "", damage);
    }
    return fmt::format("{}, the {} up to {}{}", as_text(span.image), as_span(span.image_seconds),
                       as_time(span.image_end), damage);
}

std::vector<std::string> as_ranges(const std::vector<Count>& numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        ranges.push_back(as_text(numbers[first]) + (last > first ? '-' + as_text(numbers[last]) : ""));
    }
    return ranges;
}

std::vector<std::string> as_lines(const std::vector<std::string>& items, std::size_t width) {
    std::vector<std::string> lines;
    for (const std::string& item : items) {
        if (!lines.empty()) lines.back() += ',';
        if (lines.empty() || lines.back().size() + item.size() + 2 > width) {
            lines.push_back(item);
        } else {
            lines.back() += ' ' + item;
        }
    }
    return lines;
}

std::string as_counted(Count count, std::string_view singular, std::string_view plural) {
    const std::string words = counted(count, singular, plural);
    return as_count(count) + words.substr(words.find(' '));
}

std::string as_route_change(const api::RouteChange& change) {
    if (change.switches == 0) return "none";
    return fmt::format("{} in {} of {}", as_counted(change.host_routes, "host route"),
                       as_counted(change.blocks, "table block"),
                       as_counted(change.switches, "switch", "switches"));
}

}  // namespace weft::ctl
