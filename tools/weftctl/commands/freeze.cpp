// weftctl freeze.
#include "api/history.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_freeze(const api::Freeze& freeze) {
    Table facts = Table::of_facts();
    facts.add({"Freeze", as_text(freeze.id)});
    facts.add({"Image", as_image(freeze.span)});
    facts.add({"Lease", fmt::format("{}, renewed by each use of --image {}", as_span(freeze.lease_seconds),
                                    as_text(freeze.id))});
    return facts.text();
}

std::string show_release(const api::Freeze& freeze) {
    return fmt::format("Released {}.\n", as_text(freeze.id));
}

std::string show_freezes(const api::FreezeList& reply) {
    if (reply.freezes.empty()) return "No image is frozen. weftctl freeze create freezes one.\n";
    Table table{{{"FREEZE"}, {"IMAGE"}, {"TAKEN"}, {"EXPIRES IN", Align::right}, {"OWNER"}}};
    for (const auto& freeze : reply.freezes) {
        table.add({as_text(freeze.id), as_text(freeze.span.image), as_time(freeze.span.image_end),
                   as_span(freeze.expires_in_seconds), as_text(freeze.owner)});
    }
    return table.text();
}

}  // namespace

Commands freeze_commands() {
    const Argument id{.name = "ID", .help = "A freeze id, as create printed it", .required = true};
    return {
        {.name = "freeze",
         .summary = "Freeze an image of the counters while you study it",
         .details = "New images push old ones out. A frozen image stays until it is released, or its\n"
                    "lease runs out unused. Give the freeze id to any command's --image."},
        {.name = "freeze create",
         .summary = "Freeze an image or a range; live by default",
         .arguments = image_arguments(),
         .action = CallRoute<api::CreateFreeze>{show_freeze}},
        {.name = "freeze list",
         .summary = "List the freezes",
         .action = CallRoute<api::ListFreezes>{show_freezes}},
        {.name = "freeze renew",
         .summary = "Start a freeze's lease again",
         .arguments = {id},
         .action = CallRoute<api::RenewFreeze>{show_freeze}},
        {.name = "freeze move",
         .summary = "Trade a freeze for one of another image",
         .details = "The new freeze has a new id. If it cannot be had, the old one stays.",
         .arguments = {id, image_argument(/*required=*/true)},
         .action = CallRoute<api::MoveFreeze>{show_freeze}},
        {.name = "freeze release",
         .summary = "End a freeze",
         .arguments = {id},
         .action = CallRoute<api::ReleaseFreeze>{show_release}},
    };
}

}  // namespace weft::ctl
