// Values of a reply as people read them. Each gives "-" for a value that is missing, and printable text.
#pragma once

#include <string>
#include <vector>

#include "admin/json.hpp"

namespace weft::ctl {

using admin::JsonValue;

std::string as_text(const JsonValue& value);     // a string, or a number that is a name, such as a LID
std::string as_count(const JsonValue& count);    // 1,234,567
std::string as_number(const JsonValue& number);  // 0.25, 12.3, 1,235
std::string as_percent(const JsonValue& percent);
std::string as_bit_rate(const JsonValue& bytes_per_second);  // 9.87 Gb/s, as links are sold
std::string as_span(const JsonValue& seconds);               // 250 ms, 1.5 s, 3 min 20 s, 2 d 4 h
std::string as_span_between(const JsonValue& earlier, const JsonValue& later);
std::string as_time(const JsonValue& time);  // local, in a form that --image takes
std::string as_lid(const JsonValue& lid);    // "-" for a port that has none

std::string with_prefix(double amount, std::string_view unit);  // three digits of it: 1.25 Mb/s

std::string as_port(const JsonValue& port);    // leaf01:7 (LID 3)
std::string as_image(const JsonValue& reply);  // its id and span
std::string as_route_change(const JsonValue& change);

// With commas between them, in lines of at most `width` columns where the items allow.
std::vector<std::string> as_lines(const std::vector<std::string>& items, std::size_t width);

std::string as_counted(const JsonValue& count, std::string_view singular, std::string_view plural = {});

}  // namespace weft::ctl
