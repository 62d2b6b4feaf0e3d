#include "weftctl/difference_view.hpp"

#include "base/text.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

auto latest_of(const auto& changed) {
    return changed.after.value_or(changed.before.value_or(typename decltype(changed.after)::value_type{}));
}

std::string changed_nodes_table(std::span<const api::ChangedNode> nodes) {
    Table table{{{"NODE"}, {"TYPE"}, {"GUID"}, {"CHANGE"}}};
    for (const auto& changed : nodes) {
        const api::Node node = latest_of(changed);
        std::string change = as_text(changed.change);
        if (change == "replaced" && changed.before) {
            const api::Node& old = *changed.before;
            const bool is_renamed = old.name != node.name;
            change += fmt::format(", was {}{}", is_renamed ? as_text(old.name) + ' ' : "", as_text(old.guid));
        }
        table.add({as_text(node.name), as_text(node.type), as_text(node.guid), change});
    }
    return table.text();
}

// The row has the cable as it is now, so this tells only of what was otherwise.
std::string change_of_link(const api::ChangedLink& changed) {
    std::string change = as_text(changed.change);
    if (!changed.after) return fmt::format("{}, {}", change, as_text(changed.cause));
    if (!changed.before) return change;
    const api::Cabling& before = *changed.before;
    const api::Cabling& after = *changed.after;
    if (change != "moved") return fmt::format("{}, was {}", change, as_text(before.rate));

    const bool has_from_moved = before.from.number != after.from.number;
    const bool has_new_rate = before.rate != after.rate && before.rate != "unknown";
    return fmt::format("moved, was {}to {}{}", has_from_moved ? as_text(before.from.name) + ' ' : "",
                       as_text(before.to.name), has_new_rate ? " at " + as_text(before.rate) : "");
}

std::string changed_links_table(std::span<const api::ChangedLink> links) {
    LinkTable table{"FROM", "TO", {{"LINK"}, {"CHANGE"}}};
    for (const auto& changed : links) {
        const api::Cabling cable = latest_of(changed);
        table.add(cable.from, &cable.to, {as_text(cable.rate), change_of_link(changed)});
    }
    return table.text();
}

std::string what_was_compared(const api::TopologyDifference& reply) {
    const std::string then = as_time(api::if_any(reply.span, &api::ImageSpan::image_end));
    if (!reply.file) return "since " + then;
    return fmt::format("between {} and the fabric{}", as_text(reply.file), reply.span ? " of " + then : "");
}

}  // namespace

std::string show_difference(const api::TopologyDifference& reply) {
    if (reply.same) return fmt::format("No difference {}.\n", what_was_compared(reply));
    const std::size_t nodes = reply.nodes.size();
    const std::size_t links = reply.links.size();
    std::string text =
        fmt::format("{} {}.\n", counted(nodes + links, "difference"), what_was_compared(reply));
    if (nodes > 0) text += '\n' + changed_nodes_table(reply.nodes);
    if (links > 0) text += '\n' + changed_links_table(reply.links);
    return text;
}

}  // namespace weft::ctl
