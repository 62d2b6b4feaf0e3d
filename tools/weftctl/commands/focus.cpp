// weftctl focus.
#include "history/focus.hpp"

#include <array>

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

std::string utilization_table(std::span<const JsonValue> links) {
    LinkTable table{
        "FROM", "TO", {{"LINK"}, {"SENT", Align::right}, {"LOAD", Align::right}, {"BACK", Align::right}}};
    for (const JsonValue& link : links) {
        table.add(link, {as_text(link["rate"]), as_bit_rate(link["from"]["xmit_bytes_per_second"]),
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

struct RankingView {
    std::string_view by;
    std::string_view title;
    std::string_view if_none;
    std::string (*table)(std::span<const JsonValue>);
};

constexpr std::array ranking_views{
    RankingView{"utilization", "Busiest links", "No link is active.", utilization_table},
    RankingView{"integrity", "Links with errors", "No link had errors.", integrity_table},
    RankingView{"congestion", "Congested links", "No link was congested.", congestion_table},
};

std::string show_ranking(const JsonValue& ranking) {
    const auto* view = std::ranges::find(ranking_views, ranking["by"].text(), &RankingView::by);
    if (view == ranking_views.end()) return "";

    const std::span<const JsonValue> links = ranking["links"].items();
    const JsonValue& unranked = ranking["without_data"];
    if (ranking["total"].count() == 0 && unranked.count() == 0) return fmt::format("\n{}\n", view->if_none);
    return fmt::format("\n{} ({} of {}{})\n{}", view->title, links.size(), as_count(ranking["total"]),
                       unranked.count() == 0 ? "" : "; no data for " + as_counted(unranked, "link"),
                       links.empty() ? "" : view->table(links));
}

std::string show_focus(const JsonValue& reply) {
    const std::span<const JsonValue> rankings = reply["rankings"].items();
    std::string text = fmt::format("Image {}\n", as_image(reply));
    for (const JsonValue& ranking : rankings) text += show_ranking(ranking);

    const auto lacks_data = [](const JsonValue& ranking) {
        return ranking["total"].count() == 0 && ranking["without_data"].count() > 0;
    };
    if (std::ranges::all_of(rankings, lacks_data)) {
        text += "\nA link is ranked once it has been read twice. Try the next image.\n";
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
                    "Examples:\n  weftctl focus\n  weftctl focus --by integrity --image -3",
         .arguments = image_arguments({{.name = "--by",
                                        .help = "One ranking",
                                        .value_name = "MEASURE",
                                        .choices = history::measure_names()},
                                       {.name = "--limit",
                                        .help = "Links in each ranking; 10 by default",
                                        .value_name = "N",
                                        .type = Argument::Type::count}}),
         .action = CallRoute{.method = "GET", .pattern = "/v1/focus", .show = show_focus}},
    };
}

}  // namespace weft::ctl
