// DeviceAccess for NodeInfo, NodeDescription and PortInfo.
#include "sm/discover/link_doubts.hpp"
#include "sm/smp/device_access.hpp"

namespace weft::sm {

using wire::PortInfo;
using wire::PortState;

namespace {

// A host that answers over its link is not Down, whatever it shows.
PortInfo with_likely_state(Inventory& inventory, PortId id, PortInfo shown, PortState last_set) {
    if (shown.state > PortState::down || inventory.relays(id) || !inventory[id].far.peer) return shown;
    inventory.note_workaround(id, Workaround::port_state, "the host shows none");
    shown.state = last_set != PortState::no_change
                      ? last_set
                      : std::max(inventory[*inventory[id].far.peer].state(), PortState::init);
    return shown;
}

}  // namespace

Task<Result<wire::NodeInfo>> DeviceAccess::identify_local_port() {
    return smp_.get<wire::NodeInfo>(mad::Target{});
}

Task<Result<wire::NodeInfo>> DeviceAccess::identify_far_end(PortId id, mad::Patience patience) {
    const Result<mad::Target> relay = requester_.target_to_get(id);
    if (!relay) co_return fail(relay.error());
    const std::optional<wire::DirectedRoute> route = relay->route.then(id.number);
    if (!route) co_return fail(ErrorCode::limit_exceeded, "more than {} hops away", wire::most_hops);
    const mad::Target target{*route, id.node};
    co_return co_await smp_.get<wire::NodeInfo>(target, 0, patience);
}

Task<Result<>> DeviceAccess::confirm_dr_path_to(Guid relay) {
    if (relay == inventory_.local_port()->node) co_return Result<>{};
    const PortId port0{relay, PortNumber{0}};
    const auto answer = co_await requester_.get<wire::NodeInfo>(port0);
    if (!answer) co_return fail(answer.error());
    if (answer->node_guid == relay) co_return Result<>{};
    inventory_.note_silence(port0);
    inventory_.distrust();
    co_return fail(ErrorCode::unavailable, "a cable on its directed route has been moved");
}

Task<Result<wire::NodeDescription>> DeviceAccess::ask_for_description(PortId id) {
    const auto description = co_await requester_.get<wire::NodeDescription>(id);
    if (description) inventory_.forget_workaround({id.node}, Workaround::description);
    if (!is_refusal(description)) co_return description;
    inventory_.note_workaround({id.node}, Workaround::description, description.error().message);
    co_return inventory_[id.node].raw_description;
}

// A name can grant keys for good, so it must not be that of a host which has just taken this one's cable.
Task<Result<>> DeviceAccess::read_host_port(PortId id) {
    const auto description = co_await ask_for_description(id);
    if (!description) co_return fail(description.error());
    const Result<> read = co_await read_port(id);
    if (!read) co_return read;
    if (!inventory_[id].is_active() && *description != inventory_[id.node].raw_description) {
        const auto identity = co_await requester_.get<wire::NodeInfo>(id);
        if (!identity) co_return fail(identity.error());
        if (identity->node_guid != id.node) {
            if (const auto relay = inventory_[id].far.peer)
                doubt_link(inventory_, *relay, Probe::from_this_end);
            co_return fail(ErrorCode::unavailable, "another node has taken its cable");
        }
    }
    inventory_.edit(id.node).describe(*description);
    co_return Result<>{};
}

std::uint32_t DeviceAccess::port_modifier(PortId id) const {
    const Device& device = inventory_[id.node];
    const bool is_flagged = device.capabilities_of(id.number).has(wire::Capability::extended_speeds) &&
                            !device.workarounds.has(Workaround::extended_speeds, id.number);
    return id.number.value() | (is_flagged ? PortInfo::knows_extended_speeds : 0);
}

// An end port says only in its first answer that it has extended speeds, and may show them only when asked
// to. So it is read again, as OpenSM does since NDR switches (a58c675e).
Task<Result<PortInfo>> DeviceAccess::get_port_info(PortId id) {
    const Workarounds& workarounds = inventory_[id.node].workarounds;
    const std::uint32_t plain = id.number.value();
    if (port_modifier(id) == plain) {
        const Result<PortInfo> first = co_await requester_.get<PortInfo>(id, plain);
        if (!first || inventory_[id].guid == Guid{} ||
            !first->capabilities.has(wire::Capability::extended_speeds) ||
            workarounds.has(Workaround::extended_speeds, id.number))
            co_return first;
    }
    const Result<PortInfo> flagged =
        co_await requester_.get<PortInfo>(id, plain | PortInfo::knows_extended_speeds);
    if (!is_refusal(flagged)) co_return flagged;
    const Result<PortInfo> info = co_await requester_.get<PortInfo>(id, plain);
    if (info) inventory_.note_workaround(id, Workaround::extended_speeds, flagged.error().message);
    co_return info;
}

Task<Result<>> DeviceAccess::read_port(PortId id) {
    Result<PortInfo> info = co_await get_port_info(id);
    const bool is_external = inventory_[id.node].is_switch() && id.number != PortNumber{0};
    if (is_external && info && info->state == PortState::no_change)
        info = fail(ErrorCode::refused, "it shows no PortState");
    if (is_external && is_refusal(info)) co_await assume_inactive(id, info.error().message);
    if (!info) co_return fail(info.error());

    inventory_.forget_workaround(id, Workaround::port_info);
    const bool was_active = inventory_[id].is_active();
    absorb_reading(inventory_, id, with_likely_state(inventory_, id, *info, PortState::no_change));
    if (inventory_[id].is_up() && !(was_active && inventory_[id].is_active()))
        co_await tell_fdr10_from_qdr(id);
    co_return Result<>{};
}

// What lies behind the port can still be reached by directed route, and may be running.
Task<> DeviceAccess::assume_inactive(PortId id, std::string refusal) {
    inventory_.note_workaround(id, Workaround::port_info, std::move(refusal));
    bool is_up = inventory_[id].far.peer.has_value();
    if (!is_up) is_up = (co_await identify_far_end(id, mad::Patience::brief)).has_value();
    PortInfo info = inventory_[id].info.value_or(PortInfo{});
    info.state = is_up ? PortState::init : PortState::down;
    absorb_reading(inventory_, id, info);
    inventory_.edit(id).read_in = {};
}

Task<> DeviceAccess::tell_fdr10_from_qdr(PortId id) {
    Device& device = inventory_.edit(id.node);
    const Result<mad::Target> target = requester_.target_to_get(id);
    const RequestKind kind{wire::MellanoxPortInfo::id, wire::Method::get, {}};
    inventory_.edit(id).runs_fdr10 = false;
    if (!target || id.number == PortNumber{0} || device.info.vendor_id != wire::MellanoxPortInfo::vendor ||
        active_rate(*device[id.number].info, device.capabilities_of(id.number)).speed != wire::Speed::qdr ||
        device.ignored_requests.contains(kind)) {
        co_return;
    }
    // Devices older than FDR10 refuse the attribute or drop it, and are QDR.
    const auto vendor_info = co_await smp_.get<wire::MellanoxPortInfo>(*target, id.number.value());
    if (!vendor_info) device.ignored_requests.insert(kind);
    inventory_.edit(id).runs_fdr10 = vendor_info && vendor_info->fdr10_active;
}

Task<Result<>> DeviceAccess::write_port(PortId id, PortInfo wanted) {
    const bool changes_m_key = inventory_[id].info && wanted.m_key != inventory_[id].info->m_key;
    Task<Result<PortInfo>> exchange =
        changes_m_key ? change_m_key(id, wanted) : requester_.set(id, port_modifier(id), wanted);
    Result<PortInfo> answer = co_await exchange;
    PortRecord& port = inventory_.edit(id);
    if (!answer) {
        // Even a Set that was refused may have applied its other fields.
        port.acknowledged.reset();
        port.read_in = {};
        co_return fail(answer.error());
    }
    // An agent may hide even the key that it has just been given.
    if (answer->m_key == 0 && answer->m_key_protection == hidden_m_key) answer->m_key = wanted.m_key;
    port.info = with_likely_state(inventory_, id, *answer, wanted.state);
    port.read_in = inventory_.sweep_number();
    if (wanted.client_reregister) port.must_reregister = false;
    port.acknowledged = {PortSettings::of(wanted), PortSettings::of(*answer)};
    co_return Result<>{};
}

// A port without a key takes any, so a Set that gives one or removes it can be repeated. One that replaces a
// key cannot: if only its answer was lost, the repeat is a violation.
Task<Result<PortInfo>> DeviceAccess::change_m_key(PortId id, PortInfo wanted) {
    inventory_.note_m_key();
    Result<mad::Target> target = requester_.target_to_set(id, PortInfo::id);
    if (!target) co_return fail(target.error());
    const std::uint64_t old_key = target->m_key;
    const mad::Patience patience =
        old_key != 0 && wanted.m_key != 0 ? mad::Patience::lenient : requester_.patience();
    if (old_key == 0) target->m_key = wanted.m_key;
    if (!inventory_.relays(id)) inventory_.edit(*inventory_[id].far.peer).m_key_in_doubt = wanted.m_key;
    const Result<PortInfo> answer = co_await requester_.set(id, target, port_modifier(id), wanted, patience);
    if ((answer && (old_key == 0 || answer->m_key != old_key)) || !inventory_[id].info) co_return answer;

    // It may hold either key now, so it counts as locked until it shows which.
    MKey{.level = hidden_m_key}.put_in(*inventory_.edit(id).info);
    if (!answer && !is_refusal(answer)) {
        inventory_.note_silence(id);
        co_return answer;
    }
    for (const std::uint64_t key : {wanted.m_key, old_key}) {
        if (inventory_[id].is_locked()) std::ignore = co_await try_m_key(id, key);
    }
    if (!answer || !inventory_[id].info) co_return answer;
    PortInfo shown = *answer;
    MKey::of(*inventory_[id].info).put_in(shown);
    co_return shown;
}

Task<Result<>> DeviceAccess::try_m_key(PortId id, std::uint64_t m_key) {
    Result<mad::Target> target = requester_.target_to_get(id);
    if (!target) co_return fail(target.error());
    target->m_key = m_key;
    const Result<PortInfo> shown = co_await smp_.get<PortInfo>(*target, port_modifier(id));
    if (!shown) {
        inventory_.note_silence(id);
        co_return fail(shown.error());
    }
    MKey{shown->m_key, shown->m_key_protection, shown->m_key_lease_seconds}.put_in(*inventory_.edit(id).info);
    co_return Result<>{};
}

Task<> DeviceAccess::start_m_key_lease(PortId id) {
    const Result<mad::Target> target = requester_.target_to_set(id, PortInfo::id);
    if (!target) co_return;
    PortInfo wanted = as_unchanged(*inventory_[id].info);
    MKey{}.put_in(wanted);
    const Result<PortInfo> answer =
        co_await smp_.set(*target, port_modifier(id), wanted, mad::Patience::brief);
    // Any answer shows that it had a level but no key.
    if (answer || is_refusal(answer)) MKey{}.put_in(*inventory_.edit(id).info);
}

Task<> DeviceAccess::write_port_blindly(PortId id, PortInfo wanted) {
    const Result<mad::Target> target = requester_.target_to_set(id, PortInfo::id);
    if (target) co_await smp_.set(*target, port_modifier(id), wanted, mad::Patience::brief);
}

}  // namespace weft::sm
