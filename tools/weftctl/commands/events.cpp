// weftctl events.
#include "api/events.hpp"

#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"

namespace weft::ctl {
namespace {

// Not a table, so that lines which come later keep to the same columns.
std::string event_line(const api::Event& event) {
    return fmt::format("{}  {:<7}  {:<18}  {}\n", as_time(event.time), as_text(event.severity),
                       as_text(event.kind), as_text(event.message));
}

std::string event_lines(const api::EventPage& reply, bool json) {
    std::string text;
    if (reply.missed > 0 && !json) {
        text = fmt::format("({} no longer kept)\n", as_counted(reply.missed, "event"));
    }
    for (const auto& event : reply.events) {
        text += json ? to_json(event).text() + '\n' : event_line(event);
    }
    return text;
}

std::string show_events(const api::EventPage& reply) {
    if (reply.events.empty()) return "No events to list.\n";
    return event_lines(reply, /*json=*/false) + (reply.more ? "(There are more; raise --limit.)\n" : "");
}

Outcome list_or_follow(Invocation invocation, const Send& send) {
    const CallRoute<api::ListEvents> route{show_events};
    if (!invocation.take("follow")) return route(invocation, send);
    OrEnd<api::ListEvents> request = request_in<api::ListEvents>(invocation);
    if (!request) return request.error();
    while (true) {
        const auto answer = ask(*request, invocation, send);
        if (!answer) return answer.error();
        if (!invocation.stream.print(event_lines(answer->value, invocation.json))) return {};
        request->choice.after = answer->value.next;
        request->latest.limit = api::limits::entries;
        request->range.from.reset();
        invocation.stream.pause(500ms);
    }
}

}  // namespace

Commands event_commands() {
    using enum Argument::Type;
    return {
        {.name = "events",
         .summary = "List what has happened",
         .details = "With --follow, --json prints one event a line.",
         .arguments = range_arguments(
             {{.name = "--kind", .help = "Only one kind, such as link_down", .value_name = "KIND"},
              {.name = "--ports", .help = "Only those of these ports: GUID[:PORT],...", .value_name = "LIST"},
              {.name = "--after",
               .help = "Those after this sequence number",
               .value_name = "N",
               .type = count},
              limit_argument(),
              {.name = "--follow", .help = "Go on printing events as they happen", .type = flag}}),
         .action = list_or_follow},
    };
}

}  // namespace weft::ctl
