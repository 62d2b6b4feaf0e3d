#include "sim/traffic.hpp"

#include <algorithm>

#include "wire/lanes.hpp"

namespace weft::sim {
namespace {

// A state of the fabric that lasts less than this is not traced, which keeps a sweep's many Sets cheap.
constexpr Duration shortest_traced_state = 10ms;
constexpr double hot_spot_intake = 0.9;  // of the victim's link

// By the table that was written for this pair of ports, or else lane 0.
std::uint8_t lane_at_hop(const Hardware& hardware, const Stream& stream, std::size_t hop) {
    const std::vector<PortIndex>& exits = stream.trace.exits;
    const PortNumber input = hop == 0 ? PortNumber{0} : hardware[*hardware[exits[hop - 1]].peer].number;
    const auto& tables = hardware.node_of(exits[hop]).lane_tables;
    const auto table = tables.find({wire::Sl2VlTable::id, hardware[exits[hop]].number, input.value()});
    if (table == tables.end()) return 0;
    return wire::Codec<wire::Sl2VlTable>::decode(table->second).lanes.at(stream.service_level).value();
}

}  // namespace

FlowId Traffic::add_flow(const Flow& flow) {
    const auto end_port = [&](const PortName& name) {
        return hardware_.end_port_of(hardware_.port_named(name));
    };
    FixedFlow fixed{end_port(flow.source), end_port(flow.destination), flow};
    before_new_traffic();
    const FlowId id{++last_flow_};
    keep_trying(flows_.emplace(id, std::move(fixed)).first->second);
    return id;
}

PacketTrace Traffic::trace_of(const FixedFlow& fixed) const {
    const Flow& flow = fixed.flow;
    if (!flow.forged_key) return send_as_member(hardware_, fixed.source, fixed.destination, flow.partition);
    return follow_tables(hardware_, fixed.source, hardware_[fixed.destination].info.lid, flow.forged_key);
}

void Traffic::keep_trying(FixedFlow& fixed) {
    fixed.next_try = loop_.after(1s, [this, &fixed] {
        if (const auto drop = trace_of(fixed).drop) on_drop_(*drop);
        keep_trying(fixed);
    });
}

void Traffic::remove_flow(FlowId flow) {
    before_new_traffic();
    flows_.erase(flow);
}

void Traffic::set_background(double load) {
    before_new_traffic();
    background_load_ = load;
}

void Traffic::set_hot_spot(const std::optional<PortName>& victim) {
    before_new_traffic();
    hot_spot_.reset();
    if (victim) hot_spot_ = hardware_.end_port_of(hardware_.port_named(*victim));
}

void Traffic::set_service_level(PKey partition, std::uint8_t service_level) {
    if (service_levels_[partition.base()] == service_level) return;
    before_change();
    service_levels_[partition.base()] = service_level;
}

void Traffic::set_cable_errors(const PortName& port, CableErrors errors) {
    before_new_traffic();
    cable_errors_[hardware_.port_named(port)] = errors;
}

CableErrors Traffic::cable_errors(const PortName& port) const {
    const auto found = cable_errors_.find(hardware_.port_named(port));
    return found != cable_errors_.end() ? found->second : CableErrors{0, 0};
}

Counters& Traffic::counters() {
    if (changed_at_) trace();
    return counters_;
}

void Traffic::write_congestion_logs() {
    if (changed_at_) trace();
    congestion_.write_logs();
}

void Traffic::before_change() {
    if (!has_started_) return;
    if (changed_at_ && loop_.now() - *changed_at_ >= shortest_traced_state) trace();
    changed_at_ = loop_.now();
}

void Traffic::before_new_traffic() {
    has_started_ = true;
    before_change();
}

void Traffic::trace() {
    counters_.stop_rates(*changed_at_);
    congestion_.stop_jams(*changed_at_);
    changed_at_.reset();
    Indexed<PortIndex, LinkLoad> loads(hardware_.ports().size());
    share_links(trace_streams(), loads);
    for (const PortIndex exit : loads.indices()) {
        if (loads[exit].offered > 0) count_load(exit, loads[exit]);
    }
    for (const auto& [port, errors] : cable_errors_) {
        if (!hardware_[port].is_up()) continue;
        using enum wire::PortCounter;
        counters_.add_rate(port, {symbol_errors, errors.symbol_errors, errors.per_seconds});
        counters_.add_rate(port, {rcv_errors, errors.rcv_errors, errors.per_seconds});
        counters_.add_rate(port, {link_error_recoveries, errors.recoveries, errors.per_seconds});
        counters_.add_rate(port,
                           {symbol_errors, errors.fec_corrected, errors.per_seconds, fec_corrected.index});
        counters_.add_rate(
            port, {symbol_errors, errors.fec_uncorrectable, errors.per_seconds, fec_uncorrectable.index});
    }
}

std::vector<Stream> Traffic::trace_streams() {
    std::vector<Stream> streams;
    if (background_load_ > 0) streams = background_streams(hardware_, background_load_, seed_);
    if (hot_spot_) std::ranges::move(streams_toward(hardware_, *hot_spot_), std::back_inserter(streams));
    for (Stream& stream : streams) stream.service_level = service_levels_[stream.partition];
    for (const auto& [id, fixed] : flows_) {
        const Flow& flow = fixed.flow;
        streams.push_back(
            {trace_of(fixed), flow.rate.bytes_per_second(), flow.partition, flow.service_level});
    }
    std::erase_if(streams, [](const Stream& stream) { return !stream.trace.arrival; });
    return streams;
}

std::uint64_t Traffic::intake_of(PortIndex exit) const {
    const std::uint64_t capacity = hardware_[exit].rate.data().bytes_per_second();
    return hardware_[exit].peer == hot_spot_ ? share_of(capacity, hot_spot_intake) : capacity;
}

// Marks travel on to the destination, which sends each back to the source.
Reaction Traffic::mark(const Stream& stream, std::size_t bottleneck, std::uint64_t carried) {
    const std::vector<PortIndex>& exits = stream.trace.exits;
    const Bottleneck marking_port{.exit = exits[bottleneck],
                                  .source = hardware_.end_port_of(exits.front()),
                                  .destination = hardware_.end_port_of(*stream.trace.arrival),
                                  .service_level = stream.service_level,
                                  .packets_per_second = carried / packet_bytes,
                                  .is_root = hardware_[exits[bottleneck]].peer != hot_spot_};
    const Reaction reaction = congestion_.add_bottleneck(marking_port);
    if (reaction.marks_per_second == 0) return reaction;
    for (const PortIndex exit : std::span{exits}.subspan(bottleneck))
        counters_.add_rate(*hardware_[exit].peer,
                           {wire::PortCounter::rcv_fecn_packets, reaction.marks_per_second});
    counters_.add_rate(marking_port.source, {wire::PortCounter::rcv_becn_packets, reaction.marks_per_second});
    return reaction;
}

// A stream slows down as much as the most overbooked link on its way demands. It waits at every port before
// that link, unless congestion control holds it back at its source.
void Traffic::share_links(const std::vector<Stream>& streams, Indexed<PortIndex, LinkLoad>& loads) {
    for (const Stream& stream : streams) {
        for (const PortIndex exit : stream.trace.exits) loads[exit].offered += stream.bytes_per_second;
    }
    for (const Stream& stream : streams) {
        const std::vector<PortIndex>& exits = stream.trace.exits;
        double share = 1;
        std::size_t bottleneck = 0;
        for (std::size_t hop = 0; hop < exits.size(); ++hop) {
            const double room =
                static_cast<double>(intake_of(exits[hop])) / static_cast<double>(loads[exits[hop]].offered);
            if (room < 1 && room <= share) std::tie(share, bottleneck) = std::pair{room, hop};
        }
        const std::uint64_t carried = share_of(stream.bytes_per_second, share);
        const bool is_slowed = share < 1 && mark(stream, bottleneck, carried).slows_source;
        for (std::size_t hop = 0; hop < exits.size(); ++hop) {
            LinkLoad& load = loads[exits[hop]];
            load.carried += carried;
            load.carried_by_level[stream.service_level] += carried;
            if (hop > bottleneck || (is_slowed && hop < bottleneck) || carried >= stream.bytes_per_second)
                continue;
            load.held_back += stream.bytes_per_second - carried;
            load.held_back_by_lane[lane_at_hop(hardware_, stream, hop)] += stream.bytes_per_second - carried;
        }
    }
}

void Traffic::count_load(PortIndex exit, const LinkLoad& load) {
    using enum wire::PortCounter;
    const Port& port = hardware_[exit];
    counters_.add_rate(exit, {xmit_words, load.carried, 4});
    counters_.add_rate(exit, {xmit_packets, load.carried, packet_bytes});
    counters_.add_rate(exit, {unicast_xmit_packets, load.carried, packet_bytes});
    counters_.add_rate(*port.peer, {rcv_words, load.carried, 4});
    counters_.add_rate(*port.peer, {rcv_packets, load.carried, packet_bytes});
    counters_.add_rate(*port.peer, {unicast_rcv_packets, load.carried, packet_bytes});
    for (const auto& [level, carried] : load.carried_by_level) {
        counters_.add_rate(exit, {xmit_words, carried, 4, level});
        counters_.add_rate(*port.peer, {rcv_words, carried, 4, level});
    }

    // A port waits only while it is not sending.
    const std::uint64_t capacity = port.rate.data().bytes_per_second();
    const std::uint64_t idle = capacity - std::min(capacity, load.carried);
    const std::uint32_t tick = wait_tick_bytes * port.rate.lanes;
    counters_.add_rate(exit, {xmit_wait, std::min(load.held_back, idle), tick});
    if (hardware_.node_of(exit).is_switch())
        counters_.add_rate(exit, {xmit_time_congested, std::min(load.held_back, idle), tick});
    for (const auto& [lane, held_back] : load.held_back_by_lane)
        counters_.add_rate(exit, {xmit_wait, std::min(held_back, idle), tick, lane});
}

}  // namespace weft::sim
