// weftctl partition create, delete, add, remove, pin and reset.
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::ctl {
namespace {

std::vector<Argument> arguments_of_create() {
    using enum Argument::Type;
    return {
        {.name = "NAME", .help = "The new partition's name", .required = true},
        {.name = "--pkey", .help = "Its key; by default the lowest that is unused", .value_name = "KEY"},
        {.name = "--full",
         .help = "Members that reach every member",
         .value_name = "MEMBER...",
         .type = list},
        {.name = "--limited",
         .help = "Members that reach only full ones",
         .value_name = "MEMBER...",
         .type = list},
        {.name = "--both", .help = "Members that hold both keys", .value_name = "MEMBER...", .type = list},
        {.name = "--except", .help = "Ports that are never members", .value_name = "MEMBER...", .type = list},
        {.name = "--index0", .help = "Put the key at index 0 of its members' tables", .type = flag},
        {.name = "--ipoib", .help = "Give it an IPoIB broadcast group", .type = flag},
        {.name = "--mtu", .help = "That group's MTU; implies --ipoib", .value_name = "BYTES", .type = count},
        {.name = "--rate",
         .help = "That group's rate, such as 100Gb/s; implies --ipoib",
         .value_name = "RATE"},
        {.name = "--service-level", .help = "0 to 15", .value_name = "SL", .type = count},
        {.name = "--bandwidth", .help = "Its share of a busy link, such as 40%", .value_name = "SHARE"},
        dry_run_argument(),
    };
}

// Three flags here are one parameter of the route.
Outcome add_with_membership(Invocation invocation, const Send& send) {
    std::vector<std::string> chosen;
    for (const char* membership : {"full", "limited", "both"}) {
        if (invocation.take(membership)) chosen.emplace_back(membership);
    }
    if (chosen.size() > 1) {
        return failure(ExitStatus::usage, "usage", "give only one of --full, --limited and --both",
                       invocation.json);
    }
    if (!chosen.empty()) invocation.arguments.emplace_back("membership", chosen.front());
    return change_route("POST", "/v1/partitions/{name}/add")(invocation, send);
}

}  // namespace

Commands partition_edit_commands() {
    using enum Argument::Type;
    const Argument members{.name = "MEMBERS",
                           .help =
                               "Port GUIDs, host names, lists such as 'gpu[001-064]',\n"
                               "or all, hosts, switches, routers and self",
                           .type = list,
                           .required = true};
    return {
        {.name = "partition create",
         .summary = "Create a partition",
         .details = "A member is a port GUID, a host name, a list of names or a keyword. Example:\n"
                    "  weftctl partition create tenant-a --full 'gpu[001-064]' --limited storage01",
         .arguments = arguments_of_create(),
         .action = change_route("POST", "/v1/partitions")},
        {.name = "partition delete",
         .summary = "Delete a partition, and take its key from every port",
         .arguments = {partition_argument(), dry_run_argument()},
         .action = change_route("DELETE", "/v1/partitions/{name}")},
        {.name = "partition add",
         .summary = "Add members, or change their membership",
         .arguments = {partition_argument(),
                       members,
                       {.name = "--full", .help = "They reach every member; the default", .type = flag},
                       {.name = "--limited", .help = "They reach only the full members", .type = flag},
                       {.name = "--both", .help = "They hold the full and the limited key", .type = flag},
                       dry_run_argument()},
         .action = add_with_membership},
        {.name = "partition remove",
         .summary = "Remove members",
         .arguments = {partition_argument(), members, dry_run_argument()},
         .action = change_route("POST", "/v1/partitions/{name}/remove")},
        {.name = "partition pin",
         .summary = "Pin a host name to other ports, as after a card swap",
         .details = "A name stays with the ports that first carried it, since a host's owner can\n"
                    "rename it. Check with --dry-run that the new ports are the ones you expect.",
         .arguments = {{.name = "NAME", .help = "A host name", .required = true},
                       {.name = "GUIDS",
                        .help = "Port GUIDs; by default those that carry the name now",
                        .type = list},
                       dry_run_argument()},
         .action = change_route("POST", "/v1/policy/pin")},
        {.name = "partition reset",
         .summary = "Drop every edit, so that the files alone count",
         .details = "If that deletes a partition or widens one, it says so and needs --yes.",
         .arguments = {{.name = "--yes", .help = "Confirm it", .type = flag}, dry_run_argument()},
         .action = confirmable_change("/v1/policy/reset")},
    };
}

}  // namespace weft::ctl
