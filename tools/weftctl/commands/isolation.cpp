// weftctl explain and verify.
#include "api/isolation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/refusal_list.hpp"

namespace weft::ctl {
namespace {

using Hops = std::span<const api::Link<api::Port>>;

std::string shared_partitions(const api::Reachability& reply) {
    std::vector<std::string> names;
    for (const auto& partition : reply.partitions) {
        if (!partition.can_talk) continue;
        names.push_back(partition.name ? as_text(partition.name) : as_text(partition.pkey));
    }
    return listed(names);
}

std::string talk_verdict(const api::Reachability& reply) {
    const std::string pair = !reply.from || !reply.to
                                 ? "They"
                                 : fmt::format("{} and {}", as_port(*reply.from), as_port(*reply.to));
    if (!reply.can_talk) {
        std::string text = pair + " CANNOT talk:\n";
        for (const auto& reason : reply.reasons) {
            text += fmt::format("  - {}\n", as_text(reason.message));
        }
        return text;
    }
    return fmt::format("{} can talk, in {}.\n", pair, shared_partitions(reply));
}

std::string standing_table(const api::Reachability& reply) {
    if (reply.partitions.empty() || !reply.from || !reply.to) return "";
    const std::string from = as_text(reply.from->name);
    const std::string to = as_text(reply.to->name);
    Table table{{{"PARTITION"}, {"PKEY"}, {from}, {to}, {"KEYS MATCH"}}};
    for (const auto& partition : reply.partitions) {
        table.add({as_text(partition.name), as_text(partition.pkey), as_text(partition.from),
                   as_text(partition.to), partition.can_talk ? "yes" : "no"});
    }
    return '\n' + table.text();
}

std::string route_table(std::string_view heading, Hops hops) {
    if (hops.empty()) return "";
    LinkTable table{"FROM", "TO", {{"LINK"}, {"MTU", Align::right}}};
    for (const auto& hop : hops) table.add(hop, {as_text(hop.rate), as_text(hop.mtu_bytes)});
    return fmt::format("\n{}\n{}", heading, table.text());
}

std::string route_tables(Hops there, Hops back) {
    const auto is_same_cable = [](const auto& out, const auto& in) {
        return in.to && out.from.node_guid == in.to->node_guid && out.from.number == in.to->number;
    };
    if (there.size() == back.size() && std::equal(there.begin(), there.end(), back.rbegin(), is_same_cable)) {
        return route_table("Route, the same both ways", there);
    }
    return route_table("Route there", there) + route_table("Route back", back);
}

std::string first_reason(const api::Reachability& rail) {
    return rail.reasons.empty() ? "-" : as_text(rail.reasons.front().message);
}

std::string rail_table(std::span<const api::Rail> rails) {
    const auto talking = std::ranges::count_if(rails, [](const auto& rail) { return rail.pair.can_talk; });
    Table table{{{"FROM"}, {"TO"}, {"CAN TALK"}, {"HOPS", Align::right}, {"IN, OR WHY NOT"}}};
    for (const auto& rail : rails) {
        const bool can_talk = rail.pair.can_talk;
        table.add({as_text(rail.from_card), as_text(rail.to_card), can_talk ? "yes" : "NO",
                   can_talk ? fmt::to_string(rail.pair.route.size()) : "-",
                   can_talk ? shared_partitions(rail.pair) : first_reason(rail.pair)});
    }
    if (talking == std::ssize(rails))
        return fmt::format("They can talk on all {} rails.\n\n{}", rails.size(), table.text());
    return fmt::format("They CANNOT talk on {} of {} rails.\n\n{}", rails.size() - talking, rails.size(),
                       table.text());
}

std::string show_explanation(const api::Explanation& reply) {
    const api::Reachability& pair = reply.pair;
    const std::string image = reply.span ? fmt::format("Image {}\n", as_image(*reply.span)) : "";
    if (reply.rails.size() > 1) return image + rail_table(reply.rails) + refusal_list(pair.refusals);
    return image + talk_verdict(pair) + standing_table(pair) + route_tables(pair.route, pair.route_back) +
           refusal_list(pair.refusals);
}

// Two limited members cannot reach each other, so a partition takes at most two rows.
std::string reach_table(const api::Verification& reply) {
    if (!reply.reach) return "";
    Table table{{{"THROUGH"}, {"PKEY"}, {"HOSTS"}, {"CAN REACH"}}};
    const auto add = [&](const auto& partition, const std::vector<std::string>& hosts,
                         const std::vector<std::string>& others) {
        for (std::size_t line = 0; line < std::max(hosts.size(), others.size()); ++line) {
            table.add({line == 0 ? as_text(partition.partition) : "",
                       line == 0 ? as_text(partition.pkey) : "", line < hosts.size() ? hosts[line] : "",
                       line < others.size() ? others[line] : ""});
        }
    };
    for (const auto& partition : *reply.reach) {
        const std::uint64_t full = partition.full.port_count;
        if (full > 1) add(partition, host_list_lines(partition.full), {"each other"});
        if (full > 0 && partition.limited.port_count > 0)
            add(partition, host_list_lines(partition.limited), host_list_lines(partition.full));
    }
    return fmt::format("{}\nEach row holds both ways. No other two ports of hosts can reach each other{}.\n",
                       table.text(), reply.unread.empty() ? "" : ",\nas far as their tables could be read");
}

void add_drift(Table& table, const api::Drift& drift) {
    const auto add = [&](std::string what, std::string planned, std::string found) {
        table.add({as_text(drift.port), std::move(what), std::move(planned), std::move(found),
                   drift.mended ? "yes" : "NO"});
    };
    const auto key_at = [](const std::vector<std::optional<PKey>>& keys, std::size_t index) {
        return index < keys.size() ? as_text(keys[index]) : "-";
    };
    for (std::size_t index = 0; index < std::max(drift.planned.size(), drift.found.size()); ++index) {
        if (key_at(drift.planned, index) == key_at(drift.found, index)) continue;
        add(fmt::format("key at index {}", index), key_at(drift.planned, index), key_at(drift.found, index));
    }
    if (drift.settings_differ) add("enforcement, LID or manager", "", "");
}

std::string drift_report(const api::Verification& reply) {
    const std::string read = fmt::format("Read {} back", as_counted(reply.ports_read, "port"));
    if (reply.verified) return read + ". All hold what the policy grants.\n";

    const auto& drifted = reply.drift;
    Table table{{{"PORT"}, {"DIFFERS IN"}, {"PLANNED"}, {"FOUND"}, {"REPAIRED"}}};
    for (const auto& drift : drifted) add_drift(table, drift);
    std::vector<std::string> unread;
    for (const auto& port : reply.unread) unread.push_back(as_text(port));
    Table facts = Table::of_facts();
    facts.add_list("No answer:", unread);
    return fmt::format("{}{}. {} had drifted, and {} could not be read.\n{}",
                       drifted.empty() ? "" : table.text() + '\n', read, drifted.size(), unread.size(),
                       facts.text());
}

std::string show_verification(const api::Verification& reply) {
    return reach_table(reply) + drift_report(reply);
}

}  // namespace

Commands isolation_commands() {
    return {
        {.name = "explain",
         .also_under = "partition",
         .summary = "Say whether two hosts can talk, and if not, why",
         .details = "It goes by the tables that the hardware confirmed, and sends nothing. The exit\n"
                    "status is 1 if they cannot talk on every rail. One card each gives the route:\n"
                    "  weftctl explain 'gpu001 mlx5_2' 'gpu002 mlx5_2'",
         .arguments = {{.name = "FROM", .help = "A host, or a port's LID, GUID or name", .required = true},
                       {.name = "TO", .help = "The other host or port", .required = true},
                       image_argument()},
         .action = CallRoute<api::Explain>{.show = show_explanation,
                                           .is_good = [](const auto& reply) { return reply.pair.can_talk; }}},
        {.name = "verify",
         .also_under = "partition",
         .summary = "Read the P_Key tables back, and repair any drift",
         .details = "It reads every end port, and its switch port. The exit status is\n"
                    "1 if any had drifted, even if it is now repaired, or could not be read.",
         .arguments = {{.name = "--reach",
                        .help = "Also print which hosts can reach which, as read",
                        .type = Argument::Type::flag}},
         .action = CallRoute<api::Verify>{.show = show_verification,
                                          .is_good = [](const auto& reply) { return reply.verified; },
                                          .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
