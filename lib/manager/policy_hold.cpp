#include "manager/policy_hold.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "policy/hold.hpp"

namespace weft::manager {
namespace {

using election::PeerKind;
using election::SmRecord;
using fabric::PortIndex;

constexpr std::size_t most_differences_named = 6;

bool is_tenants(PKey key) {
    return key.base() != default_partition;
}

bool is_set_by_a_policy(PKey key) {
    return key != default_partition.as_full();
}

bool is_managers(const fabric::Port& port) {
    return port.is_listed_manager || port.capabilities.has(wire::Capability::is_sm);
}

// The switch that the port is part of or cabled to, or else the manager's own node.
Guid access_node_of(const fabric::Fabric& fabric, PortIndex port) {
    for (const PortIndex end : {port, fabric[port].peer.value_or(port)}) {
        if (fabric.node_of(end).is_switch()) return fabric.node_of(end).guid;
    }
    return fabric.node_of(*fabric.manager_port()).guid;
}

std::set<Guid> access_nodes_of(const fabric::Fabric& fabric) {
    std::set<Guid> access_nodes{access_node_of(fabric, *fabric.manager_port())};
    for (const fabric::NodeIndex node : fabric.switches()) access_nodes.insert(fabric[node].guid);
    return access_nodes;
}

// A manager's port is a full member of the default partition under any policy.
bool is_open(const fabric::Snapshot& seen) {
    const fabric::Fabric& fabric = *seen.fabric;
    return !partition::shows_key(seen, is_set_by_a_policy) &&
           std::ranges::any_of(fabric.end_ports(), [&](PortIndex port) {
               return !fabric.node_of(port).is_switch() && fabric[port].is_active() &&
                      !is_managers(fabric[port]);
           });
}

struct Comparison {
    sm::SnapshotPtr seen;
    std::shared_ptr<const state::Assignments> assignments;
    std::set<Guid> managers;
    std::set<Guid> checked;
    bool is_in_doubt = false;  // then only the ports themselves can vouch for the policy

