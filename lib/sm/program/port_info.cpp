#include "sm/program/port_info.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/pkey_table.hpp"
#include "sm/program/port_info_fallback.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::PortState;

PortKind kind_of(const fabric::Fabric& fabric, PortIndex port) {
    if (fabric.node_of(port).type == wire::NodeType::router) return PortKind::router;
    if (!fabric.node_of(port).is_switch()) return PortKind::host;
    if (fabric[port].is_end_port())
        return fabric.node_of(port).enhanced_port0 ? PortKind::enhanced_port0 : PortKind::base_port0;
    const std::optional<PortIndex> peer = fabric[port].peer;
    return peer && fabric.node_of(*peer).is_switch() ? PortKind::switch_to_switch : PortKind::switch_to_host;
}

bool is_left_without_lid(const fabric::Fabric& planned, PortIndex port) {
    return planned[port].is_end_port() && planned[port].lid == Lid{};
}

// Armed counts too: the link may have been armed for a neighbour that was replaced just then.
bool is_coming_up(const fabric::Fabric& fabric, PortIndex port) {
    const std::optional<PortIndex> peer = fabric[port].peer;
    return fabric[port].state == PortState::init ||
           (fabric[port].state == PortState::armed && peer && !fabric[*peer].is_active());
}

// The weaker end decides, within the codes that exist: a peer that reports nonsense must not get it written.
void agree_with_peer(PortSettings& settings, const wire::PortInfo& own, const wire::PortInfo& peer) {
    using wire::DataLanes;
    using wire::Mtu;
    if (own.mtu_supported == Mtu{} || peer.mtu_supported == Mtu{}) return;
    settings.mtu =
        std::clamp(std::min(own.mtu_supported, peer.mtu_supported), Mtu::bytes_256, Mtu::bytes_4096);
    settings.data_lanes =
        std::clamp(std::min(own.lanes_supported, peer.lanes_supported), DataLanes::one, DataLanes::fifteen);
}

bool is_excused_from_keys(const Writing& writing, PortIndex port) {
    return !writing.device_of(port).workarounds.all().empty() && has_planned_keys(writing, port) &&
           !holds_planned_keys(writing, port);
}

PortSettings planned_settings(const Writing& writing, PortIndex port) {
    const fabric::Fabric& fabric = writing.fabric();
    const PortRecord& record = writing.record_of(port);
    PortSettings settings = PortSettings::of(*record.info);
    settings.high_priority_limit = planned_high_priority_limit(writing, port);
    if (fabric[port].is_end_port()) {
        settings.subnet_prefix = writing.subnet_prefix;
        settings.lid = fabric[port].lid;
        settings.lmc = fabric[port].lmc;
        settings.sm_lid = fabric[*fabric.manager_port()].lid;
        settings.sm_service_level = 0;
        settings.m_key = record.planned_m_key.value_or(settings.m_key);
        const PortKind kind = kind_of(fabric, port);
        if (kind == PortKind::enhanced_port0) settings.mtu = record.info->mtu_supported;
        // Or the Set is refused. A base port 0 has no NeighborMTU, and is left alone (OpenSM's eb294d54).
        if (byte_count(settings.mtu) == 0 && kind != PortKind::base_port0)
            settings.mtu = wire::Mtu::bytes_256;
    } else if (kind_of(fabric, port) == PortKind::switch_to_switch ||
               partition::is_enforcing_port(fabric, port)) {
        settings.enforce_inbound = settings.enforce_outbound =
            partition::is_enforcing_port(fabric, port) && !is_excused_from_keys(writing, port);
    }
    // Changing these under a running link would drop it.
    const std::optional<PortIndex> peer = fabric[port].peer;
    if (peer && is_coming_up(fabric, port) && writing.record_of(*peer).info) {
        agree_with_peer(settings, *record.info, *writing.record_of(*peer).info);
    }
    if (writing.device_of(port).workarounds.all().empty()) return settings;
    wire::PortInfo info = *record.info;
    settings.put_in(info);
    leave_out_refused_fields(writing, port, info);
    return PortSettings::of(info);
}

bool lacks_its_address(const Writing& writing, PortIndex port) {
    if (!writing.fabric()[port].is_end_port()) return false;
    const wire::PortInfo& info = *writing.record_of(port).info;
    const PortSettings wanted = planned_settings(writing, port);
    return info.lid != wanted.lid || info.lmc != wanted.lmc || info.sm_lid != wanted.sm_lid ||
           info.subnet_prefix != wanted.subnet_prefix;
}

// Though its switch says that it can enforce.
bool lacks_enforcement(const Writing& writing, PortIndex port) {
    if (!partition::is_enforcing_port(writing.fabric(), port) || is_excused_from_keys(writing, port))
        return false;
    const wire::PortInfo& info = *writing.record_of(port).info;
    const wire::SwitchInfo& abilities = *writing.device_of(port).switch_info;
    return (abilities.can_enforce_inbound && !info.enforce_inbound) ||
           (abilities.can_enforce_outbound && !info.enforce_outbound);
}

