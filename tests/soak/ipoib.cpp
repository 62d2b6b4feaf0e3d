#include "soak/ipoib.hpp"

#include <algorithm>

#include "wire/records.hpp"

namespace weft::soak {
namespace {

constexpr Duration patience_for_a_join = 2s;
// Longer than a MAD can be late, so that a leave never overtakes the next join.
constexpr Duration rest_after_leaving = 3s;

}  // namespace

Ipoib::Ipoib(World& world, Seat seat)
    : world_(world), seat_(seat), transport_(world.network.attach(world.hosts[seat.host].name)) {
    transport_->deliver_to(this);
}

void Ipoib::toggle() {
    is_up_ = !is_up_;
    world_.trail.note("IPoIB of {} goes {}", world_.name_of(seat_), is_up_ ? "up" : "down");
    if (!is_up_ && is_member_) {
        ask(wire::Method::remove);
        left_at_ = world_.loop.now();
    }
    join_after(1ms);
}

void Ipoib::notice_port_events() {
    const sim::Port& port = world_.port_of(seat_.host);
    const bool is_member =
        port.is_active() && world_.held(seat_.host, tenants.at(seat_.tenant).key) != Level::none;
    if (is_member == is_member_ && port.info.sm_lid == sm_lid_ && port.reregistrations == reregistrations_)
        return;
    is_member_ = is_member;
    sm_lid_ = port.info.sm_lid;
    reregistrations_ = port.reregistrations;
    join_after(1ms);
}

void Ipoib::join_after(Duration delay) {
    mlid_.reset();
    ++transaction_;
    next_try_ = {};
    if (!wants_to_join()) return;
    next_try_ = world_.loop.at(std::max(world_.loop.now() + delay, left_at_ + rest_after_leaving), [this] {
        join_after(patience_for_a_join);
        ask(wire::Method::set);
    });
}

void Ipoib::ask(wire::Method method) {
    const std::vector<PKey>& keys = world_.port_of(seat_.host).pkeys;
    const auto key_index = std::ranges::find(keys, default_partition, &PKey::base) - keys.begin();
    const PKey key = tenants.at(seat_.tenant).key.as_full();
    mad::Packet request{mad::Address::general_services(sm_lid_, static_cast<std::uint16_t>(key_index))};
    request.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                            .class_version = 2,
                            .method = method,
                            .transaction = ++transaction_,
                            .attribute = wire::MemberRecord::id});
    request.mad.set_payload(wire::AdministrationHeader{.components = wire::ComponentMask{0x10083}});
    request.mad.set_payload(
        wire::MemberRecord{.mgid = {0xff12'401b'0000'0000 | std::uint64_t{key.value()} << 16, 0xffff'ffff},
                           .port_gid = Gid::of_port(link_local_prefix, world_.hosts[seat_.host].guid),
                           .pkey = key,
                           .join_state = wire::JoinState{unsigned{wire::JoinState::full}}});
    std::ignore = transport_->send(request, patience_for_a_join);
}

void Ipoib::on_packet(const mad::Packet& packet) {
    const wire::Header header = packet.mad.header();
    const bool is_joined = header.base_version == 1 && header.method == wire::Method::get_response &&
                           header.attribute == wire::MemberRecord::id && header.status == wire::Status::ok;
    if (!is_joined || static_cast<std::uint32_t>(header.transaction) != transaction_) return;
    mlid_ = packet.mad.payload<wire::MemberRecord>().mlid;
    next_try_ = {};
    if (world_.trail.detail() != Detail::story)
        world_.trail.note("    {} has joined MLID {:#x}", world_.name_of(seat_), mlid_->value());
}

}  // namespace weft::soak
