#include "admin/event_search.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::admin {
namespace {

// Not by name, since the events of a port that has gone matter most.
Result<std::vector<EventFilter::Port>> parse_event_ports(std::string_view text) {
    constexpr std::size_t most_ports = 64;
    std::vector<EventFilter::Port> ports;
    for (const std::string_view word : split(text, ',')) {
        const std::vector<std::string_view> parts = split(trim(word), ':');
        const Result<Guid> guid = parse_guid(parts.empty() ? "" : parts.front());
        const std::optional<std::uint64_t> number =
            parts.size() == 2 ? parse_digits(parts[1], 10) : std::nullopt;
        if (!guid || (parts.size() > 1 && number.value_or(UINT64_MAX) > UINT8_MAX))
            return fail(ErrorCode::invalid_argument, "ports: {} is not GUID or GUID:PORT", in_quotes(word));
        ports.push_back({*guid, api::if_any(number, [](std::uint64_t given) { return PortNumber{given}; })});
    }
    if (ports.size() > most_ports)
        return fail(ErrorCode::invalid_argument, "ports: give at most {}", most_ports);
    return ports;
}

Result<EventFilter> filter_of(const api::ListEvents& request, Count last_given, WallTime now) {
    const std::optional<Count> after = request.choice.after;
    // One more tells whether there are more.
    EventFilter filter{
        .kind = request.choice.kind, .limit = request.latest.most() + 1, .takes_newest = !after};
    // A number that has not been given out yet is from before the events were lost.
    if (after <= last_given) filter.after = after.value_or(0);
    if (request.ports) filter.ports = WEFT_TRY(parse_event_ports(*request.ports));
    if (request.range.from) filter.from = WEFT_TRY(parse_wall_time(*request.range.from, now));
    if (request.range.to) filter.to = WEFT_TRY(parse_wall_time(*request.range.to, now));
    if (filter.from > filter.to) return fail(ErrorCode::invalid_argument, "from must be before to");
    return filter;
}

std::vector<Event> select_events(const std::deque<Event>& kept, const EventFilter& filter) {
    std::vector<Event> events;
    const auto take = [&](auto next, const auto& end) {
        for (; next != end && events.size() < filter.limit; ++next) {
            if (filter.passes(*next)) events.push_back(*next);
        }
    };
    if (filter.takes_newest) {
        take(kept.rbegin(), kept.rend());
        std::ranges::reverse(events);
    } else {
        take(std::ranges::upper_bound(kept, filter.after, {}, &Event::sequence), kept.end());
    }
    return events;
}

}  // namespace

Count last_sequence(const Control& control) {
    const std::deque<Event>& kept = control.events().latest();
    return kept.empty() ? 0 : kept.back().sequence;
}

Later<EventPage> find_events(const Call& call, Control& control, const api::ListEvents& request) {
    const std::deque<Event>& kept = control.events().latest();
    EventPage page{.next = last_sequence(control)};
    Result<EventFilter> filter = filter_of(request, page.next, call.loop.wall_now());
    if (!filter) co_return fail(filter.error());
    if (kept.empty()) co_return page;
    page.events = select_events(kept, *filter);

    filter->before = kept.front().sequence;
    if (filter->after + 1 < filter->before && (!filter->takes_newest || page.events.size() < filter->limit)) {
        const EventFilter next_stored{
            .after = filter->after, .before = filter->before, .limit = 1, .takes_newest = false};
        const Result<std::vector<Event>> next = co_await control.stored_events(next_stored);
        const Result<std::vector<Event>> older = co_await control.stored_events(*filter);
        if (!next || !older) co_return fail(next ? older.error() : next.error());
        page.events.insert(page.events.begin(), older->begin(), older->end());
        if (!filter->takes_newest)
            page.missed = (next->empty() ? filter->before : next->front().sequence) - filter->after - 1;
    }

    const std::size_t limit = filter->limit - 1;
    page.has_more = page.events.size() > limit;
    if (page.has_more && filter->takes_newest) {
        page.events.erase(page.events.begin(), page.events.end() - limit);
    } else if (page.has_more) {
        page.next = page.events[limit].sequence - 1;
        page.events.resize(limit);
    }
    co_return page;
}

}  // namespace weft::admin
