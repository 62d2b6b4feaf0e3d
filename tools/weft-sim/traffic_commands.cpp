// Commands that move the counters.
#include <algorithm>
#include <limits>

#include "base/spelling.hpp"
#include "weft-sim/commands.hpp"
#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

constexpr std::size_t most_flows = 100'000;
constexpr BitRate fastest_flow = BitRate::gigabits(10'000);

constexpr auto counter_names = std::to_array<std::pair<std::string_view, wire::PortCounter>>({
    {"SymbolErrorCounter", wire::PortCounter::symbol_errors},
    {"LinkErrorRecoveryCounter", wire::PortCounter::link_error_recoveries},
    {"LinkDownedCounter", wire::PortCounter::link_downs},
    {"PortRcvErrors", wire::PortCounter::rcv_errors},
    {"PortRcvRemotePhysicalErrors", wire::PortCounter::rcv_remote_physical_errors},
    {"PortRcvSwitchRelayErrors", wire::PortCounter::rcv_switch_relay_errors},
    {"PortXmitDiscards", wire::PortCounter::xmit_discards},
    {"PortXmitConstraintErrors", wire::PortCounter::xmit_constraint_errors},
    {"PortRcvConstraintErrors", wire::PortCounter::rcv_constraint_errors},
    {"LocalLinkIntegrityErrors", wire::PortCounter::local_link_integrity_errors},
    {"ExcessiveBufferOverrunErrors", wire::PortCounter::excessive_buffer_overruns},
    {"VL15Dropped", wire::PortCounter::vl15_dropped},
    {"PortXmitData", wire::PortCounter::xmit_words},
    {"PortRcvData", wire::PortCounter::rcv_words},
    {"PortXmitPkts", wire::PortCounter::xmit_packets},
    {"PortRcvPkts", wire::PortCounter::rcv_packets},
    {"PortXmitWait", wire::PortCounter::xmit_wait},
    {"QP1Dropped", wire::PortCounter::qp1_dropped},
    {"PortUnicastXmitPkts", wire::PortCounter::unicast_xmit_packets},
    {"PortUnicastRcvPkts", wire::PortCounter::unicast_rcv_packets},
    {"PortMulticastXmitPkts", wire::PortCounter::multicast_xmit_packets},
    {"PortMulticastRcvPkts", wire::PortCounter::multicast_rcv_packets},
    {"PortInactiveDiscards", wire::PortCounter::inactive_discards},
    {"PortNeighborMTUDiscards", wire::PortCounter::mtu_discards},
    {"PortSwLifetimeLimitDiscards", wire::PortCounter::switch_lifetime_discards},
    {"PortSwHOQLifetimeLimitDiscards", wire::PortCounter::head_of_queue_discards},
    {"PortDLIDMappingErrors", wire::PortCounter::dlid_mapping_errors},
    {"PortVLMappingErrors", wire::PortCounter::vl_mapping_errors},
    {"PortLoopingErrors", wire::PortCounter::looping_errors},
    {"PortPktRcvFECN", wire::PortCounter::rcv_fecn_packets},
    {"PortPktRcvBECN", wire::PortCounter::rcv_becn_packets},
    {"PortXmitTimeCong", wire::PortCounter::xmit_time_congested},
});
static_assert(counter_names.size() == wire::port_counter_count);

Result<wire::PortCounter> counter_named(std::string_view name) {
    const std::size_t dot = name.find('.');
    const std::string attribute = to_lower(name.substr(0, dot));
    if (dot == std::string_view::npos ||
        (attribute != "portcounters" && attribute != "portcountersextended")) {
        return fail(ErrorCode::unsupported, "{} is not in PortCounters or PortCountersExtended",
                    in_quotes(name));
    }
    const std::string_view field = name.substr(dot + 1);
    std::vector<std::string_view> known;
    for (const auto& [spelling, counter] : counter_names) {
        if (to_lower(spelling) == to_lower(field)) return counter;
        known.push_back(spelling);
    }
    return fail(ErrorCode::not_found, "no counter is named {}; {}", in_quotes(field), suggest(field, known));
}

Result<> set_counter(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.node_or_port());
    const auto sides = split(WEFT_TRY(arguments.word("the counter")), '=');
    WEFT_TRY(arguments.end());
    const auto value = sides.size() == 2 ? parse_unsigned(sides[1]) : std::nullopt;
    if (!value) return fail(ErrorCode::invalid_argument, "the counter needs = and a number");
    const wire::PortCounter counter = WEFT_TRY(counter_named(sides[0]));
    for (const sim::PortIndex port : target.ports()) {
        simulator.network.set_counter(target.name(simulator.hardware()[port]), counter, *value);
    }
    return {};
}

