#include "manager/standbys.hpp"

namespace weft::manager {

using election::PeerKind;
using election::Presence;

void Standbys::start() {
    state::Replicator& replicator = core_.replicator;
    core_.replica.log.listen([this, &replicator](std::span<const state::Entry> entries) {
        replicator.send(entries);
        policy_.follow();
    });
    core_.replica.assignments.listen(
        [&replicator](const state::Assignments& changes) { replicator.send(changes); });
    core_.replica.marks.listen([&replicator] { replicator.send(state::Assignments{}); });
    administrator_.listen_to_journal(
        [&replicator](const auto& name, const auto& row) { replicator.send(name, row); });
}

void Standbys::review() {
    std::vector<state::Standby> standbys;
    for (const election::SmRecord& other : core_.election().others()) {
        const bool stands_by = other.kind == PeerKind::peer && !other.is_master() &&
                               other.state != wire::SmState::discovering &&
                               other.presence <= Presence::silent;
        if (stands_by && core_.subnet.role() == sm::Role::master)
            standbys.push_back({other.guid, other.has_copy ? std::nullopt : std::optional{other.last_heard}});
    }
    core_.replicator.review(standbys, core_.election().time_of_trust());
    const fabric::Fabric& fabric = *core_.subnet.snapshot()->fabric;
    for (const Guid peer : core_.state().managers) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(peer);
        if (port && !fabric[*port].capabilities.has(wire::Capability::is_sm) &&
            core_.election().find(peer) == nullptr)
            core_.replicator.note_stop(peer);
    }
}

std::optional<mad::Address> Standbys::address_of(Guid standby) const {
    const sm::SnapshotPtr snapshot = core_.subnet.snapshot();
    const std::optional<fabric::PortIndex> port = snapshot->fabric->find_end_port(standby);
    if (!port || !is_unicast(snapshot->fabric->lid_of(*port))) return std::nullopt;
    return mad::Address::general_services(snapshot->fabric->lid_of(*port), snapshot->default_pkey_index);
}

state::Meeting Standbys::meeting_with(Guid standby) const {
    const policy::PolicyPtr in_force = policy_.policy();
    return {own_port(), standby, core_.name_of(standby), core_.election().self().applies_policy,
            in_force ? in_force->intent.hosts : partition::HostDirectory{}};
}

std::optional<Guid> Standbys::master() const {
    return core_.election().follows_peer() ? std::optional{core_.election().leader()->guid} : std::nullopt;
}

std::vector<Problem> Standbys::problems() const {
    std::vector<std::string> cases;
    for (const auto& [standby, lag] : core_.replicator.long_lags())
        cases.push_back(fmt::format("{} ({})", core_.name_of(standby), lag));
    std::vector<Problem> problems;
    report(problems, {"standby_behind", "standbys do not have this manager's state, and could not take over"},
           cases);
    return problems;
}

}  // namespace weft::manager
