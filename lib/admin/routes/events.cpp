// What has happened. A client follows along by passing each reply's `next` as `after`.
#include "base/events.hpp"

#include "admin/event_search.hpp"
#include "admin/routes/families.hpp"
#include "api/binding.hpp"
#include "api/events.hpp"
#include "base/text.hpp"
#include "base/waiting.hpp"

namespace weft::admin {
namespace {

std::string_view severity_of(LogLevel level) {
    if (level == LogLevel::error) return "error";
    return level == LogLevel::warning ? "warning" : "info";
}

api::Event describe_event(const Event& event) {
    const auto describe = [](const EventPort& port) {
        return api::EventPort{port.name, port.number, port.guid, port.lid};
    };
    return {.sequence = event.sequence,
            .time = event.time,
            .kind = event.kind,
            .severity = severity_of(event.level),
            .message = event.message,
            .ports = list_of(event.ports, describe)};
}

Later<OffLoop<api::EventPage>> list_events(const Call& call, Control& control,
                                           const api::ListEvents& request) {
    Result<EventPage> found = co_await find_events(call, control, request);
    if (!found) co_return fail(found.error());
    co_return [page = *std::move(found)] {
        return api::EventPage{list_of(page.events, describe_event), page.next, page.missed, page.has_more};
    };
}

// One piece of a stream of server-sent events. It is never empty, since only a write shows that a client has
// gone.
Response piece_of_stream(const EventPage& page, const api::Request& asked, const api::EventChoice& choice) {
    Response response{.content_type = std::string{api::FollowEvents::endpoint.media_type},
                      .headers = {{"Cache-Control", "no-store"}}};
    if (page.missed > 0) response.body = fmt::format("event: missed\ndata: {}\n\n", page.missed);
    for (const Event& event : page.events)
        response.body +=
            fmt::format("id: {}\ndata: {}\n\n", event.sequence, to_json(describe_event(event)).text());
    if (page.events.empty()) response.body += fmt::format("id: {}\n\n", page.next);
    api::Request sequel =
        http_request(api::FollowEvents::endpoint, arguments_of(api::EventChoice{page.next, choice.kind}))
            .value();
    sequel.caller = asked.caller;
    sequel.is_sequel = true;
    response.sequel = std::make_shared<const api::Request>(std::move(sequel));
    return response;
}

Later<Response> follow_events(const Call& call, Control& control, const api::FollowEvents& request) {
    constexpr Duration longest_silence = 5s;
    constexpr Duration time_between_looks = 100ms;
    constexpr Count most_in_a_piece = 100;
    api::ListEvents question{.choice = request.choice, .latest = api::Latest{most_in_a_piece}};
    std::optional<Count>& after = question.choice.after;
    // A browser sends it when it connects again.
    if (const auto last_seen = parse_digits(call.http.header("last-event-id").value_or(""), 10))
        after = last_seen;
    after = after.value_or(last_sequence(control));
    for (const TimePoint end = call.loop.now() + longest_silence;
         call.http.is_sequel && after == last_sequence(control) && call.loop.now() < end;)
        co_await sleep_for(call.loop, time_between_looks);
    if (const auto& token = call.caller.token;
        token && find_valid(*control.tokens(), token->hash, call.loop.wall_now()) == nullptr)
        co_return fail(ErrorCode::permission_denied, "the token is no longer valid");
    const Result<EventPage> page = co_await find_events(call, control, question);
    if (!page) co_return fail(page.error());
    co_return piece_of_stream(*page, call.http, request.choice);
}

}  // namespace

Routes event_routes() {
    return {route<api::ListEvents>(list_events), route<api::FollowEvents>(follow_events)};
}

}  // namespace weft::admin