    // In words.
    std::vector<std::string> differences_from(const partition::Intent& intent) const {
        const fabric::Fabric& fabric = *seen->fabric;
        const partition::KeyRecords none;
        std::vector<std::string> words;
        for (const auto& [port, extra, missing] :
             find_mismatches(*seen, intent, is_in_doubt ? none : assignments->key_records, managers)) {
            if (!is_in_doubt && checked.contains(access_node_of(fabric, port))) continue;
            const auto add = [&, label = port_label(fabric, port)](std::string_view verb, PKey key) {
                const config::Partition* known = partition_with_key(intent.policy, key);
                words.push_back(fmt::format("{} {} {}{}", label, verb, key,
                                            known != nullptr ? " of " + known->name : ""));
            };
            for (const PKey key : extra) add("has", key);
            for (const PKey key : missing) add("lacks", key);
        }
        if (is_in_doubt && words.empty()) {
            for (const std::string& member : policy::unconfirmed_members(intent, *seen, assignments->leases))
                words.push_back("no running port confirms " + member);
        }
        return words;
    }
};

}  // namespace

void PolicyHold::load() {
    had_leases_ = !core_.replica.assignments.all()->leases.empty();
    if (core_.replica.marks.get().has_claim && core_.state().revision->number == 0)
        core_.replica.marks.await(state::lost_entries);
    core_.replica.marks.save();
}

void PolicyHold::follow(const SmRecord& leader) {
    checked_.clear();
    found_.reset();
    differences_.reset();
    if (!leader.is_master() || leader.presence != election::Presence::answering) return;
    state::RecoveryFlags marks = core_.replica.marks.get();
    if (leader.applies_policy) marks.awaited.insert(leader.guid);
    if (leader.kind != PeerKind::peer) marks.has_claim = false;
    // It is sent nothing, and could not even open the ports.
    if (leader.has_claim && !leader.is_enrolled) marks.is_on_hold = true;
    core_.replica.marks.set(std::move(marks));
}

void PolicyHold::begin_term() {
    is_first_sweep_ = true;
    core_.replica.begin_term();
    predecessor_ = core_.election().take_predecessor();
    const bool is_in_step =
        predecessor_ && (predecessor_->kind == PeerKind::peer
                             ? core_.state().includes(predecessor_->head)
                             : predecessor_->kind == PeerKind::foreign ||
                                   predecessor_->policy_digest == core_.election().self().policy_digest);
    if (!is_in_step) predecessor_.reset();
    if (predecessor_) core_.replica.marks.stop_awaiting(predecessor_->guid);
    for (const SmRecord& other : core_.election().others()) {
        if (other.kind == PeerKind::peer && !core_.state().includes(other.head))
            core_.replica.marks.await(other.guid);
    }
}

// Zero if nobody is known to have had it.
Guid PolicyHold::owner_of(Lid lid, const fabric::Fabric& fabric) const {
    if (const std::optional<PortIndex> port = fabric.find_end_port(lid)) return fabric[*port].guid;
    const std::vector<fabric::LidLease>& leases = core_.replica.assignments.all()->leases;
    const auto lease = std::ranges::find(leases, lid, &fabric::LidLease::lid);
    return lease != leases.end() ? lease->port : Guid{};
}

void PolicyHold::note_marks(const std::vector<sm::ForeignSmLid>& marks, const fabric::Snapshot& seen) {
    if (marks.empty()) return;
    const election::Election& election = core_.election();
    std::set<std::string> strangers;
    std::set<Guid> rewritten =
        access_nodes_of(*seen.fabric);  // by a stranger, which may have stopped half way
    for (const sm::ForeignSmLid& mark : marks) {
        const Guid master = owner_of(mark.master_sm_lid, *seen.fabric);
        if (master == election.self().guid) continue;
        former_managers_.insert(master);
        checked_.erase(mark.node);
        if (found_) found_ = std::make_shared<const partition::TablesByPort>();
        const SmRecord* record = election.find(master);
        const bool is_peer = record != nullptr && record->was_heard
                                 ? record->kind == PeerKind::peer
                                 : core_.state().managers.contains(master) || mark.has_our_m_key;
        // A listed manager leaves no M_Key, and its LID may never have been seen from here.
        const bool may_be_listed = master == Guid{}
                                       ? election.credentials().lists_other_than(election.own_port())
                                       : election.credentials().lists(master);
        const bool is_enrolled = is_peer || may_be_listed;
        if (is_enrolled &&
            !(predecessor_ && (predecessor_->guid == master || predecessor_->lid == mark.master_sm_lid)))
            core_.replica.marks.await(master);
        if (is_enrolled) rewritten.erase(mark.node);
        if (is_enrolled || !election.self().has_claim) continue;
        strangers.insert(master != Guid{} ? core_.name_of(master)
                                          : fmt::format("LID {}", mark.master_sm_lid));
    }
    if (strangers.empty()) return;
    // So the log explains what the stranger wrote, also to a later term.
    partition::KeyRecords records = partition::records_as_shown(seen);
    records.erase_if([&](const auto& entry) { return !rewritten.contains(entry.first.node); });
    core_.replica.assignments.remember({}, records);
    checked_.merge(rewritten);
    core_.events.record({.kind = "fabric_taken_back",
                         .level = LogLevel::warning,
                         .message = fmt::format("taking the fabric back from {}, which is not enrolled",
                                                fmt::join(strangers, ", "))});
}

const SmRecord* PolicyHold::present_awaited() const {
    for (const Guid manager : core_.replica.marks.get().awaited) {
        const SmRecord* other = core_.election().find(manager);
        if (other != nullptr && other->kind == PeerKind::peer &&
            other->presence <= election::Presence::silent && !core_.replica.has_met(manager))
            return other;
    }
    return nullptr;
}

// On a first start it may also add a doubt: tenants' keys or M_Keys that Weft may have left show a lost log.
bool PolicyHold::may_apply_unchecked(const fabric::Snapshot& seen, const policy::PolicyInForce& own,
                                     bool gives_m_keys, state::RecoveryFlags& marks) const {
    const bool is_first_start = core_.state().revision->number == 0 && !marks.has_claim;
    const bool has_m_keys = core_.subnet.has_seen_m_keys();
    if (partition::shows_key(seen, is_tenants) ||
        (is_first_start && has_m_keys && policy::has_tenants(own.intent.policy) &&
         partition::shows_key(seen, is_set_by_a_policy))) {
        const bool may_be_own = !gives_m_keys || has_m_keys;
        if (is_first_start && may_be_own && !had_leases_ && !predecessor_ && marks.awaited.empty())
            marks.awaited.insert(state::lost_entries);
        return false;
    }
    const SmRecord* peer = present_awaited();
    if (marks.is_on_hold || (peer != nullptr && !core_.state().includes(peer->head))) return false;
    if (!policy::has_tenants(own.intent.policy) && !marks.has_claim) return true;
    return marks.awaited.empty() && (is_first_start || is_open(seen));
}

// Returns the marks as it has stored them.
Task<state::RecoveryFlags> PolicyHold::compare(sm::SnapshotPtr seen, std::vector<policy::PolicyPtr> policies,
                                               state::RecoveryFlags marks) {
    Comparison comparison{seen, core_.replica.assignments.all(), former_managers_, checked_,
                          !marks.awaited.empty()};
    comparison.managers.insert(core_.state().managers.begin(), core_.state().managers.end());
    for (const PortIndex port : seen->fabric->end_ports()) {
        const fabric::Port& end = (*seen->fabric)[port];
        if (is_managers(end)) comparison.managers.insert(end.guid);
    }
    auto job = [comparison, policies] {
        std::vector<std::string> differences;
        for (const policy::PolicyPtr& policy : policies) {
            differences = comparison.differences_from(policy->intent);
            if (differences.empty()) break;
        }
        return differences;
    };
    const std::vector<std::string> differences = co_await compute_on(worker_, std::move(job));
    marks.is_on_hold = marks.is_on_hold || !differences.empty();
    differences_ = differences.empty() ? "" : ": " + listed(differences, most_differences_named);
    if (marks.is_on_hold) {
        if (marks.awaited.empty()) marks.awaited = possible_writers();
        core_.events.record({.kind = "policy_on_hold",
                             .level = LogLevel::error,
                             .message = "ports keep their P_Keys as they are, because " +
                                        doubt_in_words(marks) + *differences_});
    } else {
        marks.awaited.clear();
        note_as_checked(*seen);
    }
    core_.replica.marks.set(marks);
    co_return marks;
}

Task<> PolicyHold::review(sm::SnapshotPtr seen, std::vector<policy::PolicyPtr> policies, bool gives_m_keys) {
    // Another master may run a switch while it is out of reach, even one with this manager's LID.
    const auto has_checked_all = [&, &fabric = *seen->fabric] {
        const auto guid_of = [&](fabric::NodeIndex node) { return fabric[node].guid; };
        return fabric.switches().empty() ? checked_ == access_nodes_of(fabric)
                                         : std::ranges::equal(checked_, fabric.switches(), {}, {}, guid_of);
    };
    if (!has_checked_all()) {
        const std::set<Guid> access_nodes = access_nodes_of(*seen->fabric);
        std::erase_if(checked_, [&](Guid relay) { return !access_nodes.contains(relay); });
    }

    state::RecoveryFlags marks = core_.replica.marks.get();
    if (std::exchange(is_first_sweep_, false) &&
        may_apply_unchecked(*seen, *policies.back(), gives_m_keys, marks)) {
        marks.awaited.clear();
        note_as_checked(*seen);
    }
    core_.replica.marks.set(marks);
    const bool waits = present_awaited() != nullptr;
    const bool needs_checking =
        marks.is_on_hold ? !differences_ : !marks.awaited.empty() || is_on() || !has_checked_all();
    if (!waits && needs_checking) marks = co_await compare(seen, std::move(policies), std::move(marks));
    if (!waits && !marks.is_on_hold) {
        found_.reset();
        differences_.reset();
        co_return;
    }
    partition::TablesByPort found = found_ ? *found_ : partition::TablesByPort{};
    policy::note_found_keys(found, *seen);
    if (!found_ || found.size() != found_->size())
        found_ = std::make_shared<const partition::TablesByPort>(std::move(found));
}

// Of what the log does not explain.
std::set<Guid> PolicyHold::possible_writers() const {
    std::set<Guid> peers = core_.state().managers;
    std::erase_if(peers, [this](Guid peer) {
        return peer == core_.election().own_port() || core_.replica.has_met(peer);
    });
    return peers.empty() ? std::set{state::lost_entries} : peers;
}

void PolicyHold::note_as_checked(const fabric::Snapshot& seen) {
    std::set<Guid> access_nodes = access_nodes_of(*seen.fabric);
    for (const PortIndex port : seen.unread_keys) access_nodes.erase(access_node_of(*seen.fabric, port));
    checked_.merge(access_nodes);
}

void PolicyHold::release(const fabric::Fabric& fabric) {
    core_.replica.marks.set({.has_claim = core_.replica.marks.get().has_claim});
    checked_.merge(access_nodes_of(fabric));
    found_.reset();
    differences_.reset();
}

std::string PolicyHold::doubt_in_words(const state::RecoveryFlags& marks) const {
    if (marks.awaited.empty() || marks.awaited.contains(state::lost_entries))
        return "this manager's state is missing, old or damaged, or another manager has written";
    return fmt::format("the manager on {} may have made changes that this one lacks",
                       core_.name_of(*marks.awaited.begin()));
}

std::optional<Problem> PolicyHold::problem() const {
    if (!is_on()) return std::nullopt;
    const SmRecord* peer = present_awaited();
    return Problem{
        "policy_on_hold",
        fmt::format("ports keep their P_Keys as they are, because {}; `weftctl accept files` or `weftctl "
                    "accept ports` "
                    "ends that, and --dry-run shows what each would change",
                    peer != nullptr ? fmt::format("the log of the manager on {} has yet to arrive",
                                                  core_.name_of(peer->guid))
                                    : doubt_in_words(core_.replica.marks.get()) + differences_.value_or(""))};
}

}  // namespace weft::manager
