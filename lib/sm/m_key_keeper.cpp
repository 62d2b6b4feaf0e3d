#include "sm/m_key_keeper.hpp"

#include <algorithm>
#include <set>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::sm {
namespace {

constexpr Duration pause_between_knocks = 10s;
constexpr int renewals_in_a_lease = 3;

void add_end_ports(const Device& device, std::vector<PortId>& ports) {
    for (const PortNumber number : device.port_numbers()) {
        if (device[number].guid != Guid{} && device[number].info) ports.push_back({device.guid(), number});
        if (device.is_switch()) break;
    }
}

// Discovery has left out the twin that runs, so the one that it kept may be the impostor.
std::set<Guid> guids_with_running_twins(const Inventory& inventory) {
    std::set<Guid> guids;
    for (const Device* relay : inventory.reachable_relays()) {
        for (const PortRecord& port : relay->ports) {
            if (port.far.dead_end == DeadEnd::duplicate && port.is_active()) guids.insert(port.far.duplicate);
        }
    }
    return guids;
}

// By the tables that the switches have confirmed, since a host can show any LID that it likes.
std::optional<PortId> end_port_reached_by(const Inventory& inventory, Lid lid) {
    std::optional<PortId> at = inventory.local_port();
    if (!at || !inventory[*at].info) return std::nullopt;
    if (inventory[*at].info->lid == lid) return at;
    if (!inventory[at->node].is_switch()) at = inventory[*at].far.peer;
    for (std::size_t hop = 0; at && hop <= wire::most_hops; ++hop) {
        const Device& device = inventory[at->node];
        if (!device.is_switch()) return at;
        const PortNumber exit = device.routes.exit_for(lid).value_or(wire::no_route);
        if (exit == PortNumber{0}) return PortId{at->node, exit};
        at = exit.value() < device.ports.size() ? device[exit].far.peer : std::nullopt;
    }
    return std::nullopt;
}

bool has_dropped_its_m_key(const PortRecord& port) {
    return port.acknowledged && port.acknowledged->written.m_key == port.planned_m_key &&
           port.acknowledged->answered.m_key != port.planned_m_key;
}

std::string way_to_unlock(const PortRecord& port) {
    if (!port.planned_m_key) return "not tried while another port runs with its GUID";
    if (port.info->m_key_lease_seconds == 0) return "it has no lease, so reboot it";
    return fmt::format("it opens when its lease of {} s ends", port.info->m_key_lease_seconds);
}

}  // namespace

void MKeyKeeper::configure(const config::ProtectionSettings& settings, const config::Secrets& secrets) {
    if (secrets_.shared && secrets_.shared != secrets.shared) replaced_secret_ = secrets_.shared;
    settings_ = settings;
    settings_.m_keys = settings.m_keys && secrets.shared;
    secrets_ = secrets;
    was_turned_on_ = was_turned_on_ || settings_.m_keys;
    plans_are_stale_ = true;
}

std::vector<PortId> MKeyKeeper::end_ports() const {
    std::vector<PortId> ports;
    for (const auto& [guid, device] : inventory_.devices()) add_end_ports(device, ports);
    return ports;
}

std::uint64_t MKeyKeeper::derive(const SecretKey& secret, PortId id) const {
    return derive_m_key(secret, inventory_[id].guid, inventory_[id.node].is_switch());
}

void MKeyKeeper::plan_keys(const std::vector<PortId>& ports) {
    const std::set<Guid> contested = guids_with_running_twins(inventory_);
    const auto lease = std::chrono::ceil<std::chrono::seconds>(settings_.m_key_lease);
    for (const PortId id : ports) {
        PortRecord& port = inventory_[id];
        if (port.planned_m_key ? !plans_are_stale_
                               : contested.contains(id.node) || contested.contains(port.guid))
            continue;
        port.planned_m_key = MKey{};
        if (!settings_.m_keys) continue;
        port.planned_m_key = {derive(*secrets_.shared, id), static_cast<std::uint8_t>(settings_.m_key_level),
                              static_cast<std::uint16_t>(lease.count())};
    }
    plans_are_stale_ = false;
}

Task<> MKeyKeeper::review(Duty duty) {
    if (duty != Duty::master) renewed_until_ = loop_.now();
    if (!is_in_use()) co_return;
    const std::vector<PortId> ports = end_ports();
    plan_keys(ports);
    std::vector<PortId> locked;
    for (const PortId id : ports) {
        PortRecord& port = inventory_[id];
        if (duty == Duty::none) {
            // Each SMP with the right key stops the lease, which the master may be waiting out.
            if (port.info->m_key_protection == hidden_m_key) port.info->m_key = 0;
        } else if (port.is_locked() && port.planned_m_key && !port.is_silent()) {
            locked.push_back(id);
        }
    }
    const auto step = [&](PortId id) { return open(id, duty); };
    co_await for_each_concurrently(locked, task_width, step);
    if (duty == Duty::master) record_exposure(ports);
}

