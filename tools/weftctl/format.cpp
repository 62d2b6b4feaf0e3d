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

std::string as_text(const JsonValue& value) {
    if (value.is<std::uint64_t>()) return fmt::to_string(value.count());
    return value.text().empty() ? no_value : printable(value.text());
}

std::string as_count(const JsonValue& count) {
    return count.is_null() ? no_value : with_commas(fmt::to_string(count.count()));
}

std::string as_number(const JsonValue& number) {
    if (number.is_null()) return no_value;
    if (number.number() >= 99.95) return with_commas(fmt::format("{:.0f}", number.number()));
    return number.number() > 0 && number.number() < 0.001 ? "<0.001" : fmt::format("{:.3g}", number.number());
}

std::string as_percent(const JsonValue& percent) {
    return percent.is_null() ? no_value : fmt::format("{:.1f}%", percent.number());
}

std::string as_bit_rate(const JsonValue& bytes_per_second) {
    return bytes_per_second.is_null() ? no_value : with_prefix(bytes_per_second.number() * 8, "b/s");
}

std::string as_span(const JsonValue& seconds) {
    return seconds.is_null() ? no_value : span_of(seconds.number());
}

std::string as_span_between(const JsonValue& earlier, const JsonValue& later) {
    if (!earlier.time() || !later.time()) return no_value;
    const auto seconds = [](const JsonValue& time) { return to_seconds(time.time()->time_since_epoch()); };
    return span_of(seconds(later) - seconds(earlier));
}

std::string as_time(const JsonValue& time) {
    return time.time() ? format_local_time(*time.time()) : no_value;
}

std::string as_lid(const JsonValue& lid) {
    return lid.count() == 0 ? no_value : as_text(lid);
}

std::string as_port(const JsonValue& port) {
    if (port["lid"].count() == 0) return as_text(port["name"]);
    return fmt::format("{} (LID {})", as_text(port["name"]), port["lid"].count());
}

std::string as_image(const JsonValue& reply) {
    if (reply["image_sweeps"].count() > 1) {
        // Its id is long, and its times say more.
        const JsonValue& covered = reply["image_covered_seconds"];
        const bool has_gaps = covered.number() < 0.99 * reply["image_seconds"].number();
        return fmt::format("{} up to {}, merged from {}{}", as_span(reply["image_seconds"]),
                           as_time(reply["image_end"]), as_counted(reply["image_sweeps"], "sweep"),
                           has_gaps ? " that cover " + as_span(covered) : "");
    }
    return fmt::format("{}, the {} up to {}", as_text(reply["image"]), as_span(reply["image_seconds"]),
                       as_time(reply["image_end"]));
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

std::string as_counted(const JsonValue& count, std::string_view singular, std::string_view plural) {
    const std::string words = counted(count.count(), singular, plural);
    return as_count(count) + words.substr(words.find(' '));
}

std::string as_route_change(const JsonValue& change) {
    if (change["switches"].count() == 0) return "none";
    return fmt::format("{} in {} of {}", as_counted(change["host_routes"], "host route"),
                       as_counted(change["blocks"], "table block"),
                       as_counted(change["switches"], "switch", "switches"));
}

}  // namespace weft::ctl
