// weftctl topology and topology diff.
#include "admin/cabling.hpp"
#include "admin/topology_choices.hpp"
#include "topology/listing.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/difference_view.hpp"

namespace weft::ctl {
namespace {

constexpr CallRoute fetch_topology{.method = "GET", .pattern = "/v1/topology"};
constexpr CallRoute compare_with_image{
    .method = "GET", .pattern = "/v1/topology/diff", .show = show_difference, .verdict = "same"};

Outcome run_topology(Invocation invocation, const Send& send) {
    const auto given = invocation.take("format");
    if (given && invocation.json) {
        return failure(ExitStatus::usage, "usage", "give --format or --json, not both", invocation.json);
    }
    const std::string format = given ? admin::spelling_of(*given) : "ibnetdiscover";
    if (const auto by = invocation.take("by")) {
        if (format != "dot" && format != "svg") {
            return failure(ExitStatus::usage, "usage",
                           "--by colours a picture, so it needs --format dot or svg", invocation.json);
        }
        invocation.arguments.emplace_back("by", *by);
    }
    if (invocation.json) return fetch_topology(invocation, send);

    invocation.arguments.emplace_back("format", format);
    CallRoute fetch_text = fetch_topology;
    fetch_text.is_binary = true;
    auto answer = fetch_text.ask(invocation, send);
    return answer ? Outcome{.out = std::move(answer->body)} : answer.error();
}

// The reply that the daemon would give, if it could be sent the file.
Result<admin::Response> difference_from(topology::Listing saved, const JsonValue& cabling) {
    const fabric::Fabric now = WEFT_TRY(admin::read_cabling(cabling));
    // Today's names are the ones that other commands take, and a file knows nothing of the node-name map.
    for (topology::ListedNode& node : saved.nodes) {
        if (const auto twin = now.find_node(node.guid)) node.given_name = now[*twin].name();
    }
    admin::Json reply = admin::Json::object({{"file", saved.file_name}});
    for (const auto& [name, value] : cabling.fields()) {
        if (name.starts_with("image")) reply.add(name, value.to_json());
    }
    admin::add_difference(reply, WEFT_TRY(to_fabric(saved)), now);
    return admin::json_response(std::move(reply));
}

Outcome run_topology_diff(Invocation invocation, const Send& send) {
    const auto file = invocation.take("file");
    if (!file && invocation.arguments.empty()) {
        return failure(ExitStatus::usage, "usage", "give a FILE or an --image to compare with",
                       invocation.json);
    }
    if (!file) return compare_with_image(invocation, send);

    Result<topology::Listing> saved = topology::read_listing(admin::spelling_of(*file));
    if (!saved) return failure(saved.error(), invocation.json);
    const auto cabling = fetch_topology.ask(invocation, send);
    if (!cabling) return cabling.error();
    Result<admin::Response> reply = difference_from(*std::move(saved), cabling->value);
    if (!reply) return failure(reply.error(), invocation.json);
    return compare_with_image(
        invocation, [&](const auto& /*socket*/, const auto& /*request*/, Duration) { return reply; });
}

}  // namespace

Commands topology_commands() {
    return {
        {.name = "topology",
         .summary = "Print the fabric for ibsim or Slurm, or as a picture",
         .details = "Without --image or --from, this is the fabric as it is now, coloured by the live\n"
                    "image. --by integrity shows the cables with errors.\n\n"
                    "Examples:\n  weftctl topology > accepted.topo\n"
                    "  weftctl topology --format slurm > topology.conf\n"
                    "  weftctl topology --format svg --by integrity --from \"1h ago\" > errors.svg",
         .arguments = image_arguments({{.name = "--format",
                                        .help = "The first by default",
                                        .value_name = "FORMAT",
                                        .choices = admin::topology_formats()},
                                       {.name = "--by",
                                        .help = "What colours dot and svg; the first by default",
                                        .value_name = "MEASURE",
                                        .choices = admin::drawable_measures()}}),
         .action = run_topology},
        {.name = "topology diff",
         .summary = "List the cables and nodes that have changed",
         .details = "Compares the fabric with a saved file or an earlier image, or with both given,\n"
                    "that image with the file. The exit status is 1 if anything differs.\n\n"
                    "Examples:\n  weftctl topology diff accepted.topo\n"
                    "  weftctl topology diff --image \"2h ago\"",
         .arguments = {{.name = "FILE", .help = "Saved from weftctl topology or ibnetdiscover"},
                       image_argument()},
         .action = run_topology_diff},
    };
}

}  // namespace weft::ctl