template <bool Forged>
Result<> start_flow(Simulator& simulator, Arguments& arguments) {
    const Target source = WEFT_TRY(arguments.node_or_port());
    const Target destination = WEFT_TRY(arguments.node_or_port());
    const BitRate rate = WEFT_TRY(parse_bit_rate(WEFT_TRY(arguments.word("the rate"))));
    const PKey key = !Forged && arguments.at_end() ? default_partition
                                                   : PKey{WEFT_TRY(arguments.number("the P_Key", 0, 0xffff))};
    WEFT_TRY(arguments.end());
    if (!Forged && !key.is_valid()) return fail(ErrorCode::invalid_argument, "{} names no partition", key);
    if (rate > fastest_flow || simulator.flows.size() == most_flows) {
        return fail(ErrorCode::limit_exceeded, "the limits are {} flows of {}", most_flows,
                    to_string(fastest_flow));
    }
    sim::Flow flow{source.name(), destination.name(), rate, key.base()};
    if (Forged) flow.forged_key = key;
    const sim::FlowId id = simulator.network.traffic().add_flow(flow);
    simulator.flows.insert(id);
    say(fmt::format("flow {}\n", id));
    return {};
}

Result<> stop_flow(Simulator& simulator, Arguments& arguments) {
    const sim::FlowId id{
        WEFT_TRY(arguments.number("the flow", 1, std::numeric_limits<sim::FlowId::Value>::max()))};
    WEFT_TRY(arguments.end());
    if (simulator.flows.erase(id) == 0) return fail(ErrorCode::not_found, "there is no flow {}", id);
    simulator.network.traffic().remove_flow(id);
    return {};
}

Result<> set_background(Simulator& simulator, Arguments& arguments) {
    const std::uint64_t percent = WEFT_TRY(arguments.number("the percentage", 0, 100));
    WEFT_TRY(arguments.end());
    simulator.network.traffic().set_background(static_cast<double>(percent) / 100);
    return {};
}

Result<> set_hot_spot(Simulator& simulator, Arguments& arguments) {
    std::optional<sim::PortName> victim;
    if (!arguments.at_end()) victim = WEFT_TRY(arguments.node_or_port()).name();
    WEFT_TRY(arguments.end());
    simulator.network.traffic().set_hot_spot(victim);
    return {};
}

Result<> set_bad_cable(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.port());
    const std::uint64_t errors = WEFT_TRY(arguments.number("the number of errors a second", 0, 1'000'000));
    WEFT_TRY(arguments.end());
    sim::CableErrors rates = simulator.network.traffic().cable_errors(target.name());
    rates.symbol_errors = errors;
    rates.rcv_errors = errors / 10;
    simulator.network.traffic().set_cable_errors(target.name(), rates);
    return {};
}

Result<> set_fec(Simulator& simulator, Arguments& arguments) {
    const Target target = WEFT_TRY(arguments.port());
    sim::CableErrors rates = simulator.network.traffic().cable_errors(target.name());
    rates.fec_corrected = WEFT_TRY(arguments.number("the corrections a second", 0, 1'000'000'000));
    rates.fec_uncorrectable = WEFT_TRY(arguments.number("the uncorrectable blocks a second", 0, 1'000'000));
    WEFT_TRY(arguments.end());
    simulator.network.traffic().set_cable_errors(target.name(), rates);
    return {};
}

}  // namespace

std::span<const Command> traffic_commands() {
    static constexpr auto commands = std::to_array<Command>({
        {"PerformanceSet", "NODE|PORT ATTRIBUTE.COUNTER=VALUE", "set a counter", set_counter},
        {"Flow", "FROM TO RATE [PKEY]", "send as a member of the partition", start_flow<false>},
        {"Forge", "FROM TO RATE PKEY", "send with this key, member or not", start_flow<true>},
        {"Stop", "FLOW", "end a flow", stop_flow},
        {"Background", "PERCENT", "load every host's link", set_background},
        {"HotSpot", "[NODE|PORT]", "congest one host, or none", set_hot_spot},
        {"BadCable", "PORT ERRORS", "count symbol errors each second", set_bad_cable},
        {"Fec", "PORT CORRECTED UNCORRECTABLE", "count these each second", set_fec},
    });
    return commands;
}

}  // namespace weft::weft_sim
