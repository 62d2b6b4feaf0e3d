// weftctl partition list and show.
#include "config/host_folding.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::vector<std::string> texts_of(const JsonValue& list) {
    std::vector<std::string> texts;
    for (const JsonValue& item : list.items()) texts.push_back(as_text(item));
    return config::fold_words(texts);
}

std::vector<std::string> added_to(const JsonValue& partition) {
    std::vector<std::string> members;
    for (const JsonValue& added : partition["added"].items()) {
        members.push_back(fmt::format("{} ({})", as_text(added["member"]), as_text(added["membership"])));
    }
    return members;
}

std::string ipoib_of(const JsonValue& partition) {
    const JsonValue& ipoib = partition["ipoib"];
    if (ipoib.is_null()) return "no";
    return fmt::format("MTU {}, {:g} Gb/s", ipoib["mtu_bytes"].count(),
                       ipoib["rate_bits_per_second"].number() / 1e9);
}

std::string bandwidth_of(const JsonValue& partition) {
    const JsonValue& share = partition["bandwidth_percent"];
    return as_text(share) + (share.is_null() ? "" : "%");
}

std::string edits_on_top(const JsonValue& reply) {
    Table edits = Table::of_facts();
    for (const JsonValue& partition : reply["partitions"].items()) {
        edits.add_list("  added to " + as_text(partition["name"]), added_to(partition));
        edits.add_list("  removed from " + as_text(partition["name"]), texts_of(partition["removed"]));
    }
    for (const JsonValue& partition : reply["deleted"].items()) {
        edits.add(
            {"  deleted", fmt::format("{} ({})", as_text(partition["name"]), as_text(partition["pkey"]))});
    }
    const std::string text = edits.text();
    return text.empty() ? "" : "\nEdits on top (weftctl partition reset drops them)\n" + text;
}

std::string_view remark_on_origin(const JsonValue& reply) {
    if (reply["files_overruled"].is_true())
        return "\nAn undo went back past the files. A reload applies them again.\n";
    if (reply["origin"].text() == "none")
        return "\nNo policy was ever given, so every port can reach every other.\n";
    if (reply["origin"].text() == "adopted")
        return "\nNo policy was given, so the keys that the ports held were kept.\n";
    if (reply["origin"].text() == "observed")
        return "\nNo policy is being applied, so these are the keys that the ports hold.\n";
    return "";
}

std::string show_partitions(const JsonValue& reply) {
    Table table{{{"PARTITION"},
                 {"PKEY"},
                 {"FULL", Align::right},
                 {"LIMITED", Align::right},
                 {"IPOIB"},
                 {"SL", Align::right},
                 {"BANDWIDTH", Align::right},
                 {"FROM"}}};
    for (const JsonValue& partition : reply["partitions"].items()) {
        const bool is_edited = !partition["added"].items().empty() || !partition["removed"].items().empty();
        table.add({as_text(partition["name"]), as_text(partition["pkey"]),
                   as_count(partition["full_members"]), as_count(partition["limited_members"]),
                   partition["ipoib"].is_null() ? "no" : "yes", as_text(partition["service_level"]),
                   bandwidth_of(partition), as_text(partition["source"]) + (is_edited ? ", edited" : "")});
    }
    return fmt::format("{}{}{}", table.text(), edits_on_top(reply), remark_on_origin(reply));
}

std::vector<std::string> members_as(const JsonValue& partition, std::string_view membership) {
    std::vector<std::string> members;
    for (const JsonValue& member : partition["members"].items()) {
        if (member["membership"].text() != membership) continue;
        const bool is_unresolved = !member["guids"].is_null() && member["guids"].items().empty();
        members.push_back(as_text(member["member"]) + (is_unresolved ? " (no card yet)" : ""));
    }
    return config::fold_words(members);
}

std::string holder_table(std::span<const JsonValue> ports) {
    if (ports.empty()) return "No port holds its key.\n";
    Table table{{{"PORT"}, {"GUID"}, {"LID", Align::right}, {"MEMBERSHIP"}, {"INDEX", Align::right}}};
    for (const JsonValue& port : ports) {
        table.add({as_text(port["name"]), as_text(port["guid"]), as_lid(port["lid"]),
                   as_text(port["membership"]), as_text(port["index"])});
    }
    return table.text();
}

std::string show_one_partition(const JsonValue& partition) {
    Table facts = Table::of_facts();
    facts.add({"Partition", as_text(partition["name"])});
    facts.add({"P_Key", as_text(partition["pkey"]) + (partition["index0"].is_true() ? ", at index 0" : "")});
    if (partition["exclusive"].is_true()) facts.add({"Exclusive", "yes"});
    facts.add({"From", as_text(partition["source"])});
    facts.add({"IPoIB", ipoib_of(partition)});
    facts.add({"Service level", as_text(partition["service_level"])});
    if (!partition["bandwidth_percent"].is_null()) facts.add({"Bandwidth", bandwidth_of(partition)});
    facts.add_list("Full", members_as(partition, "full"));
    facts.add_list("Limited", members_as(partition, "limited"));
    facts.add_list("Both", members_as(partition, "both"));
    facts.add_list("Except", texts_of(partition["except"]));
    facts.add_list("At index 0", texts_of(partition["index0_members"]));
    facts.add_list("Added on top", added_to(partition));
    facts.add_list("Removed on top", texts_of(partition["removed"]));
    return facts.text() + '\n' + holder_table(partition["ports"].items());
}

}  // namespace

Commands partition_commands() {
    return {
        {.name = "partition",
         .summary = "Look at and change who may talk to whom",
         .details = "A change is stored by the daemon, on top of your files, which it never rewrites.\n"
                    "It returns when the hardware has it. Each takes --dry-run."},
        {.name = "partition list",
         .summary = "List the partitions, and where each came from",
         .details = "FULL and LIMITED count the ports that hold the key now.",
         .action = CallRoute{.method = "GET", .pattern = "/v1/partitions", .show = show_partitions}},
        {.name = "partition show",
         .summary = "Show its members, and the ports that hold its key",
         .arguments = {partition_argument()},
         .action =
             CallRoute{.method = "GET", .pattern = "/v1/partitions/{name}", .show = show_one_partition}},
    };
}

}  // namespace weft::ctl
