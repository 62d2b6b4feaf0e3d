// weftctl partition create, delete, add, move, remove, pin and reset.
#include "api/partitions.hpp"
#include "api/policy.hpp"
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
        {.name = "--exclusive", .help = "Its hosts are in no other exclusive partition", .type = flag},
        {.name = "--index0", .help = "Put the key at index 0 of its members' tables", .type = flag},
        {.name = "--index0-members",
         .help = "The same, for these members alone",
         .value_name = "MEMBER...",
         .type = list},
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
template <class R>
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
    return change_route<R>(invocation, send);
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
    const std::vector<Argument> of_an_addition{
        partition_argument(),
        members,
        {.name = "--full", .help = "They reach every member", .type = flag},
        {.name = "--limited", .help = "They reach only the full members", .type = flag},
        {.name = "--both", .help = "They hold the full and the limited key", .type = flag},
        {.name = "--index0", .help = "Put the key at index 0 of their tables", .type = flag},
        dry_run_argument()};
    std::vector<Argument> of_a_move = of_an_addition;
    of_a_move.insert(of_a_move.end() - 1, {.name = "--from",
                                           .help = "Leave this partition, and others only if they must",
                                           .value_name = "PARTITION"});
    return {
        {.name = "partition create",
         .summary = "Create a partition",
         .details = "A member is a port GUID, a host name, a list of names or a keyword. Example:\n"
                    "  weftctl partition create tenant-a --full 'gpu[001-064]' --limited storage01",
         .arguments = arguments_of_create(),
         .action = change_route<api::CreatePartition>},
        {.name = "partition delete",
         .summary = "Delete a partition, and take its key from every port",
         .arguments = {partition_argument(), dry_run_argument()},
         .action = change_route<api::DeletePartition>},
        {.name = "partition add",
         .summary = "Add members, or change their membership",
         .details = "They are full members by default. Where any member is limited, a full one would\n"
                    "reach it, so the membership must be named.",
         .arguments = of_an_addition,
         .action = add_with_membership<api::AddMembers>},
        {.name = "partition move",
         .summary = "Move hosts here from the other exclusive partitions",
         .details = "It is one change, in which no host is in both. A claim on index 0 follows.",
         .arguments = of_a_move,
         .action = add_with_membership<api::MoveMembers>},
        {.name = "partition remove",
         .summary = "Remove members",
         .arguments = {partition_argument(), members, dry_run_argument()},
         .action = change_route<api::RemoveMembers>},
        {.name = "partition pin",
         .summary = "Make cards a host's, as after a card swap",
         .details = "The host keeps its other cards, but for those that the new ones replace. A port\n"
                    "that is running in a tenant may only pose as the host, so it needs --yes.",
         .arguments = {{.name = "NAME", .help = "A host name", .required = true},
                       {.name = "GUIDS",
                        .help = "Port GUIDs; by default those that show the name now",
                        .type = list},
                       {.name = "--only", .help = "Take all other cards from the host", .type = flag},
                       {.name = "--yes", .help = "Confirm it", .type = flag},
                       dry_run_argument()},
         .action = confirmable_change<api::PinName>},
        {.name = "partition reset",
         .summary = "Drop every edit, so that the files alone count",
         .details = "If that deletes a partition or widens one, it says so and needs --yes.",
         .arguments = {{.name = "--yes", .help = "Confirm it", .type = flag}, dry_run_argument()},
         .action = confirmable_change<api::ResetPolicy>},
    };
}

}  // namespace weft::ctl
