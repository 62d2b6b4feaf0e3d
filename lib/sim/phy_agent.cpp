#include "sim/phy_agent.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::sim {
namespace {

using wire::Status;

constexpr wire::AttributeId port_info_extended{0x33};
constexpr wire::AttributeId config_space_access{0x50};

constexpr Status no_such_register{0x14};
constexpr std::size_t smp_data = 64;

// What mstreg reads before it asks for a register. Its commands are done at once, and writes are ignored.
std::uint32_t config_space_word(std::uint32_t modifier) {
    constexpr std::uint32_t mailbox = 0x10'1000;
    switch ((modifier >> 24 << 16) | (modifier & 0xffffU)) {
        case 0xf'0014: return 0x257;                // the chip is a Quantum-2
        case 0x10'0000: return 1U << 24 | mailbox;  // with the version of the command interface
        case mailbox: return 1U << 29;              // every register may be read
        default: return 0;
    }
}

wire::ModuleInfo module_of(const Port& port, wire::ModuleInfo info) {
    info.type = port.peer ? wire::ModuleInfo::Type::active_cable : wire::ModuleInfo::Type::unplugged;
    if (!port.peer) return info;
    const auto power = [&](unsigned microwatts) {
        const long dbm = std::lround(10 * std::log10(std::max(microwatts, 1U) / 1000.0));
        return static_cast<std::uint16_t>(info.has_microwatts != 0 ? microwatts : dbm);
    };
    info.vendor = wire::text16("Simulated       ");
    info.part =
        wire::text16(fmt::format("{:<16}", fmt::format("AOC-{}", to_string(port.supported_rate.speed))));
    info.serial = wire::text16(fmt::format("SIM{:07}      ", port.module.cable));
    info.temperature = static_cast<std::int16_t>(port.module.celsius * 256);
    info.highest_temperature = 80 * 256;
    std::fill_n(info.received_power.begin(), 4, power(port.module.received_microwatts));
    std::fill_n(info.sent_power.begin(), 4, power(1250));
    info.highest_received_power = power(3000);
    info.lowest_received_power = power(100);
    return info;
}

}  // namespace

bool PhyAgent::serves(const wire::Header& header) {
    return header.mad_class == wire::MadClass::nvidia ||
           (header.is_smp() && header.attribute == port_info_extended);
}

std::optional<PortIndex> PhyAgent::port_at(PortIndex arrival, PortNumber number) const {
    const Node& node = hardware_.node_of(arrival);
    return number != PortNumber{0} && node.has_port(number.value()) ? std::optional{node.port(number)}
                                                                    : std::nullopt;
}

Duration PhyAgent::uptime_of(NodeIndex node) const {
    const auto booted = booted_.find(node);
    return loop_.now() - (booted != booted_.end() ? booted->second : started_);
}

Status PhyAgent::run(PortIndex arrival, wire::Mad& mad) {
    const wire::Header header = mad.header();
    const Model& model = hardware_.node_of(arrival).model;
    if (header.is_smp()) {
        const std::optional<PortIndex> port = port_at(arrival, PortNumber{header.modifier});
        if (!model.has_extended_speeds || header.method != wire::Method::get)
            return Status::unsupported_attribute;
        if (!port) return Status::invalid_field;
        mad.bytes[smp_data + 3] = 1;  // it states its FEC mode, which is Reed-Solomon or the Fire code
        mad.bytes[smp_data + 5] = hardware_[*port].rate.speed >= wire::Speed::edr ? 2 : 1;
        return Status::ok;
    }
    if (model.vendor_id != wire::MellanoxPortInfo::vendor) return Status::unsupported_attribute;
    return run_vendor_class(arrival, mad);
}

