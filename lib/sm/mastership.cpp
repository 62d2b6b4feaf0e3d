// The subnet manager among other managers: passing the fabric on, and what it finds when it takes one over.
#include <algorithm>
#include <utility>

#include "base/problem_log.hpp"
#include "fabric/names.hpp"
#include "sm/manager_problems.hpp"
#include "sm/subnet_manager.hpp"

namespace weft::sm {
namespace {

Result<ManagerRecord> named_successor(const fabric::Fabric& fabric, std::span<const ManagerRecord> others,
                                      const std::string& name) {
    const fabric::PortIndex port = fabric.end_port_of(WEFT_TRY(resolve_port(fabric, name)));
    const auto found = std::ranges::find(others, fabric[port].guid, &ManagerRecord::guid);
    if (found == others.end())
        return fail(ErrorCode::not_found, "no other manager runs on {}", port_label(fabric, port));
    if (!found->takes_part() || found->state != wire::SmState::standby || !found->has_policy())
        return fail(ErrorCode::conflict,
                    "the manager on {} is not a standby that can take over; see weftctl status",
                    port_label(fabric, port));
    return *found;
}

Result<ManagerRecord> choose_successor(const fabric::Fabric& fabric, const Election& election,
                                       const HandoverRequest& request) {
    const std::vector<ManagerRecord> others = election.others();
    const ManagerRecord* best = best_successor(election.self(), others);
    if (!request.to && best == nullptr)
        return fail(ErrorCode::not_found, "there is no standby to hand over to");
    const ManagerRecord successor =
        request.to ? WEFT_TRY(named_successor(fabric, others, *request.to)) : *best;
    if (request.force || successor.kin == Kin::foreign || would_keep_policy(election.self(), successor))
        return successor;
    return fail(
        ErrorCode::conflict, "the standby on {} {}, and would write its own; --force hands over all the same",
        manager_label(fabric, successor.guid),
        successor.kin == Kin::peer ? "does not have this manager's policy yet" : "has another policy");
}

// The keys that a port can use: those of its own table that its guard lets through.
std::optional<fabric::PKeyTable> keys_in_effect(const Inventory& inventory, PortId id) {
    const Device& device = inventory[id.node];
    const std::optional<PortId> guard = device.is_switch() ? std::nullopt : device[id.number].far.peer;
    std::optional<fabric::PKeyTable> filter;
    if (guard && inventory[guard->node].is_switch() &&
        inventory[guard->node].pkey_capacity_of(guard->number) > 0 &&
        inventory[guard->node].knows_keys_of(guard->number))
        filter = inventory[guard->node].keys_of(guard->number);
    // A port that has just come up may have forgotten its table, and a guard may never have been given one.
    const bool has_run = device.is_switch() || device[id.number].is_active();
    if (filter == fabric::PKeyTable::default_only()) filter.reset();
    if (!has_run || !device.knows_keys_of(id.number) || device.pkey_capacity_of(id.number) == 0)
        return filter;

    const fabric::PKeyTable own = device.keys_of(id.number);
    std::vector<PKey> keys;
    std::ranges::copy_if(own.entries(), std::back_inserter(keys),
                         [&](PKey key) { return !filter || filter->key_for(key); });
    return fabric::PKeyTable{std::move(keys)};
}

// Whom the port and its switch name as their manager. A host's owner can write what the host says.
std::vector<Lid> last_managers_of(const Inventory& inventory, PortId id) {
    const PortRecord& port = inventory[id];
    const bool has_switch = port.far.peer && inventory[port.far.peer->node].is_switch();
    std::vector<Lid> managers;
    const auto ask = [&](const PortRecord& witness) {
        if (witness.info && is_unicast(witness.info->sm_lid)) managers.push_back(witness.info->sm_lid);
    };
    if (has_switch) ask(inventory[PortId{port.far.peer->node, PortNumber{0}}]);
    if (!has_switch || port.is_active()) ask(port);
    return managers;
}

}  // namespace

std::vector<wire::SmInfo> SubnetManager::managers() const {
    std::vector<wire::SmInfo> all{election_.credentials().present(election_.self()).info};
    for (const ManagerRecord& other : election_.others()) {
        if (other.presence == Presence::answering)
            all.push_back({.guid = other.guid,
                           .activity = other.activity,
                           .priority = other.priority,
                           .state = other.state});
    }
    return all;
}

void SubnetManager::review_managers() {
    std::vector<Problem> problems;
    if (!only_observes_) problems = manager_problems(*snapshot_->fabric, election_);
    log_problem_changes(log_, manager_problems_, problems);
    manager_problems_ = std::move(problems);
    if (on_managers_) on_managers_();
}

InheritedKeys SubnetManager::keys_left_by_unknown_policies(const fabric::Fabric& fabric) {
    InheritedKeys inherited;
    if (!secrets_.shared) return inherited;
    const fabric::Port& own_port = fabric[*fabric.manager_port()];
    const std::vector<fabric::LidLease>& leases = memory_.memory()->leases;
    // A port that has rebooted has no LID yet.
    const auto lease = own_port.lid == Lid{}
                           ? std::ranges::find(leases, own_port.guid, &fabric::LidLease::port)
                           : leases.end();
    const Lid own_lid = lease != leases.end() ? lease->lid : own_port.lid;
    std::set<Guid> looked_at;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const Guid guid = fabric[port].guid;
        const PortId id = fabric.id_of(port);
        const bool is_own_in_doubt = cleared_own_ports_ && cleared_own_ports_->insert(guid).second;
        const auto is_known = [&](Lid manager) {
            // A port that turns up after the takeover may be from a split, whose changes were dropped.
            return manager == own_lid ? !is_own_in_doubt : !plan_ && election_.knows_policy_of(manager);
        };
        const std::vector<Lid> managers = last_managers_of(inventory_, id);
        const bool needs_a_look =
            !std::ranges::all_of(managers, is_known) && !inherited_ports_.contains(guid);
        if (auto keys = needs_a_look ? keys_in_effect(inventory_, id) : std::nullopt)
            inherited[guid] = *std::move(keys);
        // What this manager grants it from now on is its own doing.
        if (std::cmp_less(std::ranges::count(managers, own_lid), managers.size()) &&
            (!needs_a_look || inventory_[id.node].knows_keys_of(id.number)))
            looked_at.insert(guid);
    }
    inherited_ports_ = std::move(looked_at);
    election_.forget_predecessor();
    return inherited;
}

