// Commands that show the fabric and its clients.
#include <algorithm>

#include "sim/audit.hpp"
#include "weft-sim/commands.hpp"
#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

// As the console takes it.
std::string spelt(const sim::Hardware& hardware, sim::PortIndex port) {
    return fmt::format("\"{}\"[{}]", printable(hardware.node_of(port).id), hardware[port].number);
}

std::string port_line(const sim::Hardware& hardware, sim::PortIndex index) {
    const sim::Port& port = hardware[index];
    std::string line = fmt::format("  [{}] {}", port.number, to_string(port.info.state));
    if (port.peer) line += " to " + spelt(hardware, *port.peer);
    if (hardware.is_end_port(index)) line += fmt::format(" lid {} lmc {}", port.info.lid, port.info.lmc);
    if (port.info.enforce_inbound) line += " enforces-inbound";
    if (port.info.enforce_outbound) line += " enforces-outbound";
    line += " pkeys";
    for (std::size_t at = 0; at < port.pkeys.size(); ++at) {
        if (port.pkeys[at].is_valid()) line += fmt::format(" {}:{}", at, port.pkeys[at]);
    }
    return line + '\n';
}

void dump_node(const sim::Hardware& hardware, const sim::Node& node) {
    std::string text = fmt::format("{} \"{}\" {} \"{}\"\n", to_string(node.type), printable(node.id),
                                   node.guid, printable(node.description));
    for (const sim::PortIndex port : node.all_ports()) text += port_line(hardware, port);
    if (node.is_switch()) {
        text += "  routes";
        for (std::size_t lid = 1; lid < node.forwarding.size(); ++lid) {
            const PortNumber exit = node.exit_for(Lid{lid});
            if (exit != wire::no_route) text += fmt::format(" {}:{}", lid, exit);
        }
        text += '\n';
    }
    say(text);
}

Result<> dump(Simulator& simulator, Arguments& arguments) {
    const sim::Node* only = arguments.at_end() ? nullptr : WEFT_TRY(arguments.node()).node;
    WEFT_TRY(arguments.end());
    for (const sim::Node& node : simulator.hardware().nodes()) {
        if (only == nullptr || only == &node) dump_node(simulator.hardware(), node);
    }
    return {};
}

Result<> route(Simulator& simulator, Arguments& arguments) {
    const Lid from{WEFT_TRY(arguments.number("the first LID", 1, last_unicast_lid.value()))};
    const Lid to{WEFT_TRY(arguments.number("the second LID", 1, last_unicast_lid.value()))};
    WEFT_TRY(arguments.end());
    const sim::Hardware& hardware = simulator.hardware();
    const auto source =
        std::ranges::find_if(hardware.ports(), [&](const auto& port) { return port.answers_to(from); });
    if (source == hardware.ports().end()) return fail(ErrorCode::not_found, "no port has LID {}", from);

    const sim::PacketTrace trace =
        follow_tables(hardware, hardware[source->node].port(source->number), to, {});
    for (const sim::PortIndex exit : trace.exits) {
        say(fmt::format("{} -> {}\n", spelt(hardware, exit), spelt(hardware, *hardware[exit].peer)));
    }
    say(fmt::format("LID {} {} LID {}\n", from, trace.arrival ? "reaches" : "does not reach", to));
    return {};
}

Result<> audit_fabric(Simulator& simulator, Arguments& arguments) {
    WEFT_TRY(arguments.end());
    const std::vector<std::string> defects = sim::audit(simulator.network);
    for (const std::string& defect : defects) say(defect + '\n');
    say(fmt::format("audit: {}\n", counted(defects.size(), "defect")));
    return {};
}

Result<> count_reach(Simulator& simulator, Arguments& arguments) {
    WEFT_TRY(arguments.end());
    const sim::Reach reach = sim::reach_among_hosts(simulator.hardware());
    say(fmt::format("reach: {} of {} pairs of hosts\n", reach.pairs_in_touch, reach.pairs));
    return {};
}

Result<> show_sets(Simulator& simulator, Arguments& arguments) {
    const bool is_on = WEFT_TRY(arguments.number("the level", 0, 1)) == 1;
    WEFT_TRY(arguments.end());
    const auto show = [&hardware = simulator.hardware()](const sim::Delivery& smp) {
        if (smp.header.method != wire::Method::set) return;
        say(fmt::format("Set {} {:#x} {:#x} {:02x}\n", spelt(hardware, hardware.end_port_of(smp.arrival)),
                        static_cast<unsigned>(smp.header.attribute), smp.header.modifier,
                        fmt::join(std::span{smp.packet.mad.bytes}.subspan(64, 64), "")));
    };
    simulator.network.before_each_smp(is_on ? std::function{show} : nullptr);
    return {};
}

Result<> list_clients(Simulator& simulator, Arguments& arguments) {
    WEFT_TRY(arguments.end());
    simulator.server.reap_the_dead();
    for (const auto& [slot, client] : simulator.server.clients()) {
        const Arrival& arrival = client->arrival();
        say(fmt::format("Client {}: pid {} connected at {}, lid {}{}\n", slot, arrival.process,
                        spelt(simulator.hardware(), arrival.port),
                        simulator.hardware()[arrival.port].info.lid, client->is_manager() ? " SM" : ""));
    }
    return {};
}

// A free slot is no error: scripts for ibsim free those of the dead, which here may have been reaped.
Result<> disconnect_client(Simulator& simulator, Arguments& arguments) {
    const std::uint64_t slot = WEFT_TRY(arguments.number("the client", 0, most_clients - 1));
    WEFT_TRY(arguments.end());
    simulator.server.disconnect(static_cast<std::uint32_t>(slot));
    return {};
}

}  // namespace

std::span<const Command> inspection_commands() {
    static constexpr auto commands = std::to_array<Command>({
        {"Dump", "[NODE]", "show ports, keys and routes", dump},
        {"Route", "LID LID", "follow the forwarding tables", route},
        {"Audit", "", "check states, LIDs, routes and credit loops", audit_fabric},
        {"Reach", "", "count the pairs of hosts that reach each other", count_reach},
        {"Verbose", "0|1", "show each Set as it arrives", show_sets},
        {"Attached", "", "list the clients", list_clients},
        {"X", "CLIENT", "disconnect a client", disconnect_client},
    });
    return commands;
}

}  // namespace weft::weft_sim
