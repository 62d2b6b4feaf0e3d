#include "sim/performance_agent.hpp"

#include <algorithm>

#include "mad/transport.hpp"
#include "sim/factory_settings.hpp"
#include "wire/optional_counters.hpp"
#include "wire/phy.hpp"

namespace weft::sim {
namespace {

constexpr PortNumber all_ports_select{255};

bool has_counter(CounterGeneration generation, Bank bank, wire::PortCounter counter) {
    using enum wire::PortCounter;
    if (generation == CounterGeneration::extended_errors) return true;
    if (bank == Bank::extended) return counter >= xmit_words && counter <= rcv_packets;
    return counter != qp1_dropped && (counter != xmit_wait || generation != CounterGeneration::narrow);
}

// A host answers only for the port that was asked. Base port 0 has no counters.
IdRange<PortIndex> selected_ports(const Hardware& hardware, PortIndex arrival, PortNumber select) {
    const Node& node = hardware.node_of(arrival);
    const std::size_t port0 = node.port0.value();
    if (node.is_switch() && select == all_ports_select) return {port0 + 1, port0 + node.ports.size()};
    const bool valid =
        node.is_switch() ? node.has_port(select.value()) && (select.value() > 0 || node.model.enhanced_port0)
                         : select == hardware[arrival].number;
    return {port0 + select.value(), port0 + select.value() + (valid ? 1 : 0)};
}

template <class Attribute>
wire::Status answer_counters(const Hardware& hardware, Counters& counters, PortIndex arrival, Bank bank,
                             wire::Mad& mad) {
    const Model& model = hardware.node_of(arrival).model;
    const auto request = mad.payload<Attribute>();
    const IdRange<PortIndex> ports = selected_ports(hardware, arrival, request.port);
    if (ports.size() == 0) return wire::Status::invalid_field;

    const std::uint32_t to_clear = mad.header().method == wire::Method::set ? request.select : 0;
    Attribute answer{.port = request.port, .select = request.select};
    for (const wire::CounterField& field : Attribute::fields()) {
        if (!has_counter(model.counters, bank, field.counter)) continue;
        std::uint64_t& sum = answer[field.counter];
        for (const PortIndex port : ports) {
            if ((to_clear & field.select_mask()) == 0) {
                sum += std::min(counters.read(port, bank, field.counter), field.ceiling() - sum);
                continue;
            }
            for (const Bank cleared : {Bank::narrow, Bank::extended}) {
                if (cleared == bank || model.clears_both_widths) counters.clear(port, cleared, field.counter);
            }
        }
    }
    mad.set_payload(answer);
    return wire::Status::ok;
}

struct SimulatedRow {
    const wire::RowAttribute* attribute;
    std::optional<wire::PortCounter> whole;  // if the row holds the parts of one counter
};

constexpr auto simulated_rows = std::to_array<SimulatedRow>({
    {&wire::rcv_error_details},
    {&wire::xmit_discard_details},
    {&wire::rcv_congestion},
    {&wire::xmit_congestion},
    {&wire::xmit_wait_by_lane, wire::PortCounter::xmit_wait},
    {&wire::xmit_words_by_level, wire::PortCounter::xmit_words},
    {&wire::rcv_words_by_level, wire::PortCounter::rcv_words},
});

wire::Status answer_row(const Hardware& hardware, Counters& counters, PortIndex arrival,
                        const SimulatedRow& simulated, wire::Mad& mad) {
    const wire::RowAttribute& attribute = *simulated.attribute;
    const wire::CounterRow request = row_in(mad, attribute);
    const IdRange<PortIndex> ports = selected_ports(hardware, arrival, request.port);
    if (ports.size() == 0) return wire::Status::invalid_field;

    const unsigned to_clear = mad.header().method == wire::Method::set ? request.select : 0;
    const auto value_at = [&](PortIndex port, std::uint8_t place) -> std::uint64_t {
        const bool clears = (to_clear >> place & 1U) != 0;
        if (simulated.whole) {
            std::uint64_t& value = counters.part(port, {*simulated.whole, place});
            return clears ? value = 0 : value;
        }
        const std::optional<wire::PortCounter> counter = attribute.counters.at(place);
        if (counter && clears) counters.clear(port, Bank::narrow, *counter);
        return counter ? counters.read(port, Bank::narrow, *counter) : 0;
    };
    wire::CounterRow answer{.port = request.port, .select = request.select};
    for (std::uint8_t place = 0; place < attribute.length; ++place) {
        std::uint32_t& sum = answer.values.at(place);
        for (const PortIndex port : ports)
            sum += static_cast<std::uint32_t>(
                std::min<std::uint64_t>(value_at(port, place), attribute.ceiling() - sum));
    }
    set_row(mad, attribute, answer);
    return wire::Status::ok;
}

// In the form for Reed-Solomon codes from EDR on.
wire::Status answer_fec_counters(const Hardware& hardware, Counters& counters, PortIndex arrival,
                                 wire::Mad& mad) {
    wire::FecCounters answer{.port = mad.payload<wire::FecCounters>().port};
    const IdRange<PortIndex> ports = selected_ports(hardware, arrival, answer.port);
    if (ports.size() != 1) return wire::Status::invalid_field;
    const auto count = [&](CounterPart part) {
        return static_cast<std::uint32_t>(
            std::min<std::uint64_t>(counters.part(*ports.begin(), part), UINT32_MAX));
    };
    answer.corrected_by_lane.front() = count(fec_corrected);
    if (hardware[*ports.begin()].rate.speed >= wire::Speed::edr) {
        answer.corrected_of_port = count(fec_corrected);
        answer.uncorrectable_of_port = count(fec_uncorrectable);
    } else {
        answer.uncorrectable_by_lane.front() = count(fec_uncorrectable);
    }
    mad.set_payload(answer);
    return wire::Status::ok;
}

wire::Status redirect(const Hardware& hardware, PortIndex arrival, wire::Mad& mad) {
    mad.set_payload(
        wire::ClassPortInfo{.redirect_lid = hardware[hardware.end_port_of(arrival)].info.lid,
                            .redirect_pkey = default_partition.as_full(),
                            .redirect_queue_pair = hardware.node_of(arrival).model.counters_queue_pair,
                            .redirect_qkey = mad::general_services_qkey});
    return wire::Status::redirect;
}

wire::Status answer_request(const Hardware& hardware, Counters& counters, PortIndex arrival, wire::Mad& mad) {
    const Node& node = hardware.node_of(arrival);
    const wire::Header header = mad.header();
    if (header.attribute == wire::ClassPortInfo::id && header.method == wire::Method::get) {
        mad.set_payload(factory_class_port_info(node));
        return wire::Status::ok;
    }
    if (header.attribute == wire::PortCounters::id) {
        return answer_counters<wire::PortCounters>(hardware, counters, arrival, Bank::narrow, mad);
    }
    if (header.attribute == wire::PortCountersExtended::id &&
        node.model.counters != CounterGeneration::narrow) {
        return answer_counters<wire::PortCountersExtended>(hardware, counters, arrival, Bank::extended, mad);
    }
    if (!node.model.has_optional_counters) return wire::Status::unsupported_attribute;
    if (header.attribute == wire::SamplesControl::id && header.method == wire::Method::get) {
        mad.set_payload(wire::SamplesControl{mad.payload<wire::SamplesControl>().port, wait_tick_bytes - 1});
        return wire::Status::ok;
    }
    if (header.attribute == wire::FecCounters::id && header.method == wire::Method::get &&
        node.model.has_extended_speeds)
        return answer_fec_counters(hardware, counters, arrival, mad);
    for (const SimulatedRow& row : simulated_rows) {
        if (header.attribute == row.attribute->id) return answer_row(hardware, counters, arrival, row, mad);
    }
    return wire::Status::unsupported_attribute;
}

}  // namespace

wire::Status run_performance_agent(const Hardware& hardware, Counters& counters, PortIndex arrival,
                                   std::uint32_t queue_pair, wire::Mad& mad) {
    const Model& model = hardware.node_of(arrival).model;
    if (queue_pair != model.counters_queue_pair) return redirect(hardware, arrival, mad);
    const wire::Status status = answer_request(hardware, counters, arrival, mad);
    constexpr std::size_t port_select = 65;
    if (model.has(Quirk::omits_port_select) && mad.header().attribute != wire::ClassPortInfo::id)
        mad.bytes[port_select] = 0;
    return status;
}

}  // namespace weft::sim