void note_what_was_not_kept(Writing& writing, PortIndex port, const Result<>& written) {
    const std::string evidence = written ? "Set(PortInfo) had no effect" : written.error().message;
    writing.forget(Workaround::address, port);
    if (lacks_its_address(writing, port)) writing.note(Workaround::address, port, evidence);
    if (written && !writing.plan.isolates && lacks_enforcement(writing, port) &&
        !writing.has(Workaround::enforcement, port))
        writing.note(Workaround::enforcement, port, evidence);
}

// Its link came up while there was nobody to isolate.
bool runs_unenforced(const Writing& writing, PortIndex port) {
    return (writing.has(Workaround::enforcement, port) || writing.has(Workaround::pkey_table, port)) &&
           writing.plan.isolates && writing.plan.keys.tables[port] && writing.record_of(port).is_active() &&
           partition::is_enforcing_port(writing.fabric(), port) && writing.fabric()[port].peer &&
           writing.fabric()[port].peer != writing.fabric().manager_port() &&
           (!holds_planned_keys(writing, port) || lacks_enforcement(writing, port));
}

bool needs_settings(const Writing& writing, PortIndex port) {
    const fabric::Port& planned = writing.fabric()[port];
    if (!planned.is_end_port() && !planned.is_up()) return false;
    if (has_planned_settings(writing, port) || !writing.is_writable(port)) return false;
    // Enforcing a table that is not the planned one could cut a running host off.
    return planned.is_end_port() || has_planned_keys(writing, port);
}

// A host takes up a new MTU or new lanes only when its link starts again.
Task<> restart_link(Writing& writing, PortIndex port) {
    // A host that loses the values with its link is taken as it is.
    constexpr unsigned most_restarts = 2;
    std::uint8_t& restarts = writing.edit(*writing.fabric()[port].peer).restarts;
    if (!writing.is_writable(port) || restarts >= most_restarts) co_return;
    ++restarts;
    const PortId id = writing.fabric().id_of(port);
    const wire::PortInfo down = planned_port_info(writing, port, PortState::down);
    // The answer has to cross the link that is going down, and may well be lost.
    co_await writing.access.write_port_blindly(id, down);
    writing.access.inventory().mark_stale(id);
    writing.access.inventory().mark_stale(writing.fabric().id_of(*writing.fabric()[port].peer));
    writing.restarted_links = true;
    if (port == writing.fabric().manager_port()) writing.restarted_own_link = true;
}

Task<> configure_port(Writing& writing, PortIndex port) {
    const PortId id = writing.fabric().id_of(port);
    const PortRecord& record = writing.record_of(port);
    if (record.read_in != writing.access.inventory().sweep_number()) {
        const Result<> read = co_await writing.access.read_port(id);
        if (!writing.check(port, read) || !needs_settings(writing, port)) co_return;
    }
    const PortSettings before = PortSettings::of(*record.info);
    const Result<> written = co_await set_planned_port_info(writing, port, PortState::no_change);
    if (record.info && (written || is_refusal(written))) note_what_was_not_kept(writing, port, written);
    if (!writing.check(port, written) || !record.info) co_return;

    const PortSettings after = PortSettings::of(*record.info);
    if (ignores_what_matters(writing, port)) {
        writing.check(port, fail(ErrorCode::refused, "it did not keep its LID or its enforcement"));
    } else if (!writing.fabric().node_of(port).is_switch() && writing.fabric()[port].peer &&
               (before.mtu != after.mtu || before.data_lanes != after.data_lanes)) {
        writing.links_to_restart.push_back(port);
    }
}

// A running host has to tell its groups to a manager that is new to it, or that does not know them.
bool needs_reregistration(const PortRecord& port, Lid sm_lid) {
    return port.is_active() && (port.must_reregister || port.info->sm_lid != sm_lid) &&
           port.info->capabilities.has(wire::Capability::client_reregister);
}

Task<> send_reregistration(Writing& writing, PortIndex port) {
    const PortId id = writing.fabric().id_of(port);
    Result<> outcome;
    if (writing.record_of(port).read_in != writing.access.inventory().sweep_number())
        outcome = co_await writing.access.read_port(id);
    if (outcome && writing.record_of(port).is_active())
        outcome = co_await set_planned_port_info(writing, port, PortState::no_change);
    // A port that will not have it is not asked for ever.
    writing.check(port, outcome);
    if (is_refusal(outcome) || writing.has(Workaround::client_reregister, port))
        writing.edit(port).must_reregister = false;
}

bool comes_first(const Writing& writing, PortIndex port) {
    return port == writing.fabric().manager_port() || writing.fabric()[port].number == PortNumber{0};
}

// A host whose LID has gone to a switch must stop using it. Only its switch port can be told so.
bool uses_lost_lid(const Writing& writing, PortIndex port) {
    return is_left_without_lid(writing.fabric(), port) && writing.fabric()[port].is_active() &&
           writing.fabric()[port].peer;
}

