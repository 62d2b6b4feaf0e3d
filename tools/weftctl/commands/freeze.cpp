// weftctl freeze.
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_freeze(const JsonValue& freeze) {
    Table facts = Table::of_facts();
    facts.add({"Freeze", as_text(freeze["id"])});
    facts.add({"Image", as_image(freeze)});
    facts.add({"Lease", fmt::format("{}, renewed by each use of --image {}", as_span(freeze["lease_seconds"]),
                                    as_text(freeze["id"]))});
    return facts.text();
}

std::string show_release(const JsonValue& freeze) {
    return fmt::format("Released {}.\n", as_text(freeze["id"]));
}

std::string show_freezes(const JsonValue& reply) {
    if (reply["freezes"].items().empty()) return "No image is frozen. weftctl freeze create holds one.\n";
    Table table{{{"FREEZE"}, {"IMAGE"}, {"TAKEN"}, {"EXPIRES IN", Align::right}}};
    for (const JsonValue& freeze : reply["freezes"].items()) {
        table.add({as_text(freeze["id"]), as_text(freeze["image"]), as_time(freeze["image_end"]),
                   as_span(freeze["expires_in_seconds"])});
    }
    return table.text();
}

}  // namespace

Commands freeze_commands() {
    const Argument id{.name = "ID", .help = "A freeze id, as create printed it", .required = true};
    return {
        {.name = "freeze",
         .summary = "Hold an image of the counters while you study it",
         .details = "New images push old ones out. A frozen image stays until it is released, or its\n"
                    "lease runs out unused. Give the freeze id to any command's --image."},
        {.name = "freeze create",
         .summary = "Hold an image or a range; live by default",
         .arguments = image_arguments(),
         .action = CallRoute{.method = "POST", .pattern = "/v1/freezes", .show = show_freeze}},
        {.name = "freeze list",
         .summary = "List the holds",
         .action = CallRoute{.method = "GET", .pattern = "/v1/freezes", .show = show_freezes}},
        {.name = "freeze renew",
         .summary = "Start a hold's lease again",
         .arguments = {id},
         .action = CallRoute{.method = "POST", .pattern = "/v1/freezes/{id}/renew", .show = show_freeze}},
        {.name = "freeze move",
         .summary = "Trade a hold for one on another image",
         .details = "The new hold has a new id. If it cannot be had, the old one stays.",
         .arguments = {id, image_argument(/*required=*/true)},
         .action = CallRoute{.method = "POST", .pattern = "/v1/freezes/{id}/move", .show = show_freeze}},
        {.name = "freeze release",
         .summary = "End a hold",
         .arguments = {id},
         .action = CallRoute{.method = "DELETE", .pattern = "/v1/freezes/{id}", .show = show_release}},
    };
}

}  // namespace weft::ctl
