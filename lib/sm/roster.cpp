#include "sm/roster.hpp"

#include <algorithm>

#include "sm/succession.hpp"

namespace weft::sm {

void Roster::configure(const config::SmSettings& settings) {
    for (SmpClient* client : {&smp_, &smp_for_strangers_}) {
        client->set_limits({.window = 4,
                            .window_per_gate = 4,
                            .timeout = settings.smp_timeout,
                            .retries = settings.smp_retries});
    }
    master_timeout_ = settings.master_timeout;
    foreign_master_timeout_ = settings.foreign_master_timeout;
}

const ManagerRecord* Roster::find(Guid manager) const {
    const auto found = std::ranges::find(records_, manager, &ManagerRecord::guid);
    return found != records_.end() ? &*found : nullptr;
}

ManagerRecord* Roster::record_of(Guid manager) {
    const auto found = std::ranges::find(records_, manager, &ManagerRecord::guid);
    return found != records_.end() ? &*found : nullptr;
}

std::vector<Guid> Roster::ports_with_managers() const {
    const Guid own = inventory_[*inventory_.local_port()].guid;
    std::vector<Guid> ports;
    for (const auto& [node, device] : inventory_.devices()) {
        for (const PortRecord& port :
             std::span{device.ports}.first(device.is_switch() ? 1 : device.ports.size())) {
            if (port.guid != Guid{} && port.guid != own && port.info &&
                port.info->capabilities.has(wire::Capability::is_sm))
                ports.push_back(port.guid);
        }
    }
    std::ranges::stable_sort(ports, {}, [this](Guid port) {
        return std::pair{!credentials_.lists(port), !places_.contains(port)};
    });
    ports.resize(std::min(ports.size(), most_managers));
    return ports;
}

// A link on the last way to it is still up, so it may be there, and it or a switch overloaded.
bool Roster::is_behind_silent_link(const ManagerRecord& record) const {
    if (record.presence > Presence::silent) return false;
    const Device* relay = &inventory_[inventory_.local_port()->node];
    for (const PortNumber exit : places_.at(record.guid).target.route.exits()) {
        if (exit.value() >= relay->ports.size()) return false;
        const PortRecord& port = (*relay)[exit];
        if (!port.far.peer) return port.is_active() && port.far.dead_end == DeadEnd::silent;
        relay = &inventory_[port.far.peer->node];
    }
    return false;
}

void Roster::follow_inventory() {
    const std::vector<Guid> ports = ports_with_managers();
    std::erase_if(records_, [&](const ManagerRecord& record) {
        return std::ranges::count(ports, record.guid) == 0 && !is_behind_silent_link(record);
    });
    std::erase_if(places_, [this](const auto& entry) { return find(entry.first) == nullptr; });
    const Lid in_charge = inventory_[*inventory_.local_port()].info->sm_lid;
    for (const Guid port : ports) {
        const PortId id = *inventory_.find_end_port(port);
        const Lid lid = inventory_[id].info->lid;
        if (find(port) == nullptr) {
            const bool runs_the_fabric = is_unicast(lid) && lid == in_charge;
            records_.push_back(
                {.guid = port,
                 .state = runs_the_fabric ? wire::SmState::master : wire::SmState::not_active,
                 .standing = credentials_.admits(port) ? Standing::accepted : Standing::unlisted,
                 .presence = Presence::silent,
                 .last_heard = loop_.now()});
        }
        places_.try_emplace(port);
        target_of(port);
    }
    std::ranges::sort(records_, outranks);
}

void Roster::clear() {
    records_.clear();
    places_.clear();
}

std::optional<Target> Roster::target_of(Guid manager) {
    const auto place = places_.find(manager);
    if (place == places_.end()) return std::nullopt;
    const std::optional<PortId> port = inventory_.find_end_port(manager);
    if (const std::optional<Target> target = port ? inventory_.target_of(*port) : std::nullopt) {
        place->second.target = *target;
        // A standby opens no port, but has to acknowledge a handover.
        if (const PortRecord& record = inventory_[*port]; record.is_locked() && record.planned_m_key)
            place->second.target.m_key = record.planned_m_key->value;
    }
    if (port && inventory_[*port].info) record_of(manager)->lid = inventory_[*port].info->lid;
    return place->second.target;
}

SmpClient& Roster::client_for(const ManagerRecord& record) {
    const bool may_lead =
        record.standing != Standing::unlisted &&
        (credentials_.lists(record.guid) || record.is_master() || was_ever_heard(record.guid));
    return may_lead ? smp_ : smp_for_strangers_;
}

Task<> Roster::ask(Guid manager, wire::SmInfo self, Patience patience) {
    std::optional<Target> target = target_of(manager);
    if (!target) co_return;
    target->m_key = 0;  // a Get needs none, and the right one would keep the port's lease from running out
    SmpClient& client = client_for(*find(manager));
    const wire::SmInfoWithCard question{self};
    const Result<wire::SmInfoWithCard> answer =
        co_await client.send(wire::Method::get, *target, 0, question, patience);
    if (answer && answer->info.guid == manager && answer->info.state <= wire::SmState::master) {
        note_answer(*answer);
        co_return;
    }
    // The kernel clears IsSM when a manager dies, which tells a dead one from a busy one at once.
    const Result<wire::PortInfo> port = co_await client.get<wire::PortInfo>(*target, 0, Patience::brief);
    const bool is_its_port = port && find(manager) != nullptr && port->lid == find(manager)->lid;
    note_silence(manager, is_its_port && !port->capabilities.has(wire::Capability::is_sm));
}

void Roster::note_answer(const wire::SmInfoWithCard& answer) {
    ManagerRecord* record = record_of(answer.info.guid);
    if (record == nullptr) return;
    const Lid lid = record->lid;
    *record = credentials_.examine(answer);
    record->lid = lid;
    record->last_heard = loop_.now();
    places_[record->guid].was_heard = true;
    std::ranges::sort(records_, outranks);
}

void Roster::note_silence(Guid manager, bool is_gone) {
    ManagerRecord* record = record_of(manager);
    if (record == nullptr) return;
    const Duration patience = record->kin == Kin::foreign ? foreign_master_timeout_ : master_timeout_;
    // One miss proves nothing after a gap in which this manager did not ask.
    const bool is_overdue =
        record->presence != Presence::answering && loop_.now() >= record->last_heard + patience;
    record->presence = is_overdue ? Presence::given_up : Presence::silent;
    if (is_gone) record->presence = Presence::gone;
}

Task<Result<>> Roster::tell(Guid manager, wire::SmControl control, wire::SmInfoWithCard self) {
    const std::optional<Target> target = target_of(manager);
    if (!target) co_return fail(ErrorCode::unavailable, "it is no longer on the fabric");
    const Result<wire::SmInfoWithCard> answer =
        co_await smp_.set(*target, static_cast<std::uint32_t>(control), self);
    if (!answer) co_return fail(answer.error());
    co_return Result<>{};
}

void Roster::assume_master(Guid manager) {
    if (ManagerRecord* record = record_of(manager)) record->state = wire::SmState::master;
}

}  // namespace weft::sm