Status PhyAgent::run_vendor_class(PortIndex arrival, wire::Mad& mad) {
    const wire::Header header = mad.header();
    const Node& node = hardware_.node_of(arrival);
    if (header.attribute == config_space_access && node.is_switch()) {
        const wire::Bytes words = wire::Bytes{mad.bytes}.subspan(wire::payload_offset<wire::GeneralInfo>);
        std::ranges::fill(words, 0);
        for (unsigned byte = 0; byte < 4; ++byte)
            words[byte] = static_cast<std::uint8_t>(config_space_word(header.modifier) >> (24 - (8 * byte)));
        return Status::ok;
    }
    if (header.method != wire::Method::get) return Status::unsupported_attribute;
    if (header.attribute == wire::access_register) return read_register(arrival, header.modifier, mad);
    if (header.attribute == wire::GeneralInfo::id) {
        mad.set_payload(wire::GeneralInfo{
            .device_id = node.model.device_id,
            .uptime_seconds = static_cast<std::uint32_t>(uptime_of(hardware_[arrival].node) / 1s),
            .version = node.is_switch() ? std::array{27U, 2012U, 1010U} : std::array{20U, 39U, 1002U},
            .psid = wire::text16("SIM_0000000001"),
            .has_register_gets = node.model.has_registers});
    } else if (header.attribute != wire::AttributeId::class_port_info) {
        return Status::unsupported_attribute;
    }
    return Status::ok;
}

Status PhyAgent::read_register(PortIndex arrival, std::uint32_t id, wire::Mad& mad) {
    const auto statistics = mad.payload<wire::PhyStatistics>();
    const auto module = mad.payload<wire::ModuleInfo>();
    if (!hardware_.node_of(arrival).model.has_registers ||
        (id != wire::PhyStatistics::register_id && id != wire::ModuleInfo::register_id))
        return no_such_register;
    const std::optional<PortIndex> port = port_at(arrival, module.port.number);
    if (!port || module.port.numbering != wire::RegisterPort{}.numbering) return Status::invalid_field;

    if (id == wire::PhyStatistics::register_id && statistics.selected == wire::PhyStatistics::selector) {
        mad.set_payload(statistics_of(*port, statistics));
    } else if (id == wire::ModuleInfo::register_id && module.selected == wire::ModuleInfo::selector) {
        mad.set_payload(module_of(hardware_[*port], module));
    } else if (id == wire::LinkDownInfo::register_id && module.selected == wire::LinkDownInfo::selector) {
        mad.set_payload(
            wire::LinkDownInfo{.port = module.port, .local_reason = hardware_[*port].down_reason});
    } else {
        return Status::invalid_field;
    }
    return Status::ok;
}

wire::PhyStatistics PhyAgent::statistics_of(PortIndex port, wire::PhyStatistics request) {
    Counters& counters = traffic_.counters();
    wire::PhyStatistics answer = request;
    answer.milliseconds = uptime_of(hardware_[port].node) / 1ms;
    answer.received_bits = answer.milliseconds * (hardware_[port].rate.data().bits_per_second / 1000);
    answer.symbol_errors = counters.read(port, Bank::never_cleared, wire::PortCounter::symbol_errors);
    answer.corrected_bits = counters.part(port, fec_corrected);
    // The rates are over whole minutes, so that readers within one agree.
    const double bits = to_seconds(std::chrono::ceil<std::chrono::minutes>(uptime_of(hardware_[port].node))) *
                        static_cast<double>(hardware_[port].rate.data().bits_per_second);
    const auto rate_of = [&](std::uint64_t errors) {
        return wire::BitErrorRate::of(static_cast<double>(errors) / std::max(bits, 1.0));
    };
    const std::uint64_t uncorrected = std::max(answer.symbol_errors, counters.part(port, fec_uncorrectable));
    answer.raw = rate_of(answer.corrected_bits + uncorrected);
    answer.effective = rate_of(uncorrected);
    answer.symbol = rate_of(answer.symbol_errors);
    if (request.clears) {
        ++clears_;
        counters.part(port, fec_corrected) = counters.part(port, fec_uncorrectable) = 0;
    }
    return answer;
}

}  // namespace weft::sim
