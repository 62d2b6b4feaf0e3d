// weftctl focus.
#include "api/focus.hpp"

#include <array>

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/scope.hpp"

namespace weft::ctl {
namespace {

using Links = std::span<const api::Link<api::JudgedPort>>;

api::JudgedPort far_end_of(const api::Link<api::JudgedPort>& link) {
    return link.to.value_or(api::JudgedPort{});
}

std::string utilization_table(Links links) {
    LinkTable table{
        "FROM", "TO", {{"LINK"}, {"SENT", Align::right}, {"LOAD", Align::right}, {"BACK", Align::right}}};
    for (const auto& link : links) {
        const char* const bound = link.from.xmit_is_lower_bound ? ">= " : "";
        table.add(link, {as_text(link.rate), bound + as_bit_rate(link.from.xmit_bytes_per_second),
                         as_percent(link.from.utilization_percent),
                         as_percent(far_end_of(link).utilization_percent)});
    }
    return table.text();
}

// The commonest, and how many other kinds there were.
std::string main_error(const api::JudgedPort& port) {
    const auto& errors = port.errors;
    if (errors.empty()) return "-";
    const auto& [name, count] =
        *std::ranges::max_element(errors, {}, [](const auto& error) { return error.second; });
    return fmt::format("{} {}{}", as_count(count), name,
                       errors.size() > 1 ? fmt::format(" +{}", errors.size() - 1) : "");
}

std::string integrity_table(Links links) {
    LinkTable table{"SEEN AT", "OTHER END", {{"SCORE", Align::right}, {"ERRORS"}}};
    for (const auto& link : links) {
        table.add(link, {as_number(link.from.integrity_score), main_error(link.from)});
    }
    return table.text();
}

std::string congestion_table(Links links) {
    LinkTable table{
        "FROM", "TO", {{"SCORE", Align::right}, {"LOAD", Align::right}, {"DISCARDS", Align::right}}};
    for (const auto& link : links) {
        const auto& from = link.from;
        table.add(link, {as_number(from.congestion_score), as_percent(from.utilization_percent),
                         as_count(from.errors.of("xmit_discards"))});
    }
    return table.text();
}

// For the measures that have no table of their own.
std::string value_table(const api::Ranking& ranking) {
    const std::string_view field = ranking.field;
    const auto show = field.ends_with("_percent") ? as_percent : as_number;
    LinkTable table{"FROM", "TO", {{"LINK"}, {"VALUE", Align::right}, {"BACK", Align::right}}};
    for (const auto& link : ranking.links) {
        table.add(link, {as_text(link.rate), show(link.from.measure(field)),
                         show(far_end_of(link).measure(field))});
    }
    return table.text();
}

std::string status_table(Links links) {
    LinkTable table{"PORT", "OTHER END", {{"READING"}, {"OTHER END'S"}}};
    for (const auto& link : links)
        table.add(link, {as_reading(link.from.reading), as_reading(far_end_of(link).reading)});
    return table.text();
}

struct RankingView {
    std::string_view by;
    std::string_view title;
    std::string_view if_none;
    std::string (*table)(Links) = nullptr;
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
std::string title_of_filter(const api::Ranking& ranking) {
    std::string title;
    if (ranking.status) title += " with status " + as_text(ranking.status);
    if (ranking.where) title += " where " + as_text(ranking.where);
    if (ranking.lowest) title += " by lowest " + as_text(ranking.by);
    return title;
}

std::string ranking_table(const api::Ranking& ranking, const RankingView& view) {
    const auto& links = ranking.links;
    if (links.empty()) return "";
    if (ranking.status) return status_table(links);
    return view.table ? view.table(links) : value_table(ranking);
}

std::string show_ranking(const api::Ranking& ranking) {
    const auto* view = std::ranges::find(ranking_views, std::string_view{ranking.by}, &RankingView::by);
    if (view == ranking_views.end()) return "";

    const std::string filter = title_of_filter(ranking);
    const auto& unranked = ranking.without_data;
    const std::string shared =
        ranking.shared == 0 ? "" : fmt::format("; {} shared with others", as_count(ranking.shared));
    const bool is_empty = ranking.total == 0 && unranked == 0;
    if (view->title.empty() || (is_empty && filter.empty())) return fmt::format("\n{}\n", view->if_none);
    return fmt::format("\n{} ({} of {}{})\n{}", filter.empty() ? std::string{view->title} : "Links" + filter,
                       ranking.links.size(), as_count(ranking.total),
                       unranked == 0 ? shared : "; no data for " + as_counted(unranked, "link") + shared,
                       ranking_table(ranking, *view));
}

// A virtual fabric's load is not its own where the device does not count by service level.
bool shows_whole_ports(const api::Ranking& ranking) {
    return std::ranges::any_of(ranking.links, [](const auto& link) { return link.from.whole_port; });
}

std::string show_focus(const api::Focus& reply) {
    const auto& rankings = reply.rankings;
    std::string text = show_scope(reply.scope);
    for (const auto& ranking : rankings) text += show_ranking(ranking);

    const auto lacks_data = [](const auto& ranking) {
        return ranking.supported && ranking.total == 0 && ranking.without_data > 0;
    };
    if (std::ranges::all_of(rankings, lacks_data)) {
        text += "\nA link is ranked once it has been read twice. Try the next image.\n";
    }
    if (reply.scope.virtual_fabric && std::ranges::any_of(rankings, shows_whole_ports)) {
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
               .choices = api::port_statuses()},
              {.name = "--group", .help = "Only the links of this group", .value_name = "NAME"},
              {.name = "--virtual-fabric",
               .help = "Only this virtual fabric's links and traffic",
               .value_name = "NAME"},
              whole_port_argument()}),
         .action = CallRoute<api::GetFocus>{show_focus}},
    };
}

}  // namespace weft::ctl
