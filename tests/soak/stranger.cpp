#include "soak/stranger.hpp"

#include <algorithm>

#include "mad/smp_client.hpp"

namespace weft::soak {

using wire::SmControl;
using wire::SmState;

Stranger::Stranger(World& world, const Host& host)
    : world_(world),
      host_(host),
      transport_(world.network.attach(host.name)),
      info_{.guid = host.guid,
            .key = 1,
            .priority = world.random.one_of<std::uint8_t>({0, 14}),
            .state = SmState::standby} {
    transport_->deliver_to(this);
    if (!transport_->claim_subnet_manager()) world_.trail.fail("the stranger cannot start");
}

bool Stranger::seize() {
    const sim::Hardware& hardware = world_.hardware();
    if (info_.state == SmState::not_active || !is_unicast(hardware[host_.port].info.lid)) return false;
    world_.trail.note("the stranger on {} takes the fabric", host_.name);
    world_.storm.has_stranger_written = true;
    info_.state = SmState::master;
    for (const auto& [node, route] : world_.routes_from(host_.port)) {
        const sim::PortIndex port0 = *hardware[node].all_ports().begin();
        open(port0, route);
        for (const sim::PortIndex port : hardware[node].all_ports()) {
            const std::optional<sim::PortIndex> peer = hardware[port].peer;
            if (!peer || hardware.node_of(*peer).is_switch()) continue;
            set(port0, route, wire::PKeyBlock::modifier(hardware[port].number, 0),
                wire::PKeyBlock{.entries = {default_partition.as_full()}});
            open(*peer, *route.then(hardware[port].number));
        }
    }
    return true;
}

void Stranger::open(sim::PortIndex end_port, const wire::DirectedRoute& route) {
    wire::PortInfo info = as_unchanged(world_.hardware()[end_port].info);
    info.sm_lid = world_.hardware()[host_.port].info.lid;
    info.m_key = 0;
    info.m_key_protection = 0;
    set(end_port, route, 0, wire::PKeyBlock{.entries = {default_partition.as_full()}});
    set(end_port, route, world_.hardware()[end_port].number.value(), info);
}

void Stranger::set(sim::PortIndex end_port, const wire::DirectedRoute& route, std::uint32_t modifier,
                   const auto& value) {
    wire::Mad smp = wire::directed_smp(route, wire::Method::set, value.id, modifier);
    smp.set_payload(value);
    mad::put_m_key(smp, world_.hardware()[end_port].info.m_key);
    world_.network.post(host_.port, {mad::Address::directed(), smp}, wire::mad_size);
}

void Stranger::on_packet(const mad::Packet& packet) {
    const wire::Header header = packet.mad.header();
    if (header.attribute != wire::SmInfo::id || header.method == wire::Method::get_response) return;
    const auto sender = packet.mad.payload<wire::SmInfo>();
    const auto is_control = [&](SmControl control) {
        return header.method == wire::Method::set && header.modifier == static_cast<unsigned>(control);
    };
    if (is_control(SmControl::handover))
        world_.trail.fail("the stranger on {} is handed the fabric", host_.name);
    if (is_control(SmControl::disable)) info_.state = SmState::not_active;
    // It makes way for some, and only when it gets round to it.
    if (sender.state == SmState::master && info_.state == SmState::master && world_.random.happens(0.02))
        info_.state = SmState::standby;
    mad::Packet response{packet.peer, response_to(packet.mad)};
    response.mad.set_payload(wire::ExtendedSmInfo{info_});
    std::ignore = transport_->send(response, {});
}

}  // namespace weft::soak
