// Commands that change cables and devices.
#include <limits>

#include "base/text.hpp"
#include "weft-sim/commands.hpp"

namespace weft::weft_sim {
namespace {

Result<> check_free(const sim::Hardware& hardware, sim::PortIndex port) {
    if (!hardware[port].peer && hardware[port].number != PortNumber{0}) return {};
    return fail(ErrorCode::conflict, "{} {}", hardware.name_of(port),
                hardware[port].peer ? "has a cable already" : "cannot take a cable");
}

Result<> link(Simulator& simulator, Arguments& arguments) {
    const Target one = WEFT_TRY(arguments.port());
    const Target other = WEFT_TRY(arguments.port());
    WEFT_TRY(arguments.end());
    if (one.ports() == other.ports()) return fail(ErrorCode::invalid_argument, "a cable needs two ports");
    for (const Target& end : {one, other}) WEFT_TRY(check_free(simulator.hardware(), end.ports()[0]));
    simulator.network.connect(one.name(), other.name(), simulator.hardware()[one.ports()[0]].rate);
    return {};
}

Result<Target> cabled_port(const Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.port());
    if (simulator.hardware()[target.ports()[0]].peer) return target;
    return fail(ErrorCode::not_found, "there is no cable there");
}

Result<> move_cable(Simulator& simulator, Arguments& arguments) {
    const Target from = WEFT_TRY(cabled_port(simulator, arguments));
    const Target to = WEFT_TRY(arguments.port());
    WEFT_TRY(arguments.end());
    WEFT_TRY(check_free(simulator.hardware(), to.ports()[0]));
    simulator.network.move_cable(from.name(), to.name());
    return {};
}

Result<> retrain(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(cabled_port(simulator, arguments));
    const std::string_view word = WEFT_TRY(arguments.word("the rate"));
    WEFT_TRY(arguments.end());
    const std::optional<wire::LinkRate> rate = wire::parse_link_rate(word);
    if (!rate) return fail(ErrorCode::invalid_argument, "{} is no rate such as 4xHDR", in_quotes(word));
    simulator.network.retrain(target.name(), *rate);
    return {};
}

Result<> set_module(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(cabled_port(simulator, arguments));
    const auto celsius = static_cast<int>(WEFT_TRY(arguments.number("the temperature", 0, 127)));
    const auto microwatts = static_cast<unsigned>(WEFT_TRY(arguments.number("the microwatts", 0, 65535)));
    WEFT_TRY(arguments.end());
    simulator.network.set_module(target.name(), celsius, microwatts);
    return {};
}

Result<> relink(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    WEFT_TRY(arguments.end());
    const sim::Hardware& hardware = simulator.hardware();
    bool found = false;
    for (const sim::PortIndex port : target.ports()) {
        const auto peer = simulator.network.former_peer(port);
        if (!peer || hardware[port].peer || hardware[*peer].peer) continue;
        simulator.network.plug(target.name(hardware[port]));
        found = true;
    }
    if (!found)
        return fail(ErrorCode::not_found, "no cable was unlinked there whose two ports are still free");
    return {};
}

std::size_t unplug_all(Simulator& simulator, const Target& target) {
    std::size_t count = 0;
    for (const sim::PortIndex index : target.ports()) {
        const sim::Port& port = simulator.hardware()[index];
        if (!port.peer) continue;
        simulator.network.unplug(target.name(port));
        ++count;
    }
    return count;
}

Result<> unlink(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    WEFT_TRY(arguments.end());
    if (unplug_all(simulator, target) == 0) return fail(ErrorCode::not_found, "there is no cable there");
    return {};
}

Result<> clear(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    WEFT_TRY(arguments.end());
    unplug_all(simulator, target);
    for (const sim::PortIndex port : target.ports()) {
        simulator.network.reset_port(target.name(simulator.hardware()[port]));
    }
    return {};
}

Result<> lose_mads(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    sim::PortLoss loss{.share =
                           static_cast<double>(WEFT_TRY(arguments.number("the percentage", 0, 100))) / 100};
    const std::uint64_t attribute =
        arguments.at_end() ? 0 : WEFT_TRY(arguments.number("the attribute", 0, 0xffff));
    WEFT_TRY(arguments.end());
    if (attribute != 0) loss.attribute = static_cast<wire::AttributeId>(attribute);
    for (const sim::PortIndex port : target.ports()) {
        simulator.network.set_loss(target.name(simulator.hardware()[port]), loss);
    }
    return {};
}

Result<> set_base_lid(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.port());
    const Lid lid{WEFT_TRY(arguments.number("the LID", 1, last_unicast_lid.value()))};
    const sim::Hardware& hardware = simulator.hardware();
    const std::uint64_t lmc = arguments.at_end() ? hardware[hardware.end_port_of(target.ports()[0])].info.lmc
                                                 : WEFT_TRY(arguments.number("the LMC", 0, 7));
    WEFT_TRY(arguments.end());
    simulator.network.set_lid(target.name(), lid, static_cast<std::uint8_t>(lmc));
    return {};
}

Result<> set_guid(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    const Guid guid{WEFT_TRY(arguments.number("the GUID", 0, std::numeric_limits<std::uint64_t>::max()))};
    WEFT_TRY(arguments.end());
    simulator.network.set_guid(target.name(), guid);
    return {};
}

Result<> reboot(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node());
    WEFT_TRY(arguments.end());
    simulator.network.reboot(target.node->id);
    return {};
}

template <bool Silent>
Result<> set_silent(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node());
    WEFT_TRY(arguments.end());
    simulator.network.silence(target.node->id, Silent);
    return {};
}

Result<> rename(Simulator& simulator, Arguments& arguments) {
    constexpr std::size_t most_bytes = sizeof(wire::NodeDescription::bytes);
    const Target target = WEFT_TRY(arguments.node());
    const std::string_view description = WEFT_TRY(arguments.word("the description"));
    WEFT_TRY(arguments.end());
    if (description.size() > most_bytes) {
        return fail(ErrorCode::limit_exceeded, "a description holds at most {} bytes", most_bytes);
    }
    simulator.network.rename(target.node->id, std::string{description});
    return {};
}

}  // namespace

std::span<const Command> fault_commands() {
    static constexpr auto commands = std::to_array<Command>({
        {"Link", "PORT PORT", "connect a cable", link},
        {"Unlink", "NODE|PORT", "pull the cables out", unlink},
        {"ReLink", "NODE|PORT", "put them back", relink},
        {"Move", "PORT PORT", "move one end of a cable", move_cable},
        {"Rate", "PORT RATE", "retrain a link, as at 1xSDR", retrain},
        {"Module", "PORT CELSIUS MICROWATTS", "set a module's heat and received light", set_module},
        {"Clear", "NODE|PORT", "pull them out and reset the ports", clear},
        {"Error", "NODE|PORT PERCENT [ATTRIBUTE]", "lose MADs", lose_mads},
        {"Baselid", "PORT LID [LMC]", "change a LID", set_base_lid},
        {"Guid", "NODE|PORT GUID", "change a GUID", set_guid},
        {"Reboot", "NODE", "forget all that was written", reboot},
        {"Silence", "NODE", "answer no MAD, with the links up", set_silent<true>},
        {"Wake", "NODE", "answer again", set_silent<false>},
        {"Rename", "NODE DESCRIPTION", "change the node description", rename},
    });
    return commands;
}

}  // namespace weft::weft_sim
