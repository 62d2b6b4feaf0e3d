// What has happened lately. A client follows along by passing each reply's `next` as `after`.
#include "base/events.hpp"

#include <algorithm>

#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

struct EventPage {
    std::vector<Event> events;  // oldest first
    std::uint64_t next = 0;
    std::uint64_t missed = 0;  // after the given one, but no longer kept
};

std::string_view severity_of(LogLevel level) {
    if (level == LogLevel::error) return "error";
    return level == LogLevel::warning ? "warning" : "info";
}

Json describe_event(const Event& event) {
    const auto describe = [](const EventPort& port) {
        return Json::object(
            {{"name", port.name}, {"number", port.number}, {"guid", port.guid}, {"lid", port.lid}});
    };
    return Json::object({
        {"sequence", event.sequence},
        {"time", event.time},
        {"kind", event.kind},
        {"severity", severity_of(event.level)},
        {"message", event.message},
        {"ports", Json::array(event.ports, describe)},
    });
}

EventPage select_events(const std::deque<Event>& kept, const Call& call) {
    if (kept.empty()) return {};
    const std::size_t limit = entry_limit(call);
    const std::optional<std::string> kind = call.arguments.text("kind");
    const auto is_wanted = [&](const Event& event) { return !kind || event.kind == *kind; };

    EventPage page{.next = kept.back().sequence};
    if (!call.arguments.has("after")) {
        for (auto event = kept.rbegin(); event != kept.rend() && page.events.size() < limit; ++event) {
            if (is_wanted(*event)) page.events.push_back(*event);
        }
        std::ranges::reverse(page.events);
        return page;
    }
    // A number that has not been given out yet is from before a restart.
    const std::uint64_t given = call.arguments.count("after").value();
    const std::uint64_t after = given > page.next ? 0 : given;
    page.next = std::max(after, kept.front().sequence - 1);
    page.missed = page.next - after;
    auto event = std::ranges::upper_bound(kept, after, {}, &Event::sequence);
    for (; event != kept.end() && page.events.size() < limit; ++event) {
        if (is_wanted(*event)) page.events.push_back(*event);
        page.next = event->sequence;
    }
    return page;
}

Result<Reply> list_events(const Call& call) {
    return OffLoop{[page = select_events(call.control.events().latest(), call)] {
        return json_response(Json::object({
            {"events", Json::array(page.events, describe_event)},
            {"next", page.next},
            {"missed", page.missed},
        }));
    }};
}

}  // namespace

Routes event_routes() {
    const Parameter after{.name = "after",
                          .summary = "the first events after this sequence number, instead of the latest",
                          .type = Parameter::Type::count};
    return {
        {.method = "GET",
         .pattern = "/v1/events",
         .access = Access::read,
         .summary = "List what has happened to the fabric and its policy, oldest first",
         .parameters = {after,
                        {.name = "kind", .summary = "only events of this kind"},
                        entry_limit_parameter()},
         .handler = list_events},
    };
}

}  // namespace weft::admin
