#include "election/transitions.hpp"

#include <algorithm>
#include <array>

namespace weft::election {
namespace {

using wire::SmState;
using enum Verdict::Action;

// OpenSM needs most of a minute to notice that its master is gone. Should it be wanted, it is handed the
// fabric later.
constexpr Duration longest_wait_for_a_standby = 1500ms;
constexpr Duration longest_wait_for_a_discovery = 2min;

// A Weft that was never enrolled gives way to the one that has run the fabric, whatever their ranks.
bool comes_first(const Context& context, const SmRecord& other) {
    if (other.kind == PeerKind::weft && other.has_claim != context.self.has_claim) return other.has_claim;
    return outranks(other, context.self);
}

bool runs_own_port(const Context& context, const SmRecord& other) {
    return other.is_master() && other.presence <= Presence::silent && is_unicast(other.lid) &&
           other.lid == context.master_sm_lid;
}

bool is_master(const Context& /*context*/, const SmRecord& other) {
    return other.takes_part() && other.is_master();
}

bool is_better_master(const Context& context, const SmRecord& other) {
    return is_master(context, other) && comes_first(context, other);
}

bool is_lesser_master(const Context& context, const SmRecord& other) {
    return is_master(context, other) && !context.stubborn.contains(other.guid);
}

// Any host can say that it is master, but not that it runs this port. A fabric is never seized without a
// claim, nor from a Weft that has one too, as while the secret is being changed.
bool is_unenrolled_master_to_follow(const Context& context, const SmRecord& other) {
    return other.standing == Standing::unlisted && runs_own_port(context, other) && context.has_tenants &&
           (!context.self.has_claim || other.has_claim);
}

bool is_unenrolled_master_to_replace(const Context& context, const SmRecord& other) {
    return other.standing == Standing::unlisted && runs_own_port(context, other) && context.has_tenants &&
           other.presence == Presence::answering && !context.stubborn.contains(other.guid);
}

bool is_better_standby(const Context& context, const SmRecord& other) {
    const SmRecord& self = context.self;
    return context.may_fail_back && could_take_over(other, context.has_tenants) && !other.declines &&
           outranks(other, self) && !context.passed_over.contains(other.guid) &&
           (other.kind != PeerKind::weft || (!self.has_given_secret && would_keep_policy(self, other)));
}

bool may_still_lead(const Context& context, const SmRecord& other) {
    if (other.standing == Standing::other_key) return runs_own_port(context, other);
    return other.standing == Standing::accepted && other.is_master() && other.presence <= Presence::silent;
}

bool is_about_to_lead(const Context& context, const SmRecord& other) {
    const Duration longest =
        other.state == SmState::discovering ? longest_wait_for_a_discovery : longest_wait_for_a_standby;
    return other.takes_part() && other.state != SmState::not_active && comes_first(context, other) &&
           context.vacancy < longest;
}

struct Transition {
    bool from_master = false;
    bool (*applies)(const Context&, const SmRecord& other) = nullptr;
    Verdict::Action action{};
};

// The first row that applies to any other manager counts. With none, this one leads.
constexpr auto transitions = std::to_array<Transition>({
    {true, is_better_master, make_way},
    {true, is_lesser_master, await_handover},
    {true, is_unenrolled_master_to_follow, follow},
    {true, is_unenrolled_master_to_replace, await_handover},
    {true, is_better_standby, fail_back},
    {false, is_master, follow},
    {false, is_unenrolled_master_to_follow, follow},
    {false, may_still_lead, follow},
    {false, is_about_to_lead, follow},
});

}  // namespace

bool outranks(const SmRecord& one, const SmRecord& rival) {
    return one.priority != rival.priority ? one.priority > rival.priority : one.guid < rival.guid;
}

Verdict judge(const Context& context, std::span<const SmRecord> others) {
    for (const Transition& row : transitions) {
        if (row.from_master != context.self.is_master()) continue;
        const auto found =
            std::ranges::find_if(others, [&](const SmRecord& other) { return row.applies(context, other); });
        if (found != others.end()) return {row.action, found->guid};
    }
    return {};
}

bool could_take_over(const SmRecord& standby, bool has_tenants) {
    return standby.takes_part() && standby.state == SmState::standby && standby.has_policy() &&
           (standby.is_enrolled || !has_tenants);
}

bool would_keep_policy(const SmRecord& self, const SmRecord& standby) {
    if (standby.kind == PeerKind::peer) return standby.has_copy;
    return standby.kind == PeerKind::weft && standby.policy_digest == self.policy_digest;
}

}  // namespace weft::election
