// The subnet manager among tenants: what it does with their traps, and what it says of its own defences.
#include <algorithm>

#include "sm/subnet_manager.hpp"
#include "wire/bad_m_key.hpp"

namespace weft::sm {
namespace {

// A key that was wrong for one port may be right for another.
wire::Mad without_tried_m_key(wire::Mad trap) {
    const auto notice = trap.payload<wire::Notice>();
    if (!notice.is_generic || notice.number != wire::TrapNumber::bad_m_key) return trap;
    auto details = trap.payload<wire::BadMKey>();
    details.m_key = 0;
    trap.set_payload(details);
    return trap;
}

// The well-known SA key counts from any full member of the default partition.
bool trusts_an_ordinary_host(const fabric::Snapshot& snapshot) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    return std::ranges::any_of(fabric.end_ports(), [&](fabric::PortIndex port) {
        return !fabric.node_of(port).is_switch() && port != fabric.manager_port() &&
               !fabric[port].is_listed_manager &&
               (*snapshot.keys)[port].index_of(default_partition.as_full());
    });
}

}  // namespace

void SubnetManager::take_trap(const mad::Packet& trap) {
    const fabric::Fabric& fabric = *snapshot_->fabric;
    mad::Packet repress{trap.peer, response_to(trap.mad)};
    // The local port's own traps come with no source LID.
    if (repress.peer.lid == Lid{} && fabric.manager_port())
        repress.peer.lid = fabric[*fabric.manager_port()].lid;
    if (trap.mad.header().attribute == wire::AttributeId::notice &&
        traps_.read(trap.mad, repress.peer.lid, fabric, loop_.now())) {
        agenda_changed_.notify_all();
        if (on_trap_) on_trap_(without_tried_m_key(trap.mad));
    }
    // With the wrong key it would only raise another trap. And a key must go by LID, which is what was
    // checked.
    const std::optional<std::uint64_t> m_key = m_keys_.key_at(repress.peer.lid);
    if (!m_key || (*m_key != 0 && trap.mad.header().mad_class != wire::MadClass::subnet)) return;
    put_m_key(repress.mad, *m_key);
    dispatcher_.respond(repress);
}

Task<> SubnetManager::review_m_keys() {
    using enum MKeyKeeper::Duty;
    if (election_.state() != wire::SmState::master) return m_keys_.review(none);
    return m_keys_.review(charge_ == Charge::none ? elected : master);
}

Task<> SubnetManager::renew_leases() {
    if (charge_ == Charge::none) co_return;
    const PollResult result = co_await m_keys_.renew_leases();
    if (result == PollResult::changed) agenda_.soon(loop_.now(), "change found while renewing leases");
}

std::optional<Problem> SubnetManager::lack_of_protection() const {
    std::vector<std::string> missing;
    if (!m_keys_.settings().m_keys) missing.emplace_back("protection.m_keys");
    if (m_keys_.settings().m_key_level != hidden_m_key) missing.emplace_back("protection.m_key_level 1");
    if (settings_.managers.empty()) missing.emplace_back("sm.managers");
    if (secrets_.sa_key == config::well_known_key && trusts_an_ordinary_host(*snapshot_))
        missing.emplace_back("sa_key in secrets.yaml");
    if (missing.empty()) return std::nullopt;
    return Problem{"unprotected",
                   fmt::format("the fabric is unprotected against root on tenants' hosts; set {}",
                               fmt::join(missing, ", ")),
                   Problem::Severity::warning};
}

std::vector<Problem> SubnetManager::protection_problems() const {
    if (role() != Role::master && role() != Role::standby) return {};
    std::vector<Problem> problems =
        role() == Role::master ? m_keys_.problems(*snapshot_->fabric) : m_keys_.problems_of_a_standby();
    // A node's GUID is easily taken for that of its port.
    const Guid own = election_.self().guid;
    if (!settings_.managers.empty() && std::ranges::count(settings_.managers, own) == 0) {
        problems.push_back({"unlisted_here",
                            fmt::format("sm.managers lacks this manager's own port, {}, so managers with the "
                                        "same list ignore this one",
                                        own),
                            Problem::Severity::warning});
    }
    if (role() != Role::master || !has_tenants_) return problems;
    if (std::optional<Problem> lack = lack_of_protection()) problems.push_back(*std::move(lack));
    return problems;
}

}  // namespace weft::sm
