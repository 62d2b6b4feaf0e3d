#include "election/remote_sm_table.hpp"

#include <algorithm>

#include "election/transitions.hpp"

namespace weft::election {

void RemoteSmTable::configure(const config::SmSettings& settings) {
    for (mad::SmpClient* client : {&smp_, &smp_for_strangers_}) {
        client->set_limits({.window = 4,
                            .window_per_gate = 4,
                            .timeout = settings.smp_timeout,
                            .retries = settings.smp_retries});
    }
    master_timeout_ = settings.master_timeout;
    foreign_master_timeout_ = settings.foreign_master_timeout;
}

const SmRecord* RemoteSmTable::find(Guid manager) const {
    const auto found = std::ranges::find(records_, manager, &SmRecord::guid);
    return found != records_.end() ? &*found : nullptr;
}

SmRecord* RemoteSmTable::record_of(Guid manager) {
    const auto found = std::ranges::find(records_, manager, &SmRecord::guid);
    return found != records_.end() ? &*found : nullptr;
}

void RemoteSmTable::review_standings() {
    for (SmRecord& record : records_) credentials_.classify(record);
}

void RemoteSmTable::follow_subnet(std::set<Guid> askers) {
    std::vector<Guid> ports = subnet_.other_sm_ports();
    for (const Guid port : ports) askers.erase(port);
    std::ranges::copy_if(askers, std::back_inserter(ports),
                         [this](Guid port) { return subnet_.find(port).has_value(); });
    std::ranges::stable_sort(ports, {}, [this](Guid port) {
        return std::pair{!credentials_.knows(port), !ports_.contains(port)};
    });
    ports.resize(std::min(ports.size(), most_managers));
    // Behind a silent link it may be there, and it or a switch overloaded.
    std::erase_if(records_, [&](const SmRecord& record) {
        const std::optional<mad::Target>& way = ports_[record.guid].target;
        const bool may_be_there =
            record.presence <= Presence::silent && way && subnet_.crosses_silent_link(way->route);
        return std::ranges::count(ports, record.guid) == 0 && !may_be_there;
    });
    std::erase_if(ports_, [this](const auto& entry) { return find(entry.first) == nullptr; });
    const Lid master_sm_lid = subnet_.own_port()->info.sm_lid;
    for (const Guid port : ports) {
        const Lid lid = subnet_.find(port)->info.lid;
        const bool runs_the_fabric = is_unicast(lid) && lid == master_sm_lid;
        if (find(port) == nullptr) {
            credentials_.classify(records_.emplace_back(
                SmRecord{.guid = port,
                         .state = runs_the_fabric ? wire::SmState::master : wire::SmState::not_active,
                         .presence = Presence::silent,
                         .last_heard = loop_.now()}));
        }
        port_of(port);
    }
    std::ranges::sort(records_, outranks);
}

void RemoteSmTable::clear() {
    records_.clear();
    ports_.clear();
}

// Null if no path to it was ever known.
const EndPort* RemoteSmTable::port_of(Guid manager) {
    if (find(manager) == nullptr) return nullptr;
    EndPort& known = ports_[manager];
    const std::optional<EndPort> port = subnet_.find(manager);
    if (port && port->target && port->info.state != wire::PortState{}) known = *port;
    record_of(manager)->lid = known.info.lid;
    return known.target ? &known : nullptr;
}

// One quick try comes first, so that a dead manager is not waited for through all the retries.
Task<> RemoteSmTable::ask(Guid manager, wire::SmInfo self, mad::Patience patience) {
    std::optional<Presence> presence = Presence::silent;
    if (patience == mad::Patience::usual) presence = co_await try_to_ask(manager, self, mad::Patience::brief);
    if (presence == Presence::silent) presence = co_await try_to_ask(manager, self, patience);
    if (presence && presence != Presence::answering) note_silence(manager, presence == Presence::gone);
}

// Nothing if there is no path to it.
Task<std::optional<Presence>> RemoteSmTable::try_to_ask(Guid manager, wire::SmInfo self,
                                                        mad::Patience patience) {
    if (port_of(manager) == nullptr) co_return std::nullopt;
    mad::Target target = *port_of(manager)->target;
    target.m_key = 0;  // a Get needs none, and the right one would keep the port's lease from running out
    const SmRecord& record = *find(manager);
    const bool may_lead = record.is_enrolled ||
                          (record.standing != Standing::unlisted && (record.is_master() || record.was_heard));
    mad::SmpClient& client = may_lead ? smp_ : smp_for_strangers_;
    const wire::ExtendedSmInfo question{self};
    const Result<wire::ExtendedSmInfo> answer =
        co_await client.send(wire::Method::get, target, 0, question, patience);
    if (answer && answer->info.guid == manager && answer->info.state <= wire::SmState::master) {
        note_answer(*answer);
        co_return Presence::answering;
    }
    // The kernel clears IsSM when a manager dies, which tells a dead one from a busy one at once.
    const Result<wire::PortInfo> port = co_await client.get<wire::PortInfo>(target, 0, mad::Patience::brief);
    const bool is_its_port = port && find(manager) != nullptr && port->lid == find(manager)->lid;
    co_return is_its_port && !port->capabilities.has(wire::Capability::is_sm) ? Presence::gone
                                                                              : Presence::silent;
}

void RemoteSmTable::note_answer(const wire::ExtendedSmInfo& answer) {
    SmRecord* record = record_of(answer.info.guid);
    if (record == nullptr) return;
    const Lid lid = record->lid;
    *record = credentials_.examine(answer);
    record->lid = lid;
    record->last_heard = loop_.now();
    std::ranges::sort(records_, outranks);
}

// One miss proves nothing after a gap in which this manager did not ask.
bool RemoteSmTable::is_overdue(const SmRecord& record) const {
    const bool is_weft =
        record.was_heard ? record.kind != PeerKind::foreign : credentials_.known_peers.contains(record.guid);
    const Duration patience = is_weft ? master_timeout_ : foreign_master_timeout_;
    return record.presence != Presence::answering && loop_.now() >= record.last_heard + patience;
}

bool RemoteSmTable::give_up_on_overdue() {
    const auto overdue = std::ranges::find_if(records_, [this](const SmRecord& record) {
        return record.presence == Presence::silent && is_overdue(record);
    });
    if (overdue != records_.end()) overdue->presence = Presence::given_up;
    return overdue != records_.end();
}

void RemoteSmTable::note_silence(Guid manager, bool is_gone) {
    SmRecord* record = record_of(manager);
    if (record == nullptr) return;
    record->presence = is_overdue(*record) ? Presence::given_up : Presence::silent;
    if (is_gone) record->presence = Presence::gone;
}

Task<Result<>> RemoteSmTable::tell(Guid manager, wire::SmControl control, wire::ExtendedSmInfo self) {
    const EndPort* port = port_of(manager);
    if (port == nullptr) co_return fail(ErrorCode::unavailable, "it is no longer on the fabric");
    mad::Target target = *port->target;
    // A standby opens no port, but has to acknowledge a handover.
    if (port->is_locked && find(manager)->kind == PeerKind::peer && credentials_.secrets.shared)
        target.m_key = derive_m_key(*credentials_.secrets.shared, manager,
                                    port->node_type == wire::NodeType::switch_node);
    const Result<wire::ExtendedSmInfo> answer =
        co_await smp_.set(target, static_cast<std::uint32_t>(control), self);
    if (!answer) co_return fail(answer.error());
    co_return Result<>{};
}

void RemoteSmTable::assume(Guid manager, wire::SmState state) {
    if (SmRecord* record = record_of(manager)) record->state = state;
}

}  // namespace weft::election
