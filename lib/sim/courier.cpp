#include "sim/courier.hpp"

#include "sim/garbage.hpp"

namespace weft::sim {

void Courier::post(PortIndex source, const mad::Packet& packet, std::size_t length) {
    parcels_.push_back({loop_.now() + mad_latency, source, packet, length});
    if (parcels_.size() == 1) timer_ = loop_.at(parcels_.front().due, [this] { carry_what_is_due(); });
}

void Courier::post_after(Duration delay, PortIndex source, const mad::Packet& packet) {
    if (delay == Duration::zero()) {
        post(source, packet);
        return;
    }
    unposted_.emplace(loop_.now() + delay, std::pair{source, packet});
    post_what_is_due();
}

void Courier::post_what_is_due() {
    while (!unposted_.empty() && unposted_.begin()->first <= loop_.now()) {
        const auto [source, packet] = unposted_.extract(unposted_.begin()).mapped();
        post(source, packet);
    }
    if (!unposted_.empty()) posting_ = loop_.at(unposted_.begin()->first, [this] { post_what_is_due(); });
}

void Courier::carry_what_is_due() {
    const TimePoint now = loop_.now();
    while (!parcels_.empty() && parcels_.front().due <= now) {
        if (auto delivery = carry(parcels_.front())) {
            hand_over(*delivery);
        } else {
            recipient_.on_lost(parcels_.front().packet);
        }
        parcels_.pop_front();
    }
    if (!parcels_.empty()) timer_ = loop_.at(parcels_.front().due, [this] { carry_what_is_due(); });
}

void Courier::hand_over(Delivery& delivery) {
    if (delivery.header.is_response() && chance_.happens(mischief_.malformed)) {
        recipient_.on_lost(delivery.packet);
        delivery.packet.mad = malformed(delivery.packet.mad, chance_);
        delivery.header = delivery.packet.mad.header();
    }
    if (chance_.happens(mischief_.duplicated)) {
        Delivery copy = delivery;
        hand_over_or_hold(copy, true);
    }
    hand_over_or_hold(delivery, false);
}

void Courier::hand_over_or_hold(Delivery& delivery, bool is_copy) {
    const wire::Header& header = delivery.header;
    const bool is_for_agent = header.is_smp() && header.attribute != wire::AttributeId::sm_info &&
                              (header.method == wire::Method::get || header.method == wire::Method::set);
    std::optional<TimePoint> due;
    // Short delays are as likely as long ones, by their order of magnitude.
    if (chance_.happens(mischief_.late) || (is_copy && !is_for_agent))
        due = loop_.now() + mischief_.longest_delay / (Duration::rep{1} << chance_.below(12));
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

void Courier::release_what_is_due() {
    while (!held_.empty() && held_.begin()->first <= loop_.now())
        recipient_.on_delivery(held_.extract(held_.begin()).mapped());
    if (!held_.empty()) release_ = loop_.at(held_.begin()->first, [this] { release_what_is_due(); });
}

void Courier::drop_what_waits_at(NodeIndex node) {
    agents_busy_until_.erase(node);
    std::erase_if(held_, [&](const auto& entry) {
        const bool waits_there = hardware_[entry.second.arrival].node == node;
        if (waits_there) recipient_.on_lost(entry.second.packet);
        return waits_there;
    });
}

std::optional<Delivery> Courier::carry(const Parcel& parcel) {
    Delivery delivery{.header = parcel.packet.mad.header(), .packet = parcel.packet, .length = parcel.length};
    if (hardware_.node_of(parcel.source).silent || is_lost(delivery.header)) return std::nullopt;
    const Journey journey = delivery.header.mad_class == wire::MadClass::subnet_directed
                                ? route_directed(parcel.source, delivery)
                                : route_by_lid(parcel.source, delivery);
    if (journey.drop && journey.drop->violation) recipient_.on_drop(*journey.drop);
    if (!journey.arrival || hardware_.node_of(*journey.arrival).silent) return std::nullopt;
    if (is_lost_at_a_port(journey, delivery.header)) return std::nullopt;
    delivery.arrival = *journey.arrival;
    return delivery;
}

bool Courier::is_lost_at_a_port(const Journey& journey, const wire::Header& header) {
    const auto loses = [&](PortIndex port, std::optional<wire::AttributeId> attribute = {}) {
        const auto found = port_losses_.find(port);
        return found != port_losses_.end() && found->second.attribute == attribute &&
               found->second.mad_class.value_or(header.mad_class) == header.mad_class &&
               chance_.happens(found->second.share);
    };
    for (const PortIndex exit : journey.exits) {
        if (loses(exit) || loses(*hardware_[exit].peer)) return true;
    }
    return !header.is_response() && loses(*journey.arrival, header.attribute);
}

bool Courier::is_lost(const wire::Header& header) {
    if (header.method == wire::Method::trap) return chance_.happens(loss_.traps);
    return chance_.happens(header.is_response() ? loss_.responses : loss_.requests);
}

Journey Courier::route_directed(PortIndex source, Delivery& delivery) const {
    wire::Header& header = delivery.header;
    wire::Mad& mad = delivery.packet.mad;
    auto envelope = mad.payload<wire::SmpEnvelope>();
    const bool wholly_directed = delivery.packet.peer.lid == permissive_lid &&
                                 envelope.directed_source == permissive_lid &&
                                 envelope.directed_destination == permissive_lid;
    if (!wholly_directed || header.hop_count > wire::most_hops) return {};

    Journey journey;
    if (header.returning) {
        journey = follow_return_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = 0;
    } else {
        journey = follow_initial_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = static_cast<std::uint8_t>(header.hop_count + 1);
        mad.set_payload(envelope);
    }
    mad.set_header(header);
    return journey;
}

Journey Courier::route_by_lid(PortIndex source, Delivery& delivery) const {
    const Port& sender = hardware_[source];
    mad::Address& address = delivery.packet.peer;
    const Lid destination = address.lid;
    std::optional<PKey> key;
    if (!delivery.header.is_smp()) {
        if (address.qkey != mad::general_services_qkey || address.pkey_index >= sender.pkeys.size())
            return {};
        key = sender.pkeys[address.pkey_index];
    }
    Journey journey = follow_tables(hardware_, source, destination, key);
    if (!journey.arrival) return journey;
    const bool is_redirected =
        delivery.header.mad_class == wire::MadClass::performance &&
        address.queue_pair == hardware_.node_of(*journey.arrival).model.counters_queue_pair;
    if (key && address.queue_pair != 1 && !is_redirected) return {};

    const Port& receiver = hardware_[hardware_.end_port_of(*journey.arrival)];
    address.lid = Lid{sender.info.lid.value() | (address.path_bits & ((1U << sender.info.lmc) - 1))};
    address.path_bits = static_cast<std::uint8_t>(destination.value() & ((1U << receiver.info.lmc) - 1));
    address.pkey_index = key ? *accepting_index(receiver, *key) : 0;
    return journey;
}

}  // namespace weft::sim
