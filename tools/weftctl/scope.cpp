#include "weftctl/scope.hpp"

#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {

std::vector<Argument> scope_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--hosts",
                   .help = "Only the ports of these nodes, such as\n'gpu[001-064],login*'",
                   .value_name = "LIST"});
    return image_arguments(std::move(own));
}

std::vector<Argument> paged_scope_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--limit",
                   .help = "The most rows in a table",
                   .value_name = "N",
                   .type = Argument::Type::count});
    own.push_back(
        {.name = "--offset", .help = "Rows to pass over", .value_name = "N", .type = Argument::Type::count});
    return scope_arguments(std::move(own));
}

Argument whole_port_argument() {
    return {.name = "--whole-port",
            .help = "Count all that a virtual fabric's ports carry,\nnot only its service level",
            .type = Argument::Type::flag};
}

std::string show_scope(const JsonValue& reply) {
    std::string text = fmt::format("Image {}\n", as_image(reply));
    if (!reply["group"].is_null()) text += fmt::format("Group {}\n", as_text(reply["group"]));
    if (!reply["virtual_fabric"].is_null())
        text += fmt::format("Virtual fabric {}\n", as_text(reply["virtual_fabric"]));
    if (!reply["hosts"].is_null()) text += fmt::format("Hosts {}\n", as_text(reply["hosts"]));
    if (const auto missing = reply["hosts_not_found"].items(); !missing.empty()) {
        const std::uint64_t more = reply["hosts_not_found_count"].count() - 1;
        text += fmt::format("Not in this image: {}{}\n", as_text(missing.front()),
                            more == 0 ? "" : fmt::format(" and {} more", more));
    }
    return text;
}

std::string show_page(const JsonValue& reply, std::string_view list, std::string_view noun,
                      const std::string& table) {
    const std::size_t shown = reply[list].items().size();
    return fmt::format("{}\n{}{}{}\n", show_scope(reply), shown == 0 ? "" : table + '\n',
                       shown == reply["total"].count() ? "" : fmt::format("{} of ", shown),
                       as_counted(reply["total"], noun));
}

std::string as_reading(const JsonValue& port) {
    const auto flags = port["flags"].items();
    return as_text(port["status"].text() != "ok" || flags.empty() ? port["status"] : flags.back());
}

std::string show_member_ports(const JsonValue& reply) {
    Table table{{{"PORT"}, {"LID", Align::right}, {"NUMBER", Align::right}, {"NODE GUID"}, {"READING"}}};
    for (const JsonValue& port : reply["ports"].items()) {
        table.add({as_text(port["name"]), as_lid(port["lid"]), as_text(port["number"]),
                   as_text(port["node_guid"]), as_reading(port)});
    }
    return show_page(reply, "ports", "port", table.text());
}

}  // namespace weft::ctl
