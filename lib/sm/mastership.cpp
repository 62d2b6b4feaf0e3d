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
    if (election_.follows_peer())
        key_inheritance_.note_master(election_.knows_policy_of(election_.leader()->lid));
    std::vector<Problem> problems;
    if (!only_observes_) problems = manager_problems(*snapshot_->fabric, election_);
    log_problem_changes(log_, manager_problems_, problems);
    manager_problems_ = std::move(problems);
    if (on_managers_) on_managers_();
}

InheritedKeys SubnetManager::keys_left_by_unknown_policies(const fabric::Fabric& fabric) {
    if (!secrets_.shared) return {};
    const fabric::Port& own_port = fabric[*fabric.manager_port()];
    const std::vector<fabric::LidLease>& leases = memory_.memory()->leases;
    // A port that has rebooted has no LID yet.
    const auto lease = own_port.lid == Lid{}
                           ? std::ranges::find(leases, own_port.guid, &fabric::LidLease::port)
                           : leases.end();
    const Lid own_lid = lease != leases.end() ? lease->lid : own_port.lid;
    // A port that turns up after the takeover may be from a split, whose changes were dropped.
    const auto knows_policy_of = [&](Lid manager) { return !plan_ && election_.knows_policy_of(manager); };
    InheritedKeys inherited = key_inheritance_.take(inventory_, fabric, own_lid, knows_policy_of);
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
