#include "sim/performance_agent.hpp"

#include <algorithm>

#include "sim/factory_settings.hpp"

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

}  // namespace

wire::Status run_performance_agent(const Hardware& hardware, Counters& counters, PortIndex arrival,
                                   wire::Mad& mad) {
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
    return wire::Status::unsupported_attribute;
}

}  // namespace weft::sim
