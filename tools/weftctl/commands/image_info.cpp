// weftctl image.
#include "api/counters.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string as_recorded_manager(const api::RecordedManager& manager) {
    return fmt::format("{}, {}, priority {}", manager.port ? as_port(*manager.port) : as_text(manager.guid),
                       as_text(manager.state), as_text(manager.priority));
}

std::string show_image_info(const api::ImageInfo& reply) {
    const auto ports_on_nodes = [](Count ports, Count nodes) {
        return as_counted(ports, "port") + (ports == 0 ? "" : " on " + as_counted(nodes, "node"));
    };
    Table facts = Table::of_facts();
    facts.add({"Image", as_image(reply.span)});
    facts.add({"Sweep", fmt::format("took {}, every {}", as_span(reply.sweep_seconds),
                                    as_span(reply.interval_seconds))});
    facts.add(
        {"Fabric", fmt::format("{}, {} with {}, {}", as_counted(reply.hosts, "host"),
                               as_counted(reply.switches, "switch", "switches"),
                               as_counted(reply.switch_ports, "port"), as_counted(reply.links, "link"))});
    facts.add({"No response", ports_on_nodes(reply.no_response_ports, reply.no_response_nodes)});
    facts.add({"Not polled", ports_on_nodes(reply.not_polled_ports, reply.not_polled_nodes)});
    facts.add({"Cleared", as_counted(reply.unexpected_clear_ports, "port") + ", by others"});
    facts.add({"Saturated", as_counted(reply.saturated_ports, "port")});
    facts.add({"Manager", as_recorded_manager(reply.manager)});
    for (const auto& other : reply.other_managers) facts.add({"Other", as_recorded_manager(other)});
    return facts.text();
}

}  // namespace

Commands image_info_commands() {
    return {
        {.name = "image",
         .summary = "Describe an image and the sweep that made it",
         .details = "weftctl focus --status lists the ports behind each count.",
         .arguments = image_arguments(),
         .action = CallRoute<api::GetImage>{show_image_info}},
    };
}

}  // namespace weft::ctl
