// Values of a reply as people read them. Each gives "-" for a value that is missing, and printable text.
#pragma once

#include <string>
#include <vector>

#include "api/common.hpp"
#include "base/text.hpp"

namespace weft::ctl {

using api::Count;

// A string, or a number that is a name, such as a GUID.
template <class T>
std::string as_text(const T& value) {
    if constexpr (api::is_a<T, std::optional> || api::is_a<T, api::Omittable>) {
        return value ? as_text(*value) : "-";
    } else if constexpr (std::convertible_to<T, std::string_view>) {
        return std::string_view{value}.empty() ? "-" : printable(value);
    } else {
        return fmt::format("{}", value);
    }
}

std::string as_count(std::optional<Count> count);     // 1,234,567
std::string as_number(std::optional<double> number);  // 0.25, 12.3, 1,235
std::string as_percent(std::optional<double> percent);
std::string as_bit_rate(std::optional<double> bytes_per_second);  // 9.87 Gb/s, as links are sold
std::string as_gigabits(Count bits_per_second);                   // 200 Gb/s
std::string as_span(std::optional<double> seconds);               // 250 ms, 1.5 s, 3 min 20 s, 2 d 4 h
std::string as_span_between(std::optional<WallTime> earlier, std::optional<WallTime> later);
std::string as_time(std::optional<WallTime> time);  // local, in a form that --image takes
std::string as_lid(Lid lid);                        // "-" for a port that has none
std::string as_counter_rate(std::string_view counter, std::optional<double> per_second);

std::string with_prefix(double amount, std::string_view unit);  // three digits of it: 1.25 Mb/s

std::string as_port(const api::Port& port);  // leaf01:7 (LID 3)
std::string as_port(const api::PortOrGuid& port);
std::string as_image(const api::ImageSpan& span);  // its id and span
std::string as_damage(Count images);               // the end of a sentence, or nothing
std::string as_route_change(const api::RouteChange& change);

std::vector<std::string> as_ranges(const std::vector<Count>& numbers);  // "1-18" and "33"
// With commas between them, in lines of at most `width` columns where the items allow.
std::vector<std::string> as_lines(const std::vector<std::string>& items, std::size_t width);

std::string as_counted(Count count, std::string_view singular, std::string_view plural = {});

}  // namespace weft::ctl
