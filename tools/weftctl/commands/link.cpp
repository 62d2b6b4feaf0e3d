// weftctl link and route.
#include "api/health.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_link_change(const api::LinkChange& reply) {
    const bool dry_run = reply.dry_run;
    std::string_view verdict = dry_run ? "Would" : "Done:";
    if (!reply.changed) verdict = "Nothing was left to do to";
    std::string text = fmt::format("{} {}.\n", verdict, as_text(reply.summary));
    if (reply.changed && reply.routes_changed)
        text += fmt::format("Routes {}: {}.\n", dry_run ? "to change" : "changed",
                            as_route_change(*reply.routes_changed));
    for (const auto& note : reply.notes) text += as_text(note) + '\n';
    return text;
}

std::string why_held(const api::LinkHold& hold) {
    if (hold.until)
        return fmt::format("{}; ends {}", as_counted(hold.losses.value_or(0), "loss", "losses"),
                           as_time(hold.until));
    return hold.evidence ? as_text(hold.evidence) : "asked by " + as_text(hold.requested_by);
}

std::string show_link_holds(const api::LinkHoldList& reply) {
    if (reply.holds.empty()) return "No link is drained, disabled or flapping.\n";
    Table table{{{"LINK OR SWITCH"}, {"HOLD"}, {"SINCE"}, {"WHY"}}};
    for (const auto& hold : reply.holds) {
        table.add({as_text(hold.name), as_text(hold.hold) + (hold.in_use ? ", but in use" : ""),
                   as_time(hold.since), why_held(hold)});
    }
    return table.text();
}

std::string show_rebalancing(const api::Rebalancing& reply) {
    const bool dry_run = reply.dry_run;
    Table facts = Table::of_facts();
    facts.add({dry_run ? "Routes to change" : "Routes changed", as_route_change(reply.routes_changed)});
    facts.add({"Bandwidth", fmt::format("{:.1f}% of link speed before, {:.1f}% after (estimated)",
                                        reply.bandwidth_before_percent, reply.bandwidth_after_percent)});
    return facts.text() + (dry_run ? "This was a dry run, and nothing was written.\n" : "");
}

template <class R>
constexpr CallRoute<R> link_change{.show = show_link_change, .patience = patience_for_changes};

}  // namespace

Commands link_commands() {
    const Argument port{.name = "PORT", .help = "Either end of a cable, or a whole switch", .required = true};
    return {
        {.name = "link",
         .summary = "Take a cable or a switch out of use, and put it back",
         .details = "Traffic moves off first, and what would split the fabric is refused. A hold\n"
                    "outlasts restarts of Weft and of the switches."},
        {.name = "link list",
         .summary = "List what is drained, disabled or flapping",
         .action = CallRoute<api::ListLinkHolds>{show_link_holds}},
        {.name = "link drain",
         .summary = "Move all traffic off it, and leave it up",
         .details = "It returns when every switch has routes that avoid it.\n\n"
                    "Examples:\n  weftctl link drain leaf01:33\n  weftctl link drain spine02",
         .arguments = {port, dry_run_argument()},
         .action = link_change<api::DrainLink>},
        {.name = "link disable",
         .summary = "Move all traffic off it, and take it down",
         .details = "On a host's cable, this cuts that port of the host off.\n\n"
                    "Examples:\n  weftctl link disable leaf01:33\n  weftctl link disable gpu017",
         .arguments = {port, dry_run_argument()},
         .action = link_change<api::DisableLink>},
        {.name = "link enable",
         .summary = "Put it back in use, and forgive its errors and flaps",
         .details = "A switch's cables that were drained or disabled one by one stay so.",
         .arguments = {port, dry_run_argument()},
         .action = link_change<api::EnableLink>},
        {.name = "route", .summary = "Plan the routes afresh"},
        {.name = "route rebalance",
         .summary = "Replace all routes with those of a fresh plan",
         .details = "Weft otherwise moves as few routes as it can. The bandwidth is what a flow gets,\n"
                    "on average, when each host sends to one other. All jobs are laid out together.",
         .arguments = {dry_run_argument()},
         .action = CallRoute<api::Rebalance>{.show = show_rebalancing, .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