// A Get with the wrong key is no violation at this level. Any Get shows the key once the lease has ended.
Task<> MKeyKeeper::open(PortId id, Duty duty) {
    std::vector<std::uint64_t> keys;
    for (const auto* secret : {&secrets_.shared, &secrets_.previous_shared, &replaced_secret_}) {
        if (*secret) keys.push_back(derive(**secret, id));
    }
    if (keys.empty()) keys.push_back(0);
    PortRecord& port = inventory_[id];
    for (const std::uint64_t key : keys) {
        const Result<> tried = co_await access_.try_m_key(id, key);
        if (!tried || !port.is_locked()) co_return;
    }
    if (duty != Duty::master || loop_.now() < port.next_knock) co_return;
    port.next_knock = loop_.now() + pause_between_knocks;
    co_await access_.knock(id);
}

void MKeyKeeper::record_exposure(const std::vector<PortId>& ports) {
    std::vector<std::string> exposed;
    for (const PortId id : ports) {
        const PortRecord& port = inventory_[id];
        const MKey planned = port.planned_m_key.value_or(MKey{});
        if (planned.level == hidden_m_key && planned.value == port.shown_m_key() &&
            port.info->m_key_protection == 0 && !has_dropped_its_m_key(port))
            exposed.push_back(to_string(port.guid));
    }
    if (exposed.empty()) return;
    events_.record({.kind = "m_key_exposed",
                    .level = LogLevel::warning,
                    .message = fmt::format("anyone could read the M_Key of {}, so change shared_secret: {}",
                                           counted(exposed.size(), "port"), listed(exposed))});
}

// As many nodes, in turn, as the time since the last call is worth.
std::vector<PortId> MKeyKeeper::next_leases() {
    const std::map<Guid, Device>& devices = inventory_.devices();
    const Duration round = settings_.m_key_lease / renewals_in_a_lease;
    const Duration for_each = std::max(round / static_cast<Duration::rep>(devices.size()), Duration{1});
    std::vector<PortId> ports;
    auto next = devices.upper_bound(last_renewed_);
    for (renewed_until_ = std::max(renewed_until_, loop_.now() - round);
         renewed_until_ + for_each <= loop_.now(); renewed_until_ += for_each) {
        if (next == devices.end()) next = devices.begin();
        add_end_ports(next->second, ports);
        last_renewed_ = (next++)->first;
    }
    return ports;
}

Task<PollResult> MKeyKeeper::renew_leases() {
    PollResult result = PollResult::quiet;
    if (!settings_.m_keys || settings_.m_key_level != hidden_m_key ||
        settings_.m_key_lease == Duration::zero() || inventory_.devices().empty())
        co_return result;
    const std::vector<PortId> ports = next_leases();
    const auto step = [&](PortId id) { return renew(id, result); };
    co_await for_each_concurrently(ports, task_width, step);
    co_return result;
}

Task<> MKeyKeeper::renew(PortId id, PollResult& result) {
    const PortRecord& port = inventory_[id];
    if (port.shown_m_key() == 0 || port.stale) co_return;
    const std::pair before{PortSettings::of(*port.info), port.state()};
    const Result<> read = co_await access_.read_port(id);
    if (!read || !port.info || before != std::pair{PortSettings::of(*port.info), port.state()})
        result = PollResult::changed;
}

std::optional<std::uint64_t> MKeyKeeper::key_at(Lid lid) const {
    // The first trap comes before the local port has been read, and an earlier run may have left keys.
    if (!is_in_use() && (!secrets_.shared || inventory_.local_port())) return 0;
    const std::optional<PortId> port = end_port_reached_by(inventory_, lid);
    if (!port || inventory_[*port].is_locked()) return std::nullopt;
    return inventory_[*port].shown_m_key();
}

std::vector<Problem> MKeyKeeper::problems_of_a_standby() const {
    const std::optional<wire::PortInfo>& own = inventory_[*inventory_.local_port()].info;
    if (settings_.m_keys || !own || (own->m_key == 0 && own->m_key_protection == 0)) return {};
    return {{"m_keys_off_here",
             "the fabric has M_Keys, but protection.m_keys is off here, so a failover would remove them",
             Problem::Severity::warning}};
}

std::vector<Problem> MKeyKeeper::problems(const fabric::Fabric& fabric) const {
    std::vector<Problem> problems;
    if (!is_in_use()) return problems;
    std::vector<std::string> locked;
    std::vector<std::string> open;
    for (const fabric::PortIndex index : fabric.end_ports()) {
        const PortRecord& port = inventory_[fabric.id_of(index)];
        if (port.is_locked()) {
            locked.push_back(fmt::format("{} ({})", port_label(fabric, index), way_to_unlock(port)));
        } else if (settings_.m_keys && has_dropped_its_m_key(port)) {
            open.push_back(port_label(fabric, index));
        }
    }
    report(
        problems,
        {"m_key_unknown", "ports cannot be configured, because they hold an M_Key that no secret here gives"},
        locked);
    report(problems,
           {"m_key_not_kept", "ports did not keep their M_Keys, so anyone can configure them",
            Problem::Severity::warning},
           open);
    return problems;
}

}  // namespace weft::sm
