// weftctl explain and verify.
#include <algorithm>

#include "base/text.hpp"
#include "weftctl/change_report.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/refusal_list.hpp"

namespace weft::ctl {
namespace {

std::string shared_partitions(const JsonValue& reply) {
    std::vector<std::string> names;
    for (const JsonValue& partition : reply["partitions"].items()) {
        if (!partition["can_talk"].is_true()) continue;
        names.push_back(as_text(partition[partition["name"].is_null() ? "pkey" : "name"]));
    }
    return listed(names);
}

std::string talk_verdict(const JsonValue& reply) {
    const std::string pair = reply["from"].is_null() || reply["to"].is_null()
                                 ? "They"
                                 : fmt::format("{} and {}", as_port(reply["from"]), as_port(reply["to"]));
    if (!reply["can_talk"].is_true()) {
        std::string text = pair + " CANNOT talk:\n";
        for (const JsonValue& reason : reply["reasons"].items()) {
            text += fmt::format("  - {}\n", as_text(reason["message"]));
        }
        return text;
    }
    return fmt::format("{} can talk, in {}.\n", pair, shared_partitions(reply));
}

std::string standing_table(const JsonValue& reply) {
    if (reply["partitions"].items().empty()) return "";
    const std::string from = as_text(reply["from"]["name"]);
    const std::string to = as_text(reply["to"]["name"]);
    Table table{{{"PARTITION"}, {"PKEY"}, {from}, {to}, {"KEYS MATCH"}}};
    for (const JsonValue& partition : reply["partitions"].items()) {
        table.add({as_text(partition["name"]), as_text(partition["pkey"]), as_text(partition["from"]),
                   as_text(partition["to"]), partition["can_talk"].is_true() ? "yes" : "no"});
    }
    return '\n' + table.text();
}

std::string route_table(std::string_view heading, std::span<const JsonValue> hops) {
    if (hops.empty()) return "";
    LinkTable table{"FROM", "TO", {{"LINK"}, {"MTU", Align::right}}};
    for (const JsonValue& hop : hops) table.add(hop, {as_text(hop["rate"]), as_text(hop["mtu_bytes"])});
    return fmt::format("\n{}\n{}", heading, table.text());
}

std::string route_tables(std::span<const JsonValue> there, std::span<const JsonValue> back) {
    const auto is_same_cable = [](const JsonValue& out, const JsonValue& in) {
        return out["from"]["node_guid"].text() == in["to"]["node_guid"].text() &&
               out["from"]["number"].count() == in["to"]["number"].count();
    };
    if (there.size() == back.size() && std::equal(there.begin(), there.end(), back.rbegin(), is_same_cable)) {
        return route_table("Route, the same both ways", there);
    }
    return route_table("Route there", there) + route_table("Route back", back);
}

std::string first_reason(const JsonValue& rail) {
    return rail["reasons"].items().empty() ? "-" : as_text(rail["reasons"].items().front()["message"]);
}

std::string rail_table(std::span<const JsonValue> rails) {
    const auto talking =
        std::ranges::count_if(rails, [](const JsonValue& rail) { return rail["can_talk"].is_true(); });
    Table table{{{"FROM"}, {"TO"}, {"CAN TALK"}, {"HOPS", Align::right}, {"IN, OR WHY NOT"}}};
    for (const JsonValue& rail : rails) {
        const bool can_talk = rail["can_talk"].is_true();
        table.add({as_text(rail["from_card"]), as_text(rail["to_card"]), can_talk ? "yes" : "NO",
                   can_talk ? fmt::to_string(rail["route"].items().size()) : "-",
                   can_talk ? shared_partitions(rail) : first_reason(rail)});
    }
    if (talking == std::ssize(rails))
        return fmt::format("They can talk on all {} rails.\n\n{}", rails.size(), table.text());
    return fmt::format("They CANNOT talk on {} of {} rails.\n\n{}", rails.size() - talking, rails.size(),
                       table.text());
}

std::string show_explanation(const JsonValue& reply) {
    const std::span<const JsonValue> rails = reply["rails"].items();
    if (rails.size() > 1) return rail_table(rails) + refusal_list(reply["refusals"]);
    return talk_verdict(reply) + standing_table(reply) +
           route_tables(reply["route"].items(), reply["route_back"].items()) +
           refusal_list(reply["refusals"]);
}

// Two limited members cannot reach each other, so a partition takes at most two rows.
std::string reach_table(const JsonValue& reply) {
    if (reply["reach"].is_null()) return "";
    Table table{{{"THROUGH"}, {"PKEY"}, {"HOSTS"}, {"CAN REACH"}}};
    const auto add = [&](const JsonValue& partition, const std::vector<std::string>& hosts,
                         const std::vector<std::string>& others) {
        for (std::size_t line = 0; line < std::max(hosts.size(), others.size()); ++line) {
            table.add({line == 0 ? as_text(partition["partition"]) : "",
                       line == 0 ? as_text(partition["pkey"]) : "", line < hosts.size() ? hosts[line] : "",
                       line < others.size() ? others[line] : ""});
        }
    };
    for (const JsonValue& partition : reply["reach"].items()) {
        const std::uint64_t full = partition["full"]["port_count"].count();
        if (full > 1) add(partition, host_list_lines(partition["full"]), {"each other"});
        if (full > 0 && partition["limited"]["port_count"].count() > 0)
            add(partition, host_list_lines(partition["limited"]), host_list_lines(partition["full"]));
    }
    return fmt::format("{}\nEach row holds both ways. No other two ports of hosts can reach each other{}.\n",
                       table.text(),
                       reply["unread"].items().empty() ? "" : ",\nas far as their tables could be read");
}

void add_drift(Table& table, const JsonValue& drift) {
    const auto add = [&](std::string what, std::string planned, std::string found) {
        table.add({as_text(drift["port"]), std::move(what), std::move(planned), std::move(found),
                   drift["mended"].is_true() ? "yes" : "NO"});
    };
    const auto key_at = [&](std::string_view side, std::size_t index) {
        const std::span<const JsonValue> keys = drift[side].items();
        return index < keys.size() ? as_text(keys[index]) : "-";
    };
    const std::size_t size = std::max(drift["planned"].items().size(), drift["found"].items().size());
    for (std::size_t index = 0; index < size; ++index) {
        if (key_at("planned", index) == key_at("found", index)) continue;
        add(fmt::format("key at index {}", index), key_at("planned", index), key_at("found", index));
    }
    if (drift["settings_differ"].is_true()) add("enforcement, LID or manager", "", "");
}

std::string drift_report(const JsonValue& reply) {
    const std::string read = fmt::format("Read {} back", as_counted(reply["ports_read"], "port"));
    if (reply["verified"].is_true()) return read + ". All hold what the policy grants.\n";

    const std::span<const JsonValue> drifted = reply["drift"].items();
    Table table{{{"PORT"}, {"DIFFERS IN"}, {"PLANNED"}, {"FOUND"}, {"MENDED"}}};
    for (const JsonValue& drift : drifted) add_drift(table, drift);
    std::vector<std::string> unread;
    for (const JsonValue& port : reply["unread"].items()) unread.push_back(as_text(port));
    Table facts = Table::of_facts();
    facts.add_list("No answer:", unread);
    return fmt::format("{}{}. {} had drifted, and {} could not be read.\n{}",
                       drifted.empty() ? "" : table.text() + '\n', read, drifted.size(), unread.size(),
                       facts.text());
}

std::string show_verification(const JsonValue& reply) {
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
                       {.name = "TO", .help = "The other host or port", .required = true}},
         .action =
             CallRoute{
                 .method = "GET", .pattern = "/v1/explain", .show = show_explanation, .verdict = "can_talk"}},
        {.name = "verify",
         .also_under = "partition",
         .summary = "Read the P_Key tables back, and mend any drift",
         .details = "It reads every end port, and its switch port. The exit status is\n"
                    "1 if any had drifted, even if it is now mended, or could not be read.",
         .arguments = {{.name = "--reach",
                        .help = "Also print which hosts can reach which, as read",
                        .type = Argument::Type::flag}},
         .action = CallRoute{.method = "POST",
                             .pattern = "/v1/verify",
                             .show = show_verification,
                             .verdict = "verified",
                             .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
