// weftctl multicast, services and sa.
#include "api/administration.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/refusal_list.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string with_hyphens(std::string text) {
    std::ranges::replace(text, '_', '-');
    return text;
}

// IPv6 makes a solicited-node group for each host, so those that share an MLID get one line.
std::string multicast_table(std::span<const api::MulticastGroup> groups) {
    const auto is_solicited = [](const auto& group) { return group.purpose == "solicited_node"; };
    std::map<Lid, std::pair<std::size_t, std::uint64_t>> solicited;  // groups and members, by MLID
    for (const auto& group : groups) {
        if (!is_solicited(group)) continue;
        auto& [count, members] = solicited[group.mlid];
        ++count;
        members += group.member_count;
    }
    Table table{{{"MGID"},
                 {"FOR"},
                 {"PARTITION"},
                 {"MLID"},
                 {"MTU", Align::right},
                 {"RATE", Align::right},
                 {"SL", Align::right},
                 {"MEMBERS", Align::right}}};
    for (const auto& group : groups) {
        std::pair<std::size_t, std::uint64_t> line{1, group.member_count};
        if (is_solicited(group)) line = std::exchange(solicited[group.mlid], {});
        if (line.first == 0) continue;
        table.add({line.first == 1 ? as_text(group.mgid) : fmt::format("({} groups)", line.first),
                   with_hyphens(as_text(group.purpose)), as_text(group.partition),
                   fmt::format("{:#06x}", group.mlid.value()), as_text(group.mtu_bytes),
                   as_gigabits(group.rate_bits_per_second), as_text(group.service_level),
                   std::to_string(line.second)});
    }
    return table.text();
}

std::string multicast_member_table(std::span<const api::MulticastMember> members) {
    Table table{{{"MEMBER"}, {"GID"}, {"JOINED AS"}}};
    for (const auto& member : members) {
        std::vector<std::string> states;
        for (const auto& state : member.join_states) states.push_back(with_hyphens(as_text(state)));
        table.add({as_port(member.port), as_text(member.gid), fmt::to_string(fmt::join(states, ", "))});
    }
    return members.empty() ? "" : '\n' + table.text();
}

std::string show_multicast(const api::MulticastList& reply) {
    const auto& groups = reply.groups;
    if (groups.empty())
        return (reply.mlids_in_use > 0
                    ? "None of the fabric's multicast groups matches, or has that port as a member.\n"
                    : "No multicast groups to list. A partition with \"ipoib: true\" has one.\n") +
               refusal_list(reply.refusals);
    return fmt::format(
        "{}{}\n{} of {} multicast LIDs in use.\n{}", multicast_table(groups),
        multicast_member_table(groups.front().members.value_or(std::vector<api::MulticastMember>{})),
        as_count(reply.mlids_in_use), as_count(reply.mlid_capacity), refusal_list(reply.refusals));
}

std::string show_services(const api::ServiceList& reply) {
    if (reply.services.empty()) return "No port has registered a service.\n";
    Table table{{{"NAME"}, {"SERVICE ID"}, {"PORT"}, {"PARTITION"}, {"KEY"}, {"LEASE ENDS"}}};
    for (const auto& service : reply.services) {
        table.add({as_text(service.name), as_text(service.service_id), as_port(service.port),
                   as_text(service.partition), service.has_key ? "yes" : "no",
                   service.lease_ends ? as_time(service.lease_ends) : "never"});
    }
    return table.text();
}

std::string show_administration(const api::SaLoad& reply) {
    Table facts = Table::of_facts();
    facts.add({"Requests:", fmt::format("{} since the start, {} left unanswered", as_count(reply.requests),
                                        as_count(reply.unanswered))});
    facts.add({"Registered:", fmt::format("{}, {}, {}", as_counted(reply.groups, "multicast group"),
                                          as_counted(reply.services, "service"),
                                          as_counted(reply.subscribers, "subscriber"))});
    facts.add({"Reports:", fmt::format("{} acknowledged, {} lost", as_count(reply.reports_acknowledged),
                                       as_count(reply.reports_lost))});

    using enum Align;
    Table table{{{"BUSIEST PORTS"},
                 {"REQUESTS", right},
                 {"DELAYED", right},
                 {"DROPPED", right},
                 {"GROUPS", right},
                 {"SERVICES", right}}};
    for (const auto& load : reply.ports) {
        table.add({as_port(load.port), as_count(load.requests), as_count(load.delayed),
                   as_count(load.dropped), as_count(load.groups), as_count(load.services)});
    }
    return facts.text() + (reply.ports.empty() ? "" : '\n' + table.text()) + refusal_list(reply.refusals);
}

}  // namespace

Commands administration_commands() {
    return {
        {.name = "multicast",
         .summary = "List the multicast groups, and why joins were refused",
         .details = "Examples:\n  weftctl multicast\n  weftctl multicast --port gpu001\n  weftctl multicast "
                    "ff12:401b:ffff::ffff:ffff",
         .arguments = {{.name = "MGID", .help = "Only this group, with its members"},
                       {.name = "--port",
                        .help = "Only this port's groups and refusals",
                        .value_name = "PORT"},
                       limit_argument()},
         .action = CallRoute<api::ListMulticast>{show_multicast}},
        {.name = "services",
         .summary = "List the services that hosts have registered",
         .action = CallRoute<api::ListServices>{show_services}},
        {.name = "sa",
         .summary = "Show who asks the subnet administrator, and its refusals",
         .details = "A port that asks faster than sa.requests_per_second has its requests delayed,\n"
                    "and then dropped. No other port waits for them.",
         .arguments = {{.name = "PORT", .help = "Only this port"}, limit_argument()},
         .action = CallRoute<api::GetSaLoad>{show_administration}},
    };
}

}  // namespace weft::ctl
