// weftctl focus.
#include "history/focus.hpp"

#include <array>

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/scope.hpp"

namespace weft::ctl {
namespace {

std::string utilization_table(std::span<const JsonValue> links) {
    LinkTable table{
        "FROM", "TO", {{"LINK"}, {"SENT", Align::right}, {"LOAD", Align::right}, {"BACK", Align::right}}};
    for (const JsonValue& link : links) {
        const char* const bound = link["from"]["xmit_is_lower_bound"].is_true() ? ">= " : "";
        table.add(link, {as_text(link["rate"]), bound + as_bit_rate(link["from"]["xmit_bytes_per_second"]),
                         as_percent(link["from"]["utilization_percent"]),
                         as_percent(link["to"]["utilization_percent"])});
    }
    return table.text();
}

// The commonest, and how many other kinds there were.
std::string main_error(const JsonValue& port) {
    const auto errors = port["errors"].fields();
    if (errors.empty()) return "-";
    const auto& [name, count] =
        *std::ranges::max_element(errors, {}, [](const auto& error) { return error.second.count(); });
    return fmt::format("{} {}{}", as_count(count), name,
                       errors.size() > 1 ? fmt::format(" +{}", errors.size() - 1) : "");
}

std::string integrity_table(std::span<const JsonValue> links) {
    LinkTable table{"SEEN AT", "OTHER END", {{"SCORE", Align::right}, {"ERRORS"}}};
    for (const JsonValue& link : links) {
        table.add(link, {as_number(link["from"]["integrity_score"]), main_error(link["from"])});
    }
    return table.text();
}

std::string congestion_table(std::span<const JsonValue> links) {
    LinkTable table{
        "FROM", "TO", {{"SCORE", Align::right}, {"LOAD", Align::right}, {"DISCARDS", Align::right}}};
    for (const JsonValue& link : links) {
        const JsonValue& from = link["from"];
        const JsonValue& discards = from["errors"]["xmit_discards"];  // there only if it moved
        table.add(link, {as_number(from["congestion_score"]), as_percent(from["utilization_percent"]),
                         discards.is_null() ? "0" : as_count(discards)});
    }
    return table.text();
}

// For the measures that have no table of their own.
std::string value_table(const JsonValue& ranking) {
    const std::string_view field = ranking["field"].text();
    const auto show = field.ends_with("_percent") ? as_percent : as_number;
    LinkTable table{"FROM", "TO", {{"LINK"}, {"VALUE", Align::right}, {"BACK", Align::right}}};
    for (const JsonValue& link : ranking["links"].items()) {
        table.add(link, {as_text(link["rate"]), show(link["from"][field]), show(link["to"][field])});
    }
    return table.text();
}

std::string status_table(std::span<const JsonValue> links) {
    LinkTable table{"PORT", "OTHER END", {{"READING"}, {"OTHER END'S"}}};
    for (const JsonValue& link : links) table.add(link, {as_reading(link["from"]), as_reading(link["to"])});
    return table.text();
}

struct RankingView {
    std::string_view by;
    std::string_view title;
    std::string_view if_none;
    std::string (*table)(std::span<const JsonValue>) = nullptr;
};

constexpr std::array ranking_views{
    RankingView{"utilization", "Busiest links", "No link is active.", utilization_table},
    RankingView{"packet_rate", "Most packets a second", "No link is active."},
    RankingView{"discards", "Links that discarded packets", "No link discarded packets."},
    RankingView{"integrity", "Links with errors", "No link had errors.", integrity_table},
    RankingView{"congestion", "Congested links", "No link was congested.", congestion_table},
    RankingView{"sma_congestion", "Links that dropped management packets",
                "No management packet was dropped."},
    RankingView{"bubble", "", "InfiniBand devices do not count bubbles."},
    RankingView{"security", "Links with partition violations", "No link had partition violations."},
    RankingView{"routing", "Links with unroutable packets", "No link had unroutable packets."},
};

// Nothing for a plain ranking.
std::string title_of_filter(const JsonValue& ranking) {
    std::string title;
    if (!ranking["status"].is_null()) title += " with status " + as_text(ranking["status"]);
    if (!ranking["where"].is_null()) title += " where " + as_text(ranking["where"]);
    if (ranking["lowest"].is_true()) title += " by lowest " + as_text(ranking["by"]);
    return title;
}

std::string ranking_table(const JsonValue& ranking, const RankingView& view) {
    const std::span<const JsonValue> links = ranking["links"].items();
    if (links.empty()) return "";
    if (!ranking["status"].is_null()) return status_table(links);
    return view.table ? view.table(links) : value_table(ranking);
}

std::string show_ranking(const JsonValue& ranking) {
    const auto* view = std::ranges::find(ranking_views, ranking["by"].text(), &RankingView::by);
    if (view == ranking_views.end()) return "";

    const std::string filter = title_of_filter(ranking);
    const JsonValue& unranked = ranking["without_data"];
    const bool is_empty = ranking["total"].count() == 0 && unranked.count() == 0;
    if (view->title.empty() || (is_empty && filter.empty())) return fmt::format("\n{}\n", view->if_none);
    return fmt::format("\n{} ({} of {}{})\n{}", filter.empty() ? std::string{view->title} : "Links" + filter,
                       ranking["links"].items().size(), as_count(ranking["total"]),
                       unranked.count() == 0 ? "" : "; no data for " + as_counted(unranked, "link"),
                       ranking_table(ranking, *view));
}

// A virtual fabric's load is not its own where the device does not count by service level.
bool shows_whole_ports(const JsonValue& ranking) {
    return std::ranges::any_of(ranking["links"].items(),
                               [](const JsonValue& link) { return link["from"]["whole_port"].is_true(); });
}

std::string show_focus(const JsonValue& reply) {
    const std::span<const JsonValue> rankings = reply["rankings"].items();
    std::string text = show_scope(reply);
    for (const JsonValue& ranking : rankings) text += show_ranking(ranking);

    const auto lacks_data = [](const JsonValue& ranking) {
        return ranking["supported"].is_true() && ranking["total"].count() == 0 &&
               ranking["without_data"].count() > 0;
    };
    if (std::ranges::all_of(rankings, lacks_data)) {
        text += "\nA link is ranked once it has been read twice. Try the next image.\n";
    }
    if (!reply["virtual_fabric"].is_null() && std::ranges::any_of(rankings, shows_whole_ports)) {
        text += "\nSome of these figures are the whole port's, not only this virtual fabric's.\n";
    }
    return text;
}

}  // namespace

Commands focus_commands() {
    return {
        {.name = "focus",
         .summary = "Show the busiest and the worst links",
         .details = "LOAD is the share of the link's data rate in use from FROM to TO, and BACK the\n"
                    "other way. A SCORE of 0 is perfect; higher is worse.\n\n"
                    "A table has 10 rows unless --limit says otherwise.\n\n"
                    "Examples:\n  weftctl focus\n  weftctl focus --by integrity --image -3\n"
                    "  weftctl focus --hosts 'gpu[001-064]' --from 02:00 --to 03:00 --by congestion\n"
                    "  weftctl focus --where 'utilization > 80 and congestion >= 100'",
         .arguments = paged_scope_arguments(
             {{.name = "--by",
               .help = "One ranking",
               .value_name = "MEASURE",
               .choices = history::measure_names()},
              {.name = "--lowest", .help = "The lowest values first", .type = Argument::Type::flag},
              {.name = "--where",
               .help = "Conditions on measures, joined by 'and' or 'or'",
               .value_name = "TEXT"},
              {.name = "--status",
               .help = "Only ports in this state",
               .value_name = "STATUS",
               .choices = {history::port_status_names.begin(), history::port_status_names.end()}},
              {.name = "--group", .help = "Only the links of this group", .value_name = "NAME"},
              {.name = "--virtual-fabric",
               .help = "Only this virtual fabric's links and traffic",
               .value_name = "NAME"},
              whole_port_argument()}),
         .action = CallRoute{.method = "GET", .pattern = "/v1/focus", .show = show_focus}},
    };
}

}  // namespace weft::ctl
