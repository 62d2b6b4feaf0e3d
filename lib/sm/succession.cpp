#include "sm/succession.hpp"

#include <algorithm>

namespace weft::sm {
namespace {

using wire::SmState;
using Action = Verdict::Action;
using Managers = std::span<const ManagerRecord>;

// OpenSM needs most of a minute to notice that its master is gone. Should it be wanted, it is handed the
// fabric later.
constexpr Duration longest_wait_for_a_standby = 1500ms;
constexpr Duration longest_wait_for_a_discovery = 2min;

const ManagerRecord* first_of(Managers managers, const auto& fits) {
    const auto found = std::ranges::find_if(managers, fits);
    return found != managers.end() ? &*found : nullptr;
}

bool has_newer_policy(const ManagerRecord& other, const ManagerRecord& self) {
    return other.kin == Kin::peer && other.has_policy() && other.stamp.changes > self.stamp.changes;
}

// Between peers the newer policy comes before rank. The other gets it as a standby, and then its turn.
bool comes_before(const ManagerRecord& other, const ManagerRecord& self) {
    if (other.kin == Kin::peer && other.stamp.changes != self.stamp.changes)
        return has_newer_policy(other, self);
    return outranks(other, self);
}

bool is_ready_standby(const ManagerRecord& other) {
    return other.takes_part() && other.state == SmState::standby && other.has_policy();
}

Verdict judge_as_master(const ManagerRecord& self, Managers others, const Circumstances& circumstances) {
    const auto is_rival = [](const ManagerRecord& other) { return other.takes_part() && other.is_master(); };
    const auto must_make_way_for = [&](const ManagerRecord& other) {
        return (is_rival(other) && comes_before(other, self)) ||
               (is_ready_standby(other) && has_newer_policy(other, self));
    };
    if (const auto* other = first_of(others, must_make_way_for)) return {Action::hand_over, other->guid};
    if (const auto* rival = first_of(others, is_rival)) return {Action::await_handover, rival->guid};

    // A peer that is still being sent the state holds up those below it, or the fabric would be passed twice.
    const auto* better = first_of(others, [&](const ManagerRecord& other) {
        return is_ready_standby(other) && !other.declines && outranks(other, self) &&
               !circumstances.passed_over.contains(other.guid) &&
               (other.kin != Kin::weft || (!self.has_secret && would_keep_policy(self, other)));
    });
    const bool is_due = better != nullptr && (better->kin != Kin::peer || would_keep_policy(self, *better));
    return circumstances.may_fail_back && is_due ? Verdict{Action::hand_over, better->guid} : Verdict{};
}

Verdict judge_as_contender(const ManagerRecord& self, Managers others, const Circumstances& circumstances) {
    const auto* leader =
        first_of(others, [](const ManagerRecord& other) { return other.takes_part() && other.is_master(); });
    // Any host can say that it is master, but one with another key that runs the fabric is not fought.
    const auto may_still_lead = [&](const ManagerRecord& other) {
        return other.is_master() && other.presence <= Presence::silent &&
               (other.standing == Standing::accepted ||
                (other.standing == Standing::other_key && is_unicast(other.lid) &&
                 other.lid == circumstances.manager_of_own_port));
    };
    const auto is_about_to_lead = [&](const ManagerRecord& other) {
        const bool is_worth_long_wait = other.state == SmState::discovering || has_newer_policy(other, self);
        return other.takes_part() && other.state != SmState::not_active && comes_before(other, self) &&
               circumstances.vacancy <
                   (is_worth_long_wait ? longest_wait_for_a_discovery : longest_wait_for_a_standby);
    };
    if (leader == nullptr) leader = first_of(others, may_still_lead);
    if (leader == nullptr) leader = first_of(others, is_about_to_lead);
    return leader != nullptr ? Verdict{Action::follow, leader->guid} : Verdict{};
}

}  // namespace

bool outranks(const ManagerRecord& one, const ManagerRecord& rival) {
    return one.priority != rival.priority ? one.priority > rival.priority : one.guid < rival.guid;
}

Verdict judge(const ManagerRecord& self, Managers others, const Circumstances& circumstances) {
    return self.is_master() ? judge_as_master(self, others, circumstances)
                            : judge_as_contender(self, others, circumstances);
}

bool would_keep_policy(const ManagerRecord& self, const ManagerRecord& standby) {
    return standby.kin != Kin::foreign && standby.policy_digest == self.policy_digest &&
           (standby.kin != Kin::peer || (standby.has_copy && standby.stamp == self.stamp));
}

const ManagerRecord* best_successor(const ManagerRecord& self, Managers others) {
    const auto* faithful = first_of(others, [&](const ManagerRecord& other) {
        return is_ready_standby(other) && would_keep_policy(self, other);
    });
    return faithful != nullptr ? faithful : first_of(others, is_ready_standby);
}

}  // namespace weft::sm