bool is_port_info_due(const Writing& writing, PortIndex port) {
    const fabric::Port& planned = writing.fabric()[port];
    return ((planned.is_end_port() || planned.is_up()) && !has_planned_settings(writing, port)) ||
           uses_lost_lid(writing, port) || runs_unenforced(writing, port);
}

bool is_first_port_info_due(const Writing& writing, PortIndex port) {
    return comes_first(writing, port) && !has_planned_settings(writing, port);
}

bool is_reregistration_due(const Writing& writing, PortIndex port) {
    return writing.fabric()[port].is_end_port() && writing.record_of(port).must_reregister;
}

// No other Set is on its way to a switch meanwhile, so its M_Key can change too.
Task<> write_own_and_port0_infos(Writing& writing, fabric::PortList ports) {
    const PortIndex own_port = *writing.fabric().manager_port();
    // The manager's LID must be its own before any other port is told of it.
    if (std::erase(ports, own_port) > 0 && needs_settings(writing, own_port))
        co_await configure_port(writing, own_port);

    std::erase_if(ports, [&](PortIndex port) { return !needs_settings(writing, port); });
    const auto configure = [&](PortIndex port) { return configure_port(writing, port); };
    co_await for_each_concurrently(ports, task_width, configure);
}

Task<> write_port_infos(Writing& writing, fabric::PortList due) {
    const PortIndex own_port = *writing.fabric().manager_port();
    std::vector<PortIndex>& to_restart = writing.links_to_restart;
    std::vector<PortIndex> ports;
    for (const PortIndex port : due) {
        if (!comes_first(writing, port) && needs_settings(writing, port)) ports.push_back(port);
        if (uses_lost_lid(writing, port)) to_restart.push_back(*writing.fabric()[port].peer);
    }
    ports = writing.spread(ports);
    const auto configure = [&](PortIndex port) { return configure_port(writing, port); };
    co_await for_each_concurrently(ports, task_width, configure);

    for (const PortIndex port : writing.dirty_ports()) {
        if (runs_unenforced(writing, port)) to_restart.push_back(port);
    }

    // Every other SMP crosses the manager's own link, so that one goes down last.
    const bool restarts_own_link = std::erase(to_restart, own_port) > 0;
    const auto restart = [&](PortIndex port) { return restart_link(writing, port); };
    co_await for_each_concurrently(to_restart, task_width, restart);
    if (restarts_own_link) co_await restart_link(writing, own_port);
}

Task<> ask_to_reregister(Writing& writing, fabric::PortList due) {
    std::vector<PortIndex> ports;
    for (const PortIndex port : due) {
        PortRecord& record = writing.edit(port);
        record.must_reregister = record.is_active() && needs_reregistration(record, record.info->sm_lid);
        if (record.must_reregister && writing.is_writable(port) && has_planned_settings(writing, port))
            ports.push_back(port);
    }
    ports = writing.spread(ports);
    const auto step = [&](PortIndex port) { return send_reregistration(writing, port); };
    co_await for_each_concurrently(ports, task_width, step);
}

}  // namespace

bool ignores_what_matters(const Writing& writing, PortIndex port) {
    if (writing.fabric()[port].is_end_port())
        return writing.record_of(port).info->lid != writing.fabric()[port].lid;
    return writing.plan.isolates && lacks_enforcement(writing, port);
}

bool has_planned_settings(const Writing& writing, PortIndex port) {
    const PortRecord& record = writing.record_of(port);
    if (!record.info) return false;
    if (is_left_without_lid(writing.fabric(), port)) return true;  // it would refuse any Set
    const PortSettings wanted = planned_settings(writing, port);
    const PortSettings shown = PortSettings::of(*record.info);
    if (shown == wanted) return true;
    if (!record.acknowledged || record.acknowledged->answered != shown ||
        ignores_what_matters(writing, port)) {
        return false;
    }
    // Once the link is up these are no longer asked for, so what was written of them does not count.
    PortSettings written = record.acknowledged->written;
    if (!is_coming_up(writing.fabric(), port)) {
        written.mtu = wanted.mtu;
        written.data_lanes = wanted.data_lanes;
    }
    return written == wanted;
}

wire::PortInfo planned_port_info(const Writing& writing, PortIndex port, PortState state) {
    wire::PortInfo info = as_unchanged(*writing.record_of(port).info);
    planned_settings(writing, port).put_in(info);
    put_tuning_in(info, kind_of(writing.fabric(), port));
    info.state = state;
    info.client_reregister = needs_reregistration(writing.record_of(port), info.sm_lid);
    leave_out_refused_fields(writing, port, info);
    return info;
}

const Reconciler own_and_port0_info{.is_due = is_first_port_info_due, .write = write_own_and_port0_infos};
const Reconciler port_info{is_port_info_due, write_port_infos, has_planned_settings};
const Reconciler client_reregister{.is_due = is_reregistration_due, .write = ask_to_reregister};

}  // namespace weft::sm
