#include "manager/handover.hpp"

#include <algorithm>

#include "base/run_to_end.hpp"

namespace weft::manager {
namespace {

using election::PeerKind;
using election::SmRecord;

constexpr Duration usual_patience = 3s;
constexpr Duration patience_when_stopping = 150ms;
constexpr Duration pause_between_questions = 20ms;
constexpr unsigned sweeps_to_remove_m_keys = 3;

}  // namespace

Task<Result<SmRecord>> Handover::order(sm::HandoverRequest request) {
    Plan plan{
        .patience = usual_patience, .force = request.force, .dry_run = request.dry_run, .is_ordered = true};
    if (request.to) {
        const sm::SnapshotPtr snapshot = core_.subnet.snapshot();
        const Result<fabric::PortIndex> port = resolve_port(*snapshot->fabric, *request.to);
        if (!port) co_return fail(port.error());
        plan.to = (*snapshot->fabric)[snapshot->fabric->end_port_of(*port)].guid;
    }
    co_return co_await run_to_end(core_.loop, tasks_, carry_out(plan));
}

void Handover::fail_back(Guid standby) {
    if (tasks_.size() == 0 && core_.subnet.role() == sm::Role::master) tasks_.spawn(fail_back_to(standby));
}

Task<> Handover::fail_back_to(Guid standby) {
    const Plan plan{.to = standby, .patience = usual_patience};
    const Result<SmRecord> successor = co_await carry_out(plan);
    if (!successor && core_.subnet.role() == sm::Role::master) core_.election().put_off_failing_back();
}

Task<> Handover::resign() {
    const Plan plan{.patience = patience_when_stopping, .force = true};
    co_await carry_out(plan);
    core_.subnet.halt();
}

bool Handover::is_in_step(const SmRecord& standby) const {
    return would_keep_policy(core_.election().self(), standby) &&
           (standby.kind != PeerKind::peer || standby.head == core_.state().head);
}

Result<SmRecord> Handover::choose(const Plan& plan) const {
    const bool has_tenants = core_.election().credentials().has_tenants;
    std::vector<SmRecord> others = core_.election().others();
    if (plan.to) std::erase_if(others, [&](const SmRecord& other) { return other.guid != *plan.to; });
    if (others.empty() && plan.to)
        return fail(ErrorCode::not_found, "no other manager runs on {}", core_.name_of(*plan.to));
    std::ranges::stable_sort(others, {}, [&](const SmRecord& other) {
        return std::pair{!could_take_over(other, has_tenants), !is_in_step(other)};
    });
    if (!others.empty() && could_take_over(others.front(), has_tenants)) return others.front();
    if (!others.empty() && has_tenants && !others.front().is_enrolled)
        return fail(ErrorCode::conflict,
                    "the manager on {} is not enrolled; weftctl status says how to enrol it",
                    core_.name_of(others.front().guid));
    if (!plan.to) return fail(ErrorCode::not_found, "there is no standby to hand over to");
    return fail(ErrorCode::conflict,
                "the manager on {} is not a standby that can take over; see weftctl status",
                core_.name_of(*plan.to));
}

Task<Result<SmRecord>> Handover::carry_out(Plan plan) {
    const auto fail_as_no_master = [this] {
        return fail(ErrorCode::unavailable, "only a master can hand over, and this manager is {}",
                    to_string(core_.subnet.role()));
    };
    if (core_.subnet.role() != sm::Role::master) co_return fail_as_no_master();
    const Turns::Turn pause = co_await commits_.pause(plan.patience);
    Result<SmRecord> successor;
    for (const TimePoint deadline = core_.loop.now() + plan.patience;;) {
        co_await core_.election().ask_standbys();
        successor = choose(plan);
        if (!successor || successor->kind != PeerKind::peer || is_in_step(*successor) ||
            core_.loop.now() >= deadline)
            break;
        co_await sleep_for(core_.loop, pause_between_questions);
    }
    if (core_.subnet.role() != sm::Role::master) co_return fail_as_no_master();
    if (!successor) co_return successor;
    const std::string name = core_.name_of(successor->guid);
    if (!plan.force && successor->kind != PeerKind::foreign && !is_in_step(*successor)) {
        co_return fail(ErrorCode::conflict, "the standby on {} {}; --force hands over all the same", name,
                       successor->kind == PeerKind::peer ? "does not have this manager's policy yet"
                                                         : "has another policy");
    }
    if (plan.dry_run) co_return successor;

    Turns::Turn suspension;
    if (successor->kind != PeerKind::peer) suspension = co_await protection_.suspend_m_keys();
    for (unsigned sweeps = 0; suspension && core_.subnet.has_m_keys(); ++sweeps) {
        if (sweeps == sweeps_to_remove_m_keys) {
            core_.subnet.request_sweep("a handover has failed");
            co_return fail(
                ErrorCode::timeout,
                "the M_Keys of some ports could not be cleared, and the manager on {} does not know them",
                name);
        }
        co_await core_.subnet.run_sweep("removing M_Keys for a handover", sweeps > 0);
    }
    // This manager may be gone before it sees its successor lead.
    core_.replica.marks.await(successor->guid);
    co_await core_.replica.marks.flush();
    if (core_.subnet.role() != sm::Role::master) co_return fail_as_no_master();
    const Result<> taken = co_await core_.election().hand_over(successor->guid, plan.is_ordered);
    if (taken) co_return successor;
    if (taken.error().code == ErrorCode::refused) core_.replica.marks.stop_awaiting(successor->guid);
    co_return fail(ErrorCode::timeout, "the standby on {} did not take the fabric: {}", name,
                   taken.error().message);
}

}  // namespace weft::manager
