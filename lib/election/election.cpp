#include "election/election.hpp"

#include <algorithm>

namespace weft::election {
namespace {

using mad::Patience;
using wire::SmState;
using Action = Verdict::Action;

// An answer that is older than this was missed by SMInfo polling, as when this process was stopped for a
// while.
constexpr Duration age_of_stale_answers = 4 * sm_poll_interval;
constexpr Duration longest_wait_for_weft = 3s;
constexpr Duration longest_wait_for_other_sm = 15s;  // OpenSM looks at the others every 10 s
constexpr Duration pause_between_fresh_starts = 30s;
constexpr Duration pause_after_refused_handover = 30s;
// A master whose link has gone down has noticed by then, and sends no more Sets.
constexpr Duration pause_after_losing_the_path = 500ms;

}  // namespace

void Election::configure(const config::SmSettings& settings, const config::Secrets& secrets,
                         bool has_given_secret) {
    credentials_.secrets = secrets;
    credentials_.listed = settings.managers;
    table_.configure(settings);
    if (self_.priority != settings.priority) has_made_way_ = false;
    self_.priority = static_cast<std::uint8_t>(settings.priority);
    self_.has_given_secret = has_given_secret;
    fails_back_ = settings.fail_back;
    master_timeout_ = settings.master_timeout;
    table_.review_standings();
}

void Election::set_has_copy(bool has_copy) {
    self_.has_copy = has_copy;
    if (has_copy) copied_from_ = leader_;
}

std::optional<SmRecord> Election::take_predecessor() {
    const Guid source = std::exchange(copied_from_, {});
    if (predecessor_ && predecessor_->kind == PeerKind::peer && predecessor_->guid != source)
        predecessor_.reset();
    return std::exchange(predecessor_, std::nullopt);
}

const SmRecord* Election::trusted_predecessor() const {
    return predecessor_ && predecessor_->kind == PeerKind::peer && predecessor_->guid == copied_from_
               ? &*predecessor_
               : nullptr;
}

void Election::review_credentials() {
    PolicyFacts facts = listener_.policy_facts();
    credentials_.known_peers = std::move(facts.known_peers);
    credentials_.has_tenants = facts.has_tenants;
    credentials_.has_claim = facts.has_claim;
    credentials_.is_master = self_.is_master();
    table_.review_standings();
}

SmRecord Election::self() const {
    const PolicyFacts facts = listener_.policy_facts();
    SmRecord self = self_;
    self.declines = has_made_way_ || !fails_back_;
    self.has_claim = facts.has_claim;
    self.applies_policy = facts.is_applied;
    self.policy_digest = facts.digest;
    self.head = facts.head;
    return self;
}

std::vector<SmRecord> Election::others() const {
    std::vector<SmRecord> present;
    std::ranges::copy_if(table_.all(), std::back_inserter(present),
                         [](const SmRecord& other) { return other.presence != Presence::gone; });
    return present;
}

const SmRecord* Election::leader() const {
    return state() == SmState::standby ? table_.find(leader_) : nullptr;
}

void Election::start_over() {
    if (self_.is_master()) listener_.step_down();
    self_.state = SmState::discovering;
    table_.clear();
    predecessor_.reset();
    vacant_since_.reset();
}

void Election::discover_again(std::string_view cause, Duration pause) {
    self_.state = SmState::discovering;
    next_lead_ = loop_.now() + pause;
    listener_.start_afresh(cause);
}

Task<> Election::ask(Guid manager, Patience patience) {
    ++self_.activity;
    return table_.ask(manager, {.guid = self_.guid, .priority = self_.priority, .state = state()}, patience);
}

Task<> Election::ask_standbys() {
    std::vector<SmRecord> standbys = others();
    std::erase_if(standbys, [](const SmRecord& other) { return !other.takes_part(); });
    const auto step = [this](const SmRecord& standby) { return ask(standby.guid, Patience::usual); };
    co_await for_each_concurrently(standbys, most_managers, step);
}

// A running master leaves most of the asking to SMInfo polling, so that no other manager holds up a repair.
std::optional<Patience> Election::patience_in_survey(const SmRecord& other) const {
    const bool is_new = !other.was_heard && other.presence == Presence::silent;
    const bool is_ignored = other.standing == Standing::unlisted && !other.is_master();
    if (state() != SmState::master) {
        if (is_ignored && loop_.now() > other.last_heard + age_of_stale_answers) return std::nullopt;
        if (other.presence == Presence::answering) return is_ignored ? Patience::brief : Patience::usual;
        return is_new && !is_ignored ? Patience::persistent : Patience::brief;
    }
    if (other.standing == Standing::unlisted) return std::nullopt;
    if (is_new) {
        const std::optional<EndPort> port = subnet_.find(other.guid);
        return port && is_unicast(other.lid) && port->info.sm_lid == other.lid ? Patience::usual
                                                                               : Patience::brief;
    }
    if (other.presence != Presence::answering) return Patience::brief;
    return loop_.now() > other.last_heard + age_of_stale_answers ? std::optional{Patience::usual}
                                                                 : std::nullopt;
}

Task<> Election::survey() {
    self_.guid = subnet_.own_port()->guid;
    ++self_.activity;
    review_credentials();
    for (const Guid asker : askers_) {
        listener_.look_at(asker, "a manager has appeared");
        // It was out of reach when the fabric was read, and may have been writing since.
        if (subnet_.find(asker) || !credentials_.knows(asker) || state() == SmState::standby ||
            loop_.now() < next_fresh_start_)
            continue;
        next_fresh_start_ = loop_.now() + pause_between_fresh_starts;
        listener_.start_afresh("a manager has appeared");
    }
    table_.follow_subnet(std::exchange(askers_, {}));
    table_changed_.notify_all();
    std::vector<std::pair<Guid, Patience>> questions;
    for (const SmRecord& other : table_.all()) {
        if (const std::optional<Patience> patience = patience_in_survey(other))
            questions.emplace_back(other.guid, *patience);
    }
    const auto step = [this](const auto& question) { return ask(question.first, question.second); };
    co_await for_each_concurrently(questions, most_managers, step);
}

Verdict Election::verdict() {
    review_credentials();
    const auto is_in_office = [](const SmRecord& other) {
        return other.is_master() && other.standing == Standing::accepted &&
               other.presence <= Presence::silent;
    };
    if (self_.is_master() || std::ranges::any_of(table_.all(), is_in_office)) {
        vacant_since_.reset();
    } else if (!vacant_since_) {
        vacant_since_ = loop_.now();
    }
    if (const SmRecord* master = leader();
        master != nullptr && master->presence == Presence::answering &&
        (master->is_master() || (predecessor_ && predecessor_->guid == leader_)))
        predecessor_ = *master;

    const auto is_in = [this](Guid manager, SmState state) {
        return find(manager) != nullptr && find(manager)->state == state;
    };
    std::erase_if(passed_over_, [&](Guid manager) { return !is_in(manager, SmState::standby); });
    std::erase_if(rivals_until_, [&](const auto& entry) { return !is_in(entry.first, SmState::master); });
    Context context{.self = self(),
                    .has_tenants = credentials_.has_tenants,
                    .may_fail_back = fails_back_ && loop_.now() >= next_fail_back_,
                    .master_sm_lid = subnet_.own_port().value_or(EndPort{}).info.sm_lid,
                    .vacancy = loop_.now() - vacant_since_.value_or(loop_.now()),
                    .passed_over = passed_over_};
    for (const auto& [rival, until] : rivals_until_) {
        if (loop_.now() >= until) context.stubborn.insert(rival);
    }
    return judge(context, table_.all());
}

Task<> Election::decide() {
    end_term_if_stalled();
    if (!self_.is_master() && verdict() == Verdict{}) co_await lead();
    const Verdict next = verdict();
    if (next.action == Action::follow) follow(next.other);
    if (next.action == Action::make_way) tasks_.spawn(make_way(next.other));
    if (next.action == Action::await_handover) co_await await_handover(next.other);
}

// The kernel clears IsSM when the process has ended, so it writes no more.
bool Election::has_stopped(Guid manager) const {
    const std::optional<EndPort> port = subnet_.find(manager);
    return port && port->info.state >= wire::PortState::active &&
           !port->info.capabilities.has(wire::Capability::is_sm);
}

void Election::become_master() {
    self_.state = SmState::master;
    has_made_way_ = is_disabled_ = false;
}

// It plans only on a fabric that was read after the last master had stopped writing.
Task<> Election::lead() {
    if (state() == SmState::standby) {
        if (predecessor_ && predecessor_->kind != PeerKind::foreign &&
            loop_.now() > predecessor_->last_heard + time_of_trust())
            predecessor_.reset();
        events_.record(
            {.kind = "master_lost",
             .level = LogLevel::warning,
             .message = fmt::format("the manager on {} is not master any more", subnet_.label_of(leader_))});
        const bool starts_warm = has_stopped(leader_) && listener_.can_start_warm();
        discover_again("the master is gone",
                       subnet_.find(leader_) ? Duration::zero() : pause_after_losing_the_path);
        if (starts_warm) become_master();
    } else if (loop_.now() < next_lead_) {
        co_await sleep_until(loop_, next_lead_);
        listener_.start_afresh("the master is gone");
    } else {
        become_master();
    }
}

void Election::follow(Guid leader) {
    const bool was_master = self_.is_master();
    self_.state = SmState::standby;
    leader_ = leader;
    if (was_master) predecessor_.reset();
    if (was_master) listener_.step_down();
}

Task<> Election::make_way(Guid rival) {
    co_await hand_over(rival, false);
}

Task<> Election::await_handover(Guid rival) {
    const Duration longest =
        find(rival)->kind == PeerKind::foreign ? longest_wait_for_other_sm : longest_wait_for_weft;
    // OpenSM steps down a moment after it has sent its handover.
    if (rivals_until_.try_emplace(rival, loop_.now() + longest).second &&
        (last_handover_.guid != rival || loop_.now() > last_handover_.last_heard + age_of_stale_answers)) {
        events_.record({.kind = "two_masters",
                        .level = LogLevel::warning,
                        .message = fmt::format("the manager on {} is master too, and should hand over",
                                               subnet_.label_of(rival))});
    }
    listener_.reconsider("another manager is master too");
    while (verdict() == Verdict{Action::await_handover, rival}) {
        send_trap_144(*find(rival));
        co_await sleep_for(loop_, sm_poll_interval / 10);
        co_await ask(rival, Patience::usual);
    }
    listener_.start_afresh("another manager has been master");
}

void Election::put_off_failing_back() {
    next_fail_back_ = loop_.now() + pause_after_refused_handover;
}

// It steps down first and waits for no acknowledgement, which OpenSM never sends.
Task<Result<>> Election::hand_over(Guid successor, bool is_ordered) {
    has_made_way_ = is_ordered;
    const wire::ExtendedSmInfo as_master = sm_info_for(successor, wire::SmControl::handover);
    const bool is_rival = find(successor) != nullptr && find(successor)->is_master();
    const std::string label = subnet_.label_of(successor);
    table_.assume(successor, SmState::master);
    follow(successor);
    const Result<> told = co_await table_.tell(successor, wire::SmControl::handover, as_master);
    if (told || is_rival) {
        table_.assume(successor, SmState::master);
        events_.record({.kind = "handover", .message = "handed the fabric over to " + label});
        co_return Result<>{};
    }
    events_.record({.kind = "handover_failed",
                    .level = LogLevel::warning,
                    .message = fmt::format("{} did not take the fabric: {}", label, told.error().message)});
    put_off_failing_back();
    if (leader_ == successor && state() == SmState::standby) discover_again("a handover has failed");
    co_return told;
}

}  // namespace weft::election
