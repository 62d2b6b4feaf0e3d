// weftctl events.
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"

namespace weft::ctl {
namespace {

// Not a table, so that lines which come later keep to the same columns.
std::string event_line(const JsonValue& event) {
    return fmt::format("{}  {:<7}  {:<16}  {}\n", as_time(event["time"]), as_text(event["severity"]),
                       as_text(event["kind"]), as_text(event["message"]));
}

std::string event_lines(const JsonValue& reply, bool json) {
    std::string text;
    if (reply["missed"].count() > 0 && !json) {
        text = fmt::format("({} no longer kept)\n", as_counted(reply["missed"], "event"));
    }
    for (const JsonValue& event : reply["events"].items()) {
        text += json ? event.to_json().text() + '\n' : event_line(event);
    }
    return text;
}

std::string show_events(const JsonValue& reply) {
    return reply["events"].items().empty() ? "No events to list.\n" : event_lines(reply, /*json=*/false);
}

Outcome list_or_follow(Invocation invocation, const Send& send) {
    const CallRoute route{.method = "GET", .pattern = "/v1/events", .show = show_events};
    if (!invocation.take("follow")) return route(invocation, send);
    while (true) {
        const tl::expected<Answer, Outcome> answer = route.ask(invocation, send);
        if (!answer) return answer.error();
        if (!invocation.stream.print(event_lines(answer->value, invocation.json))) return {};
        invocation.take("after");
        invocation.take("limit");
        invocation.arguments.emplace_back("after", answer->value["next"].count());
        invocation.arguments.emplace_back("limit", admin::limits::entries);
        invocation.stream.pause(500ms);
    }
}

}  // namespace

Commands event_commands() {
    using enum Argument::Type;
    return {
        {.name = "events",
         .summary = "List what has happened lately",
         .details = "With --follow, --json prints one event a line.",
         .arguments = {{.name = "--kind", .help = "Only one kind, such as link_down", .value_name = "KIND"},
                       {.name = "--after",
                        .help = "Those after this sequence number",
                        .value_name = "N",
                        .type = count},
                       limit_argument(),
                       {.name = "--follow", .help = "Go on printing events as they happen", .type = flag}},
         .action = list_or_follow},
    };
}

}  // namespace weft::ctl
