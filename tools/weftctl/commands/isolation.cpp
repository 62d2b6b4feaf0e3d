// weftctl explain and verify.
#include <algorithm>

#include "base/text.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/link_table.hpp"
#include "weftctl/refusal_list.hpp"

namespace weft::ctl {
namespace {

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
    std::vector<std::string> names;
    for (const JsonValue& partition : reply["partitions"].items()) {
        if (!partition["can_talk"].is_true()) continue;
        names.push_back(as_text(partition[partition["name"].is_null() ? "pkey" : "name"]));
    }
    return fmt::format("{} can talk, in {}.\n", pair, listed(names));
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

std::string show_explanation(const JsonValue& reply) {
    return talk_verdict(reply) + standing_table(reply) +
           route_tables(reply["route"].items(), reply["route_back"].items()) +
           refusal_list(reply["refusals"]);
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

std::string show_verification(const JsonValue& reply) {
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

}  // namespace

Commands isolation_commands() {
    return {
        {.name = "explain",
         .also_under = "partition",
         .summary = "Say whether two ports can talk, and if not, why",
         .details = "It goes by the tables that the hardware confirmed, and sends nothing. The exit\n"
                    "status is 1 if they cannot talk.",
         .arguments = {{.name = "FROM", .help = "A port: its LID, GUID or name", .required = true},
                       {.name = "TO", .help = "The other port", .required = true}},
         .action =
             CallRoute{
                 .method = "GET", .pattern = "/v1/explain", .show = show_explanation, .verdict = "can_talk"}},
        {.name = "verify",
         .also_under = "partition",
         .summary = "Read the P_Key tables back, and mend any drift",
         .details = "It reads every end port, and the switch port that guards it. The exit status is\n"
                    "1 if any had drifted, even if it is now mended, or could not be read.",
         .action = CallRoute{.method = "POST",
                             .pattern = "/v1/verify",
                             .show = show_verification,
                             .verdict = "verified",
                             .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
