#include "sim/courier.hpp"

namespace weft::sim {

void Courier::post(PortIndex source, const mad::Packet& packet) {
    parcels_.push_back({loop_.now() + mad_latency, source, packet});
    if (parcels_.size() == 1) timer_ = loop_.at(parcels_.front().due, [this] { carry_what_is_due(); });
}

void Courier::carry_what_is_due() {
    const TimePoint now = loop_.now();
    while (!parcels_.empty() && parcels_.front().due <= now) {
        carry(parcels_.front());
        parcels_.pop_front();
    }
    if (!parcels_.empty()) timer_ = loop_.at(parcels_.front().due, [this] { carry_what_is_due(); });
}

void Courier::carry(const Parcel& parcel) {
    Delivery delivery{.header = parcel.packet.mad.header(), .packet = parcel.packet};
    if (hardware_.node_of(parcel.source).silent || is_lost(delivery.header)) return;
    const auto arrival = delivery.header.mad_class == wire::MadClass::subnet_directed
                             ? route_directed(parcel.source, delivery)
                             : route_by_lid(parcel.source, delivery);
    if (!arrival || hardware_.node_of(*arrival).silent) return;
    delivery.arrival = *arrival;
    on_delivery_(delivery);
}

bool Courier::is_lost(const wire::Header& header) {
    if (header.method == wire::Method::trap) return chance_.happens(loss_.traps);
    return chance_.happens(header.is_response() ? loss_.responses : loss_.requests);
}

std::optional<PortIndex> Courier::route_directed(PortIndex source, Delivery& delivery) const {
    wire::Header& header = delivery.header;
    wire::Mad& mad = delivery.packet.mad;
    auto envelope = mad.payload<wire::SmpEnvelope>();
    const bool wholly_directed = delivery.packet.peer.lid == permissive_lid &&
                                 envelope.directed_source == permissive_lid &&
                                 envelope.directed_destination == permissive_lid;
    if (!wholly_directed || header.hop_count > wire::most_hops) return std::nullopt;

    std::optional<PortIndex> arrival;
    if (header.returning) {
        arrival = follow_return_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = 0;
    } else {
        arrival = follow_initial_path(hardware_, source, envelope, header.hop_count);
        header.hop_pointer = static_cast<std::uint8_t>(header.hop_count + 1);
        mad.set_payload(envelope);
    }
    mad.set_header(header);
    return arrival;
}

std::optional<PortIndex> Courier::route_by_lid(PortIndex source, Delivery& delivery) const {
    const Port& sender = hardware_[source];
    mad::Address& address = delivery.packet.peer;
    const Lid destination = address.lid;
    std::optional<PKey> key;
    if (!delivery.header.is_smp()) {
        const bool is_for_qp1 = address.queue_pair == 1 && address.qkey == mad::general_services_qkey;
        if (!is_for_qp1 || address.pkey_index >= sender.pkeys.size()) return std::nullopt;
        key = sender.pkeys[address.pkey_index];
    }
    const auto [exits, arrival, drop] = follow_tables(hardware_, source, destination, key);
    if (drop && drop->violation) on_violation_(*drop);
    if (!arrival) return std::nullopt;

    const Port& receiver = hardware_[hardware_.end_port_of(*arrival)];
    address.lid = Lid{sender.info.lid.value() | (address.path_bits & ((1U << sender.info.lmc) - 1))};
    address.path_bits = static_cast<std::uint8_t>(destination.value() & ((1U << receiver.info.lmc) - 1));
    address.pkey_index = key ? *accepting_index(receiver, *key) : 0;
    return arrival;
}

}  // namespace weft::sim
