#include "weftctl/difference_view.hpp"

#include "base/text.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

const JsonValue& latest_of(const JsonValue& changed) {
    return changed[changed["after"].is_null() ? "before" : "after"];
}

std::string changed_nodes_table(const JsonValue& nodes) {
    Table table{{{"NODE"}, {"TYPE"}, {"GUID"}, {"CHANGE"}}};
    for (const JsonValue& changed : nodes.items()) {
        const JsonValue& node = latest_of(changed);
        std::string change = as_text(changed["change"]);
        if (change == "replaced") {
            const JsonValue& old = changed["before"];
            const bool is_renamed = old["name"].text() != node["name"].text();
            change +=
                fmt::format(", was {}{}", is_renamed ? as_text(old["name"]) + ' ' : "", as_text(old["guid"]));
        }
        table.add({as_text(node["name"]), as_text(node["type"]), as_text(node["guid"]), change});
    }
    return table.text();
}

// The row has the cable as it is now, so this tells only of what was otherwise.
std::string change_of_link(const JsonValue& changed) {
    std::string change = as_text(changed["change"]);
    const JsonValue& before = changed["before"];
    const JsonValue& after = changed["after"];
    if (after.is_null()) return fmt::format("{}, {}", change, as_text(changed["cause"]));
    if (before.is_null()) return change;
    if (change != "moved") return fmt::format("{}, was {}", change, as_text(before["rate"]));

    const bool has_from_moved = before["from"]["number"].count() != after["from"]["number"].count();
    const bool has_new_rate =
        before["rate"].text() != after["rate"].text() && before["rate"].text() != "unknown";
    return fmt::format("moved, was {}to {}{}", has_from_moved ? as_text(before["from"]["name"]) + ' ' : "",
                       as_text(before["to"]["name"]), has_new_rate ? " at " + as_text(before["rate"]) : "");
}

std::string changed_links_table(const JsonValue& links) {
    LinkTable table{"FROM", "TO", {{"LINK"}, {"CHANGE"}}};
    for (const JsonValue& changed : links.items()) {
        table.add(latest_of(changed), {as_text(latest_of(changed)["rate"]), change_of_link(changed)});
    }
    return table.text();
}

std::string what_was_compared(const JsonValue& reply) {
    const std::string then = "the fabric of " + as_time(reply["image_end"]);
    if (reply["file"].is_null()) return "since " + as_time(reply["image_end"]);
    return fmt::format("between {} and {}", as_text(reply["file"]),
                       reply["image"].is_null() ? "the fabric" : then);
}

}  // namespace

std::string show_difference(const JsonValue& reply) {
    if (reply["same"].is_true()) return fmt::format("No difference {}.\n", what_was_compared(reply));
    const std::size_t nodes = reply["nodes"].items().size();
    const std::size_t links = reply["links"].items().size();
    std::string text =
        fmt::format("{} {}.\n", counted(nodes + links, "difference"), what_was_compared(reply));
    if (nodes > 0) text += '\n' + changed_nodes_table(reply["nodes"]);
    if (links > 0) text += '\n' + changed_links_table(reply["links"]);
    return text;
}

}  // namespace weft::ctl
