// weftctl history.
#include "admin/file_api.hpp"
#include "archive/export.hpp"
#include "base/byte_size.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/series_view.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_history(const JsonValue& reply) {
    Table table{{{"TIER"},
                 {"EACH", Align::right},
                 {"IMAGES", Align::right},
                 {"FROM"},
                 {"SPAN", Align::right},
                 {"KEPT", Align::right},
                 {"SIZE", Align::right}}};
    for (const JsonValue& tier : reply["tiers"].items()) {
        const JsonValue& each =
            tier[tier["interval_seconds"].is_null() ? "resolution_seconds" : "interval_seconds"];
        table.add({as_text(tier["tier"]), as_span(each), as_count(tier["images"]), as_time(tier["start"]),
                   as_span_between(tier["start"], tier["end"]), as_span(tier["keep_seconds"]),
                   tier["bytes"].is_null() ? "in memory" : rounded_byte_size(tier["bytes"].count())});
    }
    if (reply["file"].is_null())
        return table.text() + "\nNothing is kept on disk, as history.enabled is false.\n";

    Table facts = Table::of_facts();
    facts.add({"File", as_text(reply["file"])});
    facts.add({"Size", rounded_byte_size(reply["bytes"].count()) +
                           (reply["max_bytes"].is_null()
                                ? ""
                                : ", of at most " + rounded_byte_size(reply["max_bytes"].count()))});
    return facts.text() + '\n' + table.text();
}

constexpr CallRoute describe_history{.method = "GET", .pattern = "/v1/history", .show = show_history};

Outcome run_series(Invocation invocation, const Send& send) {
    const bool csv = invocation.take("csv").has_value();
    if (csv && invocation.json)
        return failure(ExitStatus::usage, "usage", "give --csv or --json, not both", true);
    return CallRoute{.method = "GET",
                     .pattern = "/v1/history/series",
                     .show = csv ? series_as_csv : show_series}(invocation, send);
}

// Nothing, or how the program ends for want of a page.
std::optional<Outcome> copy_pages(Invocation invocation, const Send& send, const std::string& file) {
    Progress progress{std::exchange(invocation.stream.show_progress, nullptr), "Copying"};
    std::uint64_t bytes = 0;
    std::optional<Outcome> refusal;
    const auto fetch = [&](const std::string& cursor) -> Result<std::string> {
        Invocation page = invocation;
        page.arguments.emplace_back("cursor", cursor);
        auto answer =
            CallRoute{.method = "GET", .pattern = "/v1/history/export", .is_binary = true}.ask(page, send);
        if (!answer) {
            refusal = answer.error();
            return fail(ErrorCode::refused, "no page came");
        }
        bytes += answer->body.size();
        progress.update("Copied " + rounded_byte_size(bytes));
        return std::move(answer->body);
    };
    const Result<> written = archive::write_export(file, fetch);
    if (written || refusal) return refusal;
    return failure(written.error(), invocation.json);
}

Outcome run_export(Invocation invocation, const Send& send) {
    const std::string file = admin::spelling_of(invocation.take("file").value_or(std::string{}));
    if (const std::optional<Outcome> failed = copy_pages(invocation, send, file)) return *failed;
    const Result<admin::AnswerNow> copy = admin::serve_history_file(file);
    if (!copy) return failure(copy.error(), invocation.json);

    // What is shown comes from the new file, which proves that it can be read.
    invocation.arguments.clear();
    return describe_history(invocation, [&](const auto& /*socket*/, const auto& request,
                                            Duration /*patience*/) { return (*copy)(request); });
}

}  // namespace

Commands history_commands() {
    return {
        {.name = "history",
         .summary = "Show what is kept of the counters' past",
         .details = "Any query reaches into it with --image, or with --from and --to.",
         .action = describe_history},
        {.name = "history series",
         .summary = "Show one port's counters over time",
         .details = "By default: the last hour's traffic and waiting, and any errors in it. A bar is\n"
                    "the highest rate in its share of the time, and a blank means no data.\n\n"
                    "Examples:\n  weftctl history series leaf01:7 --from 02:00 --to 03:00\n"
                    "  weftctl history series gpu001 --counter symbol_errors,link_downs --csv",
         .arguments = range_arguments(
             {{.name = "PORT",
               .help = "A LID, a GUID or a node's name, then :N for\na switch's port",
               .required = true},
              {.name = "--counter", .help = "Names with commas between them, or all", .value_name = "NAMES"},
              {.name = "--tier", .help = "Prefer fine, coarse or summary images", .value_name = "TIER"},
              {.name = "--csv", .help = "Print every image as a line of CSV", .type = Argument::Type::flag}}),
         .action = run_series},
        {.name = "history export",
         .summary = "Copy the history, or a range of it, to a file",
         .details = "Any machine can then query it, with no daemon:\n  weftctl --history FILE focus --from "
                    "02:00 --to 03:00",
         .arguments = range_arguments(
             {{.name = "FILE", .help = "The file to make; it must not exist", .required = true}}),
         .action = run_export},
    };
}

}  // namespace weft::ctl
