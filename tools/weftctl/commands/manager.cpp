// weftctl status, reload and handover.
#include "api/manager.hpp"

#include "api/policy.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/status_view.hpp"

namespace weft::ctl {
namespace {

std::string show_reload(const api::ChangeReport& report) {
    std::string text = show_change(report);
    for (const auto& setting : report.needs_restart.value_or(api::Strings{})) {
        text += fmt::format("The new {} takes effect when weftd is restarted.\n", as_text(setting));
    }
    return text;
}

std::string show_handover(const api::Handover& reply) {
    const std::string place = place_of(reply.successor);
    if (reply.dry_run) return fmt::format("Would hand over to the manager on {}.\n", place);
    return fmt::format("The manager on {} is master now, and this one stands by.\n", place);
}

}  // namespace

Commands manager_commands() {
    return {
        {.name = "status",
         .summary = "Say whether the fabric is healthy, and if not, why",
         .details = "The exit status is 0 only if it is healthy. Warnings do not count against that.",
         .action = CallRoute<api::GetStatus>{.show = show_status,
                                             .is_good = [](const auto& reply) { return reply.healthy; }}},
        {.name = "reload",
         .summary = "Apply the edited settings and partitions",
         .details = "It returns when the hardware has the change. A file with any error is refused\n"
                    "whole, and the running policy stays. So is one that conflicts with a change\n"
                    "made through the API.",
         .arguments = {{.name = "--force",
                        .help = "The files win their conflicts",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = CallRoute<api::Reload>{.show = show_reload,
                                          .is_good = [](const auto& reply) { return reply.complete; },
                                          .patience = patience_for_changes}},
        {.name = "handover",
         .summary = "Make a standby the master",
         .details = "This manager then stands by, whatever its priority, until it is restarted, is\n"
                    "handed the fabric back, or finds the master gone.",
         .arguments = {{.name = "TO", .help = "The standby's port; by default the best placed"},
                       {.name = "--force",
                        .help = "Also to a Weft that has another policy",
                        .type = Argument::Type::flag},
                       dry_run_argument()},
         .action = CallRoute<api::HandOver>{.show = show_handover, .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
