#include "history/image.hpp"

#include <algorithm>

namespace weft::history {

static_assert(std::ranges::all_of(all_counters,
                                  [](const CounterInfo& info) { return &describe(info.counter) == &info; }),
              "all_counters must follow the order of the enum");

std::string_view to_string(ReadingStatus status) {
    switch (status) {
        case ReadingStatus::not_polled: return "not_polled";
        case ReadingStatus::ok: return "ok";
        case ReadingStatus::no_response: return "no_response";
    }
    return "unknown";
}

std::vector<std::string_view> flag_names(const Reading& reading) {
    std::vector<std::string_view> names;
    if (reading.status != ReadingStatus::ok) names.emplace_back("stale");
    if (reading.is_first) names.emplace_back("first_reading");
    if (!reading.saturated.empty()) names.emplace_back("saturated");
    if (reading.unexpected_clear) names.emplace_back("unexpected_clear");
    if (reading.clear_failed) names.emplace_back("clear_failed");
    return names;
}

}  // namespace weft::history
