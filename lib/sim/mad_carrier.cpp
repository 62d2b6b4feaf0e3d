#include "sim/mad_carrier.hpp"

#include "sim/garbage.hpp"

namespace weft::sim {

void MadCarrier::post(PortIndex source, const mad::Packet& packet, std::size_t length) {
    in_flight_.push_back({loop_.now() + mad_latency, source, packet, length});
    if (in_flight_.size() == 1) timer_ = loop_.at(in_flight_.front().due, [this] { carry_what_is_due(); });
}

void MadCarrier::post_after(Duration delay, PortIndex source, const mad::Packet& packet) {
    if (delay == Duration::zero()) {
        post(source, packet);
        return;
    }
    unposted_.emplace(loop_.now() + delay, std::pair{source, packet});
    post_what_is_due();
}

void MadCarrier::post_what_is_due() {
    while (!unposted_.empty() && unposted_.begin()->first <= loop_.now()) {
        const auto [source, packet] = unposted_.extract(unposted_.begin()).mapped();
        post(source, packet);
    }
    if (!unposted_.empty()) posting_ = loop_.at(unposted_.begin()->first, [this] { post_what_is_due(); });
}

void MadCarrier::carry_what_is_due() {
    const TimePoint now = loop_.now();
    while (!in_flight_.empty() && in_flight_.front().due <= now) {
        if (auto delivery = carry(in_flight_.front())) {
            hand_over(*delivery);
        } else {
            recipient_.on_lost(in_flight_.front().packet);
        }
        in_flight_.pop_front();
    }
    if (!in_flight_.empty()) timer_ = loop_.at(in_flight_.front().due, [this] { carry_what_is_due(); });
}

void MadCarrier::hand_over(Delivery& delivery) {
    if (delivery.header.is_response() && random_.happens(mad_faults_.malformed)) {
        recipient_.on_lost(delivery.packet);
        delivery.packet.mad = malformed(delivery.packet.mad, random_);
        delivery.header = delivery.packet.mad.header();
    }
    if (random_.happens(mad_faults_.duplicated)) {
        Delivery copy = delivery;
        hand_over_or_hold(copy, true);
    }
    hand_over_or_hold(delivery, false);
}

void MadCarrier::hand_over_or_hold(Delivery& delivery, bool is_copy) {
    const wire::Header& header = delivery.header;
    const bool is_for_agent = header.is_smp() && header.attribute != wire::AttributeId::sm_info &&
                              (header.method == wire::Method::get || header.method == wire::Method::set);
    std::optional<TimePoint> due;
    // Short delays are as likely as long ones, by their order of magnitude.
    if (random_.happens(mad_faults_.late) || (is_copy && !is_for_agent))
        due = loop_.now() + mad_faults_.longest_delay / (Duration::rep{1} << random_.below(12));
    if (is_for_agent && (due || !held_.empty())) {
        TimePoint& busy_until = agents_busy_until_[hardware_[delivery.arrival].node];
        if (due || busy_until >= loop_.now())
            due = busy_until = std::max(busy_until, due.value_or(busy_until));
    }
    if (!due) {
        recipient_.on_delivery(delivery);
        return;
    }
    held_.emplace(*due, delivery);
    release_ = loop_.at(held_.begin()->first, [this] { release_what_is_due(); });
}

void MadCarrier::release_what_is_due() {
    while (!held_.empty() && held_.begin()->first <= loop_.now())
        recipient_.on_delivery(held_.extract(held_.begin()).mapped());
    if (!held_.empty()) release_ = loop_.at(held_.begin()->first, [this] { release_what_is_due(); });
}

void MadCarrier::drop_what_waits_at(NodeIndex node) {
    agents_busy_until_.erase(node);
    std::erase_if(held_, [&](const auto& entry) {
        const bool waits_there = hardware_[entry.second.arrival].node == node;
        if (waits_there) recipient_.on_lost(entry.second.packet);
        return waits_there;
    });
}

std::optional<Delivery> MadCarrier::carry(const InFlight& in_flight) {
    Delivery delivery{
        .header = in_flight.packet.mad.header(), .packet = in_flight.packet, .length = in_flight.length};
    if (hardware_.node_of(in_flight.source).silent || is_lost(delivery.header)) return std::nullopt;
    const PacketTrace trace = delivery.header.mad_class == wire::MadClass::subnet_directed
                                  ? route_directed(in_flight.source, delivery)
                                  : route_by_lid(in_flight.source, delivery);
    if (trace.drop && trace.drop->violation) recipient_.on_drop(*trace.drop);
    if (!trace.arrival || hardware_.node_of(*trace.arrival).silent) return std::nullopt;
    if (is_lost_at_a_port(trace, delivery.header)) return std::nullopt;
    delivery.arrival = *trace.arrival;
    return delivery;
}

bool MadCarrier::is_lost_at_a_port(const PacketTrace& trace, const wire::Header& header) {
    const auto loses = [&](PortIndex port, std::optional<wire::AttributeId> attribute = {}) {
        const auto found = port_losses_.find(port);
        return found != port_losses_.end() && found->second.attribute == attribute &&
               found->second.mad_class.value_or(header.mad_class) == header.mad_class &&
               random_.happens(found->second.share);
    };
    for (const PortIndex exit : trace.exits) {
        if (loses(exit) || loses(*hardware_[exit].peer)) return true;
    }
    return !header.is_response() && loses(*trace.arrival, header.attribute);
}

bool MadCarrier::is_lost(const wire::Header& header) {
    if (header.method == wire::Method::trap) return random_.happens(loss_.traps);
    return random_.happens(header.is_response() ? loss_.responses : loss_.requests);
}

PacketTrace MadCarrier::route_directed(PortIndex source, Delivery& delivery) const {
    wire::Header& header = delivery.header;
    wire::Mad& mad = delivery.packet.mad;
    auto envelope = mad.payload<wire::SmpEnvelope>();
    const bool wholly_directed = delivery.packet.peer.lid == permissive_lid &&
                                 envelope.directed_source == permissive_lid &&
                                 envelope.directed_destination == permissive_lid;
    if (!wholly_directed || header.hop_count > wire::most_hops) return {};

    PacketTrace trace;
    if (header.returning) {
        trace = follow_return_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = 0;
    } else {
        trace = follow_initial_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = static_cast<std::uint8_t>(header.hop_count + 1);
        mad.set_payload(envelope);
    }
    mad.set_header(header);
    return trace;
}

PacketTrace MadCarrier::route_by_lid(PortIndex source, Delivery& delivery) const {
    const Port& sender = hardware_[source];
    mad::Address& address = delivery.packet.peer;
    const Lid destination = address.lid;
    std::optional<PKey> key;
    if (!delivery.header.is_smp()) {
        if (address.qkey != mad::general_services_qkey || address.pkey_index >= sender.pkeys.size())
            return {};
        key = sender.pkeys[address.pkey_index];
    }
    PacketTrace trace = follow_tables(hardware_, source, destination, key);
    if (!trace.arrival) return trace;
    const bool is_redirected =
        delivery.header.mad_class == wire::MadClass::performance &&
        address.queue_pair == hardware_.node_of(*trace.arrival).model.counters_queue_pair;
    if (key && address.queue_pair != 1 && !is_redirected) return {};

    const Port& receiver = hardware_[hardware_.end_port_of(*trace.arrival)];
    address.lid = Lid{sender.info.lid.value() | (address.path_bits & ((1U << sender.info.lmc) - 1))};
    address.path_bits = static_cast<std::uint8_t>(destination.value() & ((1U << receiver.info.lmc) - 1));
    address.pkey_index = key ? *accepting_index(receiver, *key) : 0;
    return trace;
}

}  // namespace weft::sim
