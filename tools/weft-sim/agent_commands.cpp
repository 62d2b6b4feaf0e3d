// Commands that make a device's agents misbehave.
#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "weft-sim/commands.hpp"

namespace weft::weft_sim {
namespace {

constexpr std::size_t most_delay_ms = 60'000;
constexpr unsigned data_bits = 512;

Result<std::size_t> choose(std::string_view word, std::string_view what,
                           std::span<const std::string_view> names) {
    const auto found = std::ranges::find(names, to_lower(word));
    if (found != names.end()) return found - names.begin();
    return fail(ErrorCode::not_found, "{} is no {}; {}", in_quotes(word), what, suggest(word, names));
}

Result<> take_option(sim::Misbehaviour& fault, Arguments& arguments) {
    static constexpr auto options = std::to_array<std::string_view>(
        {"get", "set", "counters", "attribute", "bits", "ms", "times", "status"});
    const std::string_view option =
        options.at(WEFT_TRY(choose(WEFT_TRY(arguments.word("the option")), "option", options)));
    if (option == "get" || option == "set") {
        fault.method = option == "get" ? wire::Method::get : wire::Method::set;
    } else if (option == "counters") {
        fault.mad_class = wire::MadClass::performance;
    } else if (option == "attribute") {
        fault.attribute =
            static_cast<wire::AttributeId>(WEFT_TRY(arguments.number("the attribute", 1, 0xffff)));
    } else if (option == "bits") {
        const auto offset =
            static_cast<unsigned>(WEFT_TRY(arguments.number("the first bit", 0, data_bits - 1)));
        const auto width =
            static_cast<unsigned>(WEFT_TRY(arguments.number("the width", 1, data_bits - offset)));
        fault.field = {offset, width};
    } else if (option == "ms") {
        fault.delay = std::chrono::milliseconds{WEFT_TRY(arguments.number("the delay", 1, most_delay_ms))};
    } else if (option == "times") {
        fault.times = static_cast<unsigned>(WEFT_TRY(arguments.number("the count", 1, 1'000'000)));
    } else {
        fault.status = static_cast<wire::Status>(WEFT_TRY(arguments.number("the status", 1, 0x7fff)));
    }
    return {};
}

Result<> misbehave(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    const std::size_t kind =
        WEFT_TRY(choose(WEFT_TRY(arguments.word("the kind")), "kind", sim::misbehaviour_names));
    sim::Misbehaviour fault{.kind = static_cast<sim::Misbehaviour::Kind>(kind)};
    if (target.number) fault.port = PortNumber{*target.number};
    while (!arguments.at_end()) WEFT_TRY(take_option(fault, arguments));
    simulator.network.misbehave(target.node->id, fault);
    return {};
}

Result<> give_quirk(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node());
    const std::size_t quirk =
        WEFT_TRY(choose(WEFT_TRY(arguments.word("the model")), "model", sim::quirk_names));
    WEFT_TRY(arguments.end());
    simulator.network.add_quirk(target.node->id, static_cast<sim::Quirk>(quirk));
    return {};
}

Result<> mend(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node());
    WEFT_TRY(arguments.end());
    simulator.network.mend(target.node->id);
    return {};
}

}  // namespace

std::span<const Command> agent_commands() {
    static constexpr auto commands = std::to_array<Command>({
        {"Misbehave", "NODE|PORT KIND [OPTION]...", "be slow, busy, refusing, masking and so on", misbehave},
        {"Model", "NODE MODEL", "have a known quirk of firmware", give_quirk},
        {"Mend", "NODE", "misbehave no more", mend},
    });
    return commands;
}

}  // namespace weft::weft_sim
