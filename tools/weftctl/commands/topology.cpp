// weftctl topology and topology diff.
#include "admin/cabling.hpp"
#include "base/file.hpp"
#include "topology/port_list.hpp"
#include "weftctl/cabling_view.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/difference_view.hpp"

namespace weft::ctl {
namespace {

constexpr CallRoute<api::GetTopology, api::Topology> fetch_topology;
constexpr CallRoute<api::CompareTopology> compare_with_image{
    .show = show_difference, .is_good = [](const auto& reply) { return reply.same; }};

Outcome run_topology(Invocation invocation, const Send& send) {
    const auto given = invocation.take("format");
    if (given && invocation.json) {
        return failure(ExitStatus::usage, "usage", "give --format or --json, not both", invocation.json);
    }
    const std::string format = given ? api::spelling_of(*given) : "ibnetdiscover";
    if (const auto by = invocation.take("by")) {
        if (format != "dot" && format != "svg") {
            return failure(ExitStatus::usage, "usage",
                           "--by colours a picture, so it needs --format dot or svg", invocation.json);
        }
        invocation.arguments.emplace_back("by", *by);
    }
    if (invocation.json) return fetch_topology(invocation, send);

    invocation.arguments.emplace_back("format", format);
    auto answer = CallRoute<api::GetTopology, api::Response>{}.fetch(invocation, send);
    return answer ? Outcome{.out = std::move(answer->body)} : answer.error();
}

using SavedFabric = std::variant<topology::Listing, topology::PortList>;

Result<SavedFabric> read_saved(const std::string& file) {
    const std::string text = WEFT_TRY(read_text_file(file, topology::most_file_bytes));
    if (topology::is_port_list(text)) return WEFT_TRY(topology::parse_port_list(text, file));
    return WEFT_TRY(topology::parse_listing(text, file));
}

// The reply that the daemon would give, if it could be sent the file.
Result<api::TopologyDifference> difference_from(SavedFabric file, const api::Topology& cabling) {
    const fabric::Fabric now = WEFT_TRY(admin::read_topology(cabling));
    if (auto* ports = std::get_if<topology::PortList>(&file))
        file = WEFT_TRY(to_listing(std::move(*ports), now));
    auto& saved = std::get<topology::Listing>(file);
    // Today's names are the ones that other commands take, and a file knows nothing of the node-name map.
    for (topology::ListedNode& node : saved.nodes) {
        if (const auto twin = now.find_node(node.guid)) node.given_name = now[*twin].name();
    }
    api::TopologyDifference difference = admin::describe_difference(WEFT_TRY(to_fabric(saved)), now);
    difference.file = saved.file_name;
    difference.span = cabling.span;
    return difference;
}

Outcome run_topology_diff(Invocation invocation, const Send& send) {
    const auto file = invocation.take("file");
    if (!file && invocation.arguments.empty()) {
        return failure(ExitStatus::usage, "usage", "give a FILE or an --image to compare with",
                       invocation.json);
    }
    if (!file) return compare_with_image(invocation, send);

    Result<SavedFabric> saved = read_saved(api::spelling_of(*file));
    if (!saved) return failure(saved.error(), invocation.json);
    const auto cabling = fetch_topology.fetch(invocation, send);
    if (!cabling) return cabling.error();
    const Result<api::TopologyDifference> reply = difference_from(*std::move(saved), cabling->value);
    if (!reply) return failure(reply.error(), invocation.json);
    return compare_with_image.present({to_json(*reply).text(), *reply}, invocation);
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
                                        .choices = api::topology_formats()},
                                       {.name = "--by",
                                        .help = "What colours dot and svg; the first by default",
                                        .value_name = "MEASURE",
                                        .choices = api::drawable_measures()}}),
         .action = run_topology},
        {.name = "topology check",
         .summary = "List where the fabric falls short of the expected one",
         .details = "Weft expects the fabric that it has run, or that of topology.plan_file. The exit\n"
                    "status is 1 if anything is amiss.",
         .action =
             CallRoute<api::CheckCabling>{.show = show_cabling_check,
                                          .is_good = [](const auto& reply) { return reply.as_expected; }}},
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