Task<Result<ManagerRecord>> SubnetManager::hand_over(HandoverRequest request) {
    return see_through(loop_, commands_, hand_over_in_turn(std::move(request)));
}

Task<Result<ManagerRecord>> SubnetManager::hand_over_in_turn(HandoverRequest request) {
    const Turns::Turn turn = co_await command_turns_.take();
    if (role() != Role::master)
        co_return fail(ErrorCode::unavailable, "only a master can hand over, and this manager is {}",
                       to_string(role()));
    co_await election_.ask_standbys();
    Result<ManagerRecord> successor = choose_successor(*snapshot_->fabric, election_, request);
    if (!successor || request.dry_run) co_return successor;

    election_.order_handover(successor->guid);
    co_await run_pass("handover for " + request.requested_by, false);
    election_.order_handover(std::nullopt);
    if (election_.leader() == nullptr || election_.leader()->guid != successor->guid)
        co_return fail(ErrorCode::timeout,
                       "the standby on {} did not take the fabric; weftctl events says why",
                       manager_label(*snapshot_->fabric, successor->guid));
    co_return successor;
}

Task<> SubnetManager::resign() {
    halt();
    if (election_.state() != wire::SmState::master) co_return;
    co_await election_.ask_standbys();
    const std::vector<ManagerRecord> others = election_.others();
    if (const ManagerRecord* successor = best_successor(election_.self(), others))
        co_await election_.hand_over(successor->guid);
}

}  // namespace weft::sm
