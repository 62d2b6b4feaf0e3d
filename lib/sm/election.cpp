#include "sm/election.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "wire/notice.hpp"

namespace weft::sm {
namespace {

using wire::SmState;
using Action = Verdict::Action;

constexpr Duration watch_interval = 250ms;
// An answer that is older than this was missed by the watch, as when this process was stopped for a while.
constexpr Duration age_of_stale_answers = 4 * watch_interval;
constexpr Duration longest_wait_for_weft = 3s;
constexpr Duration longest_wait_for_foreigner = 15s;  // OpenSM looks at the others every 10 s
constexpr Duration pause_after_refused_handover = 30s;
constexpr Duration prod_interval = 5s;

}  // namespace

void Election::configure(const config::SmSettings& settings, const config::Secrets& secrets) {
    credentials_ = {secrets, settings.managers};
    roster_.configure(settings);
    if (self_.priority != settings.priority) has_made_way_ = false;
    self_.priority = static_cast<std::uint8_t>(settings.priority);
    self_.has_secret = secrets.shared.has_value();
    fails_back_ = settings.fail_back;
    self_.declines = has_made_way_ || !fails_back_;
}

void Election::set_policy(std::uint64_t digest, partition::Lineage lineage, bool has_edits) {
    lineage_ = std::move(lineage);
    self_.policy_digest = digest;
    self_.stamp = lineage_.stamp();
    if (self_.stamp.changes == 0 && has_edits) self_.stamp.id = partition::Stamp::only_withheld;
}

std::vector<ManagerRecord> Election::others() const {
    std::vector<ManagerRecord> present;
    std::ranges::copy_if(roster_.all(), std::back_inserter(present),
                         [](const ManagerRecord& other) { return other.presence != Presence::gone; });
    return present;
}

const ManagerRecord* Election::leader() const {
    return state() == SmState::standby ? roster_.find(leader_) : nullptr;
}

std::string Election::label_of(Guid manager) const {
    const std::optional<PortId> port = inventory_.find_end_port(manager);
    if (!port) return to_string(manager);
    return fmt::format("{} ({})", printable(inventory_[port->node].description), manager);
}

void Election::start_over() {
    self_.state = SmState::discovering;
    roster_.clear();
    predecessor_.reset();
    vacant_since_.reset();
}

Task<> Election::ask(Guid manager, Patience patience) {
    ++self_.activity;
    return roster_.ask(manager, {.guid = self_.guid, .priority = self_.priority, .state = state()}, patience);
}

Task<> Election::ask_standbys() {
    std::vector<ManagerRecord> standbys = others();
    std::erase_if(standbys, [](const ManagerRecord& other) { return !other.takes_part(); });
    const auto step = [this](const ManagerRecord& standby) { return ask(standby.guid, Patience::usual); };
    co_await for_each_concurrently(standbys, most_managers, step);
}

bool Election::leads_itself(const ManagerRecord& other) const {
    const std::optional<PortId> port = inventory_.find_end_port(other.guid);
    return port && is_unicast(other.lid) && inventory_[*port].info->sm_lid == other.lid;
}

bool Election::leads_its_switch(const ManagerRecord& other) const {
    if (!leads_itself(other)) return false;
    const PortId port = *inventory_.find_end_port(other.guid);
    const std::optional<PortId> peer = inventory_[port].far.peer;
    if (!peer || !inventory_[peer->node].is_switch()) return true;
    const std::optional<wire::PortInfo>& management = inventory_[PortId{peer->node, PortNumber{0}}].info;
    return management && management->sm_lid == other.lid;
}

// A running master leaves most of the asking to the watch, so that no other manager holds up a repair.
std::optional<Patience> Election::patience_in_survey(const ManagerRecord& other) const {
    const bool is_new = !roster_.was_ever_heard(other.guid) && other.presence == Presence::silent;
    if (other.standing == Standing::unlisted) return std::nullopt;
    if (state() != SmState::master) {
        if (other.presence == Presence::answering) return Patience::usual;
        return is_new && other.standing == Standing::accepted ? Patience::stubborn : Patience::brief;
    }
    if (is_new) return leads_itself(other) ? Patience::usual : Patience::brief;
    if (other.presence != Presence::answering) return Patience::brief;
    return loop_.now() > other.last_heard + age_of_stale_answers ? std::optional{Patience::usual}
                                                                 : std::nullopt;
}

Task<> Election::survey() {
    const PortRecord& own_port = inventory_[*inventory_.local_port()];
    self_.guid = own_port.guid;
    ++self_.activity;
    roster_.follow_inventory();
    roster_changed_.notify_all();
    std::vector<std::pair<Guid, Patience>> questions;
    for (const ManagerRecord& other : roster_.all()) {
        if (const std::optional<Patience> patience = patience_in_survey(other))
            questions.emplace_back(other.guid, *patience);
    }
    const auto step = [this](const auto& question) { return ask_in_survey(question.first, question.second); };
    co_await for_each_concurrently(questions, most_managers, step);
}

Task<> Election::ask_in_survey(Guid manager, Patience patience) {
    const bool is_new = self_.is_master() && !roster_.was_ever_heard(manager);
    co_await ask(manager, patience);
    // Its switch shows that it has been master, even if it has made way before it could be asked.
    const ManagerRecord* other = roster_.find(manager);
    if (is_new && other != nullptr && other->takes_part() && leads_its_switch(*other)) has_met_rival_ = true;
}

Circumstances Election::circumstances() const {
    const std::optional<PortId> local = inventory_.local_port();
    const bool knows_own_port = local && inventory_[*local].info;
    return {.may_fail_back = fails_back_ && loop_.now() >= next_fail_back_,
            .manager_of_own_port = knows_own_port ? inventory_[*local].info->sm_lid : Lid{},
            .vacancy = loop_.now() - vacant_since_.value_or(loop_.now()),
            .passed_over = passed_over_};
}

Verdict Election::verdict() {
    const auto is_in_office = [](const ManagerRecord& other) {
        return other.is_master() && other.standing == Standing::accepted &&
               other.presence <= Presence::silent;
    };
    if (self_.is_master() || std::ranges::any_of(roster_.all(), is_in_office)) {
        vacant_since_.reset();
    } else if (!vacant_since_) {
        vacant_since_ = loop_.now();
    }
    if (const ManagerRecord* master = leader();
        master != nullptr && master->is_master() && master->takes_part())
        predecessor_ = *master;
    const auto forget_unless = [this](std::set<Guid>& managers, SmState state) {
        std::erase_if(managers, [&](Guid manager) {
            return roster_.find(manager) == nullptr || roster_.find(manager)->state != state;
        });
    };
    forget_unless(stubborn_rivals_, SmState::master);
    forget_unless(passed_over_, SmState::standby);
    const Verdict verdict = judge(self_, roster_.all(), circumstances());
    if (verdict.action != Action::await_handover) return verdict;
    if (stubborn_rivals_.contains(verdict.other)) return {};
    has_met_rival_ = true;
    return verdict;
}

Task<> Election::decide() {
    if (needs_fresh_start_) co_return;
    Verdict next = verdict();
    const std::optional<Guid> ordered = std::exchange(ordered_successor_, std::nullopt);
    const bool obeys_order = ordered && self_.is_master() && next.action != Action::await_handover;
    if (obeys_order) next = {Action::hand_over, *ordered};
    switch (next.action) {
        case Action::lead: lead(); break;
        case Action::follow: follow(next.other); break;
        case Action::await_handover: co_await await_handover(next.other); break;
        case Action::hand_over:
            has_made_way_ = obeys_order;
            self_.declines = has_made_way_ || !fails_back_;
            co_await hand_over(next.other);
            break;
    }
}

void Election::lead() {
    if (state() == SmState::standby) {
        // What it may have done after its last answer is not known.
        if (predecessor_ && predecessor_->kin != Kin::foreign &&
            loop_.now() > predecessor_->last_heard + trust_in_last_answer)
            predecessor_.reset();
        events_.record(
            {.kind = "master_lost",
             .level = LogLevel::warning,
             .message = fmt::format("the manager on {} is not master any more", label_of(leader_))});
        self_.state = SmState::discovering;
        needs_fresh_start_ = true;
        return;
    }
    // It has made way by now, but its handover was lost, and it may have written.
    if (has_met_rival_) needs_fresh_start_ = true;
    self_.state = SmState::master;
    has_made_way_ = is_disabled_ = false;
    self_.declines = !fails_back_;
}

void Election::follow(Guid leader) {
    self_.state = SmState::standby;
    leader_ = leader;
}

Task<> Election::await_handover(Guid rival) {
    const bool is_foreign = roster_.find(rival)->kin == Kin::foreign;
    const TimePoint deadline =
        loop_.now() + (is_foreign ? longest_wait_for_foreigner : longest_wait_for_weft);
    // OpenSM steps down a moment after it has sent its handover.
    if (last_handover_.guid != rival || loop_.now() > last_handover_.last_heard + age_of_stale_answers) {
        events_.record(
            {.kind = "two_masters",
             .level = LogLevel::warning,
             .message = fmt::format("the manager on {} is master too, and is to make way", label_of(rival))});
    }
    while (verdict() == Verdict{Action::await_handover, rival} && loop_.now() < deadline) {
        co_await sleep_for(loop_, watch_interval / 10);
        co_await ask(rival, Patience::usual);
    }
    stubborn_rivals_.insert(rival);
    needs_fresh_start_ = true;
}

// It steps down first and waits for no acknowledgement, which OpenSM never sends.
Task<Result<>> Election::hand_over(Guid successor) {
    const wire::SmInfoWithCard as_master = shown_to(successor, wire::SmControl::handover);
    const bool is_rival = roster_.find(successor) != nullptr && roster_.find(successor)->is_master();
    follow(successor);
    const Result<> told = co_await roster_.tell(successor, wire::SmControl::handover, as_master);
    if (told || is_rival) {
        roster_.assume_master(successor);
        events_.record({.kind = "handover", .message = "handed the fabric over to " + label_of(successor)});
        co_return Result<>{};
    }
    events_.record({.kind = "handover_failed",
                    .level = LogLevel::warning,
                    .message = fmt::format("{} did not take the fabric: {}", label_of(successor),
                                           told.error().message)});
    next_fail_back_ = loop_.now() + pause_after_refused_handover;
    self_.state = SmState::discovering;
    needs_fresh_start_ = true;
    co_return told;
}

Task<> Election::watch() {
    while (true) {
        while (roster_.all().empty()) co_await roster_changed_.wait();
        co_await sleep_for(loop_, watch_interval);
        for (const ManagerRecord& other : std::vector(roster_.all().begin(), roster_.all().end())) {
            if (!being_asked_.insert(other.guid).second) continue;
            watching_.spawn(check_on(
                other.guid, other.presence == Presence::answering ? Patience::usual : Patience::lenient));
        }
        prod_foreign_master();
    }
}

Task<> Election::check_on(Guid manager, Patience patience) {
    co_await ask(manager, patience);
    being_asked_.erase(manager);
    const ManagerRecord* other = roster_.find(manager);
    const std::optional<PortId> port = inventory_.find_end_port(manager);
    if (other != nullptr && other->presence == Presence::gone && port) {
        listener_.wants_pass("another manager has stopped").ports_changed.insert(*port);
    } else if (other != nullptr && other == leader() && other->presence != Presence::answering && port) {
        // A standby gets no traps, so the way to its master may be all that is gone.
        listener_.wants_pass("the master does not answer").silent_ports.insert(*port);
    }
    const Verdict as_it_is = self_.is_master() ? Verdict{} : Verdict{Action::follow, leader_};
    if (state() >= SmState::standby && verdict() != as_it_is)
        listener_.wants_pass("another manager has changed");
    listener_.on_news();
}

// Trap 144 makes OpenSM look at the other managers now, and not at its next sweep.
void Election::prod_foreign_master() {
    const ManagerRecord* master = leader();
    const std::optional<PortId> local = inventory_.local_port();
    if (master == nullptr || master->kin != Kin::foreign || !master->takes_part() || !master->is_master() ||
        self_.declines || !self_.has_policy() || !outranks(self_, *master) || loop_.now() < next_prod_ ||
        !local || !inventory_[*local].info)
        return;
    next_prod_ = loop_.now() + prod_interval;
    const wire::PortInfo& own = *inventory_[*local].info;
    mad::Packet trap{.peer = {.lid = master->lid}};
    trap.mad.set_header({.mad_class = wire::MadClass::subnet,
                         .method = wire::Method::trap,
                         .transaction = self_.activity,
                         .attribute = wire::Notice::id});
    trap.mad.set_payload(
        wire::Notice{.type = wire::NoticeType::informational,
                     .producer = static_cast<std::uint32_t>(inventory_[local->node].info.type),
                     .number = wire::TrapNumber::local_change,
                     .issuer = own.lid,
                     .lid = own.lid,
                     .capabilities = own.capabilities.mask});
    dispatcher_.respond(trap);
}

bool Election::knows_policy_of(Lid manager) const {
    // A foreign manager has its own policy, which is not a later form of this one's.
    const auto is_known = [&](const ManagerRecord& other) {
        // It may have withheld what this one does not know of.
        const bool is_ancestor = other.stamp == self_.stamp ? other.policy_digest == self_.policy_digest
                                                            : lineage_.includes(other.stamp) &&
                                                                  other.stamp.is_of(other.policy_digest);
        return other.lid == manager && other.takes_part() &&
               (other.kin == Kin::foreign || (other.kin == Kin::peer && is_ancestor));
    };
    return (predecessor_ && is_known(*predecessor_)) || std::ranges::any_of(roster_.all(), is_known);
}

}  // namespace weft::sm
