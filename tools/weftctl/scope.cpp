#include "weftctl/scope.hpp"

#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {

std::vector<Argument> scope_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--hosts",
                   .help = "Only these nodes and the routes between them,\nsuch as 'gpu[001-064],login*'",
                   .value_name = "LIST"});
    own.push_back(job_argument());
    return image_arguments(std::move(own));
}

Argument job_argument() {
    return {.name = "--job", .help = "Only this job's ports and routes, over its time", .value_name = "ID"};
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

std::string show_scope(const api::Scope& scope) {
    std::string text = fmt::format("Image {}\n", as_image(scope.span));
    if (scope.group) text += fmt::format("Group {}\n", as_text(scope.group));
    if (scope.virtual_fabric) text += fmt::format("Virtual fabric {}\n", as_text(scope.virtual_fabric));
    if (scope.job) text += fmt::format("Job {}\n", as_text(scope.job));
    if (!scope.chosen) return text;
    const api::ChosenHosts& chosen = *scope.chosen;
    text += fmt::format("Hosts {}\n", as_text(chosen.hosts));
    if (!chosen.routes_known)
        text += "Not all routes of this time are known, so links between switches are missing.\n";
    if (!chosen.hosts_not_found.empty()) {
        const Count more = chosen.hosts_not_found_count - 1;
        text += fmt::format("Not in this image: {}{}\n", as_text(chosen.hosts_not_found.front()),
                            more == 0 ? "" : fmt::format(" and {} more", more));
    }
    return text;
}

std::string show_page(const api::Scope& scope, std::size_t shown, Count total, std::string_view noun,
                      const std::string& table) {
    return fmt::format("{}\n{}{}{}\n", show_scope(scope), shown == 0 ? "" : table + '\n',
                       shown == total ? "" : fmt::format("{} of ", shown), as_counted(total, noun));
}

std::string as_reading(const api::Reading& reading) {
    return as_text(reading.status != "ok" || reading.flags.empty() ? reading.status : reading.flags.back());
}

std::string show_member_ports(const api::PortPage& reply) {
    Table table{{{"PORT"}, {"LID", Align::right}, {"NUMBER", Align::right}, {"NODE GUID"}, {"READING"}}};
    for (const auto& [port, reading] : reply.ports)
        table.add({as_text(port.name), as_lid(port.lid), as_text(port.number), as_text(port.node_guid),
                   as_reading(reading)});
    return show_page(reply.scope, reply.ports.size(), reply.total, "port", table.text());
}

Action with_default(Action action, std::string name, api::Value value) {
    return [action = std::move(action), argument = std::pair{std::move(name), std::move(value)}](
               Invocation invocation, const Send& send) {
        if (std::ranges::count(invocation.arguments, argument.first, &api::Arguments::value_type::first) == 0)
            invocation.arguments.push_back(argument);
        return action(invocation, send);
    };
}

Action with_statistics(Action action) {
    return with_default(std::move(action), "statistics", true);
}

}  // namespace weft::ctl
