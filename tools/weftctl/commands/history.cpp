// weftctl history.
#include "admin/file_api.hpp"
#include "archive/export.hpp"
#include "base/byte_size.hpp"
#include "base/text.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/series_view.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_history(const api::HistoryInfo& reply) {
    Table table{{{"TIER"},
                 {"EACH", Align::right},
                 {"IMAGES", Align::right},
                 {"FROM"},
                 {"SPAN", Align::right},
                 {"KEPT", Align::right},
                 {"SIZE", Align::right}}};
    for (const auto& tier : reply.tiers) {
        const std::optional<double> each =
            tier.interval_seconds ? tier.interval_seconds : tier.resolution_seconds;
        table.add({as_text(tier.tier), as_span(each), as_count(tier.images), as_time(tier.start),
                   as_span_between(tier.start, tier.end), as_span(tier.keep_seconds),
                   tier.bytes ? rounded_byte_size(*tier.bytes) : "in memory"});
    }
    if (!reply.file) return table.text() + "\nNothing is kept on disk, as history.enabled is false.\n";

    Table facts = Table::of_facts();
    facts.add({"File", as_text(reply.file)});
    facts.add({"Size", rounded_byte_size(reply.bytes.value_or(0)) +
                           (reply.max_bytes ? ", of at most " + rounded_byte_size(*reply.max_bytes) : "")});
    if (reply.damaged) facts.add({"Damage", "some images cannot be read; queries say where they lack any"});
    return facts.text() + '\n' + table.text();
}

constexpr CallRoute<api::GetHistory> describe_history{show_history};

Outcome run_series(Invocation invocation, const Send& send) {
    const bool csv = invocation.take("csv").has_value();
    if (csv && invocation.json)
        return failure(ExitStatus::usage, "usage", "give --csv or --json, not both", true);
    const CallRoute<api::GetSeries> route{.show = csv ? series_as_csv : show_series};
    const auto answer = route.fetch(invocation, send);
    if (!answer) return answer.error();
    Outcome outcome = route.present(*answer, invocation);
    if (const std::string damage = as_damage(answer->value.damaged_images); csv && !damage.empty())
        outcome.err = fmt::format("weftctl: the series is not whole{}\n", damage);
    return outcome;
}

// How many damaged images were left out, or how the program ends for want of a page.
OrEnd<std::size_t> copy_pages(Invocation invocation, const Send& send, const std::string& file) {
    Progress progress{std::exchange(invocation.stream.show_progress, nullptr), "Copying"};
    OrEnd<api::ExportHistory> request = request_in<api::ExportHistory>(invocation);
    if (!request) return tl::unexpected{request.error()};
    std::uint64_t bytes = 0;
    std::optional<Outcome> refusal;
    const auto fetch = [&](const std::string& cursor) -> Result<std::string> {
        request->cursor = cursor;
        auto answer = ask(*request, invocation, send);
        if (!answer) {
            refusal = answer.error();
            return fail(ErrorCode::refused, "no page came");
        }
        bytes += answer->body.size();
        progress.update("Copied " + rounded_byte_size(bytes));
        return std::move(answer->body);
    };
    const Result<std::size_t> written = archive::write_export(file, fetch);
    if (written) return *written;
    return tl::unexpected{refusal.value_or(failure(written.error(), invocation.json))};
}

Outcome run_export(Invocation invocation, const Send& send) {
    const std::string file = api::spelling_of(invocation.take("file").value_or(std::string{}));
    const OrEnd<std::size_t> damaged = copy_pages(invocation, send, file);
    if (!damaged) return damaged.error();
    if (*damaged > 0) {
        return failure({ErrorCode::io_error,
                        fmt::format("the history is damaged: {} has all that is sound, and lacks at least {}",
                                    printable(file), counted(*damaged, "image"))},
                       invocation.json);
    }
    const Result<admin::AnswerNow> copy = admin::serve_history_file(file);
    if (!copy) return failure(copy.error(), invocation.json);

    // What is shown comes from the new file, which proves that it can be read.
    invocation.arguments.clear();
    return describe_history(invocation, [&](const auto& /*daemon*/, const auto& request,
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
