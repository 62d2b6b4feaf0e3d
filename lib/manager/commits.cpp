#include "manager/commits.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::manager {
namespace {

constexpr unsigned most_sweeps_to_wait = 3;
// One moves the traffic and switches a port, the next sees the link go or come, and two are to try again.
constexpr unsigned most_sweeps_for_a_command = 4;

}  // namespace

Failure fail_as_on_hold() {
    return fail(ErrorCode::unavailable,
                "the policy is on hold; weftctl status says why, and how to end that");
}

Failure fail_as_overtaken() {
    return fail(
        ErrorCode::unavailable,
        "the change is stored, but another manager may have taken over without it; repeat it on the master");
}

Failure Commits::fail_as_no_master() const {
    const election::SmRecord* master = core_.election().leader();
    return fail(ErrorCode::unavailable, "this manager is {}; make the change on the master{}",
                core_.subnet.role() == sm::Role::standby ? "a standby" : "not master",
                master != nullptr ? ", " + core_.name_of(master->guid) : "");
}

Task<bool> Commits::await_term() {
    for (unsigned sweeps = 0;; ++sweeps) {
        const bool is_in_touch = co_await core_.subnet.confirm_term();
        if (is_in_touch && core_.subnet.role() == sm::Role::master) co_return true;
        const bool is_starting = core_.subnet.status().sweeps == 0;
        if (sweeps == most_sweeps_to_wait || !(core_.election().may_write() || is_starting)) co_return false;
        co_await core_.subnet.run_sweep("a change is waiting");
    }
}

Task<Result<Commits::Ticket>> Commits::admit() {
    const Turns::Turn admission = co_await admissions_.take();
    const bool is_master = co_await await_term();
    if (!is_master) co_return fail_as_no_master();
    Ticket ticket;
    ticket.log_turn = co_await core_.replica.log.take_turn();
    ticket.defeats = core_.replica.defeats();
    ++under_way_;
    ticket.is_under_way = std::shared_ptr<void>{nullptr, [this](void* /*nothing*/) {
                                                    --under_way_;
                                                    ended_.notify_all();
                                                }};
    co_return ticket;
}

Task<Result<>> Commits::append(state::Command command, std::optional<state::Audit> audit,
                               bool must_be_stored) {
    const bool is_master = co_await core_.subnet.confirm_term();
    if (!is_master)
        co_return fail(ErrorCode::unavailable,
                       "nothing was changed, since this manager's term has ended; try again");
    state::Log& log = core_.replica.log;
    std::vector<state::Entry> entries{{log.next_position(), std::move(command), std::move(audit)}};
    if (entries.front().audit) entries.front().audit->position = log.next_position();
    Task<Result<>> appending =
        must_be_stored ? log.append_durably(std::move(entries.front())) : log.append(std::move(entries));
    const Result<> appended = co_await appending;
    if (!appended) co_return fail(appended.error().code, "nothing was changed: {}", appended.error().message);
    co_return appended;
}

state::Audit Commits::audit_of(std::string who, std::string what) const {
    return {.time = core_.loop.wall_now(),
            .who = std::move(who),
            .what = std::move(what),
            .revision = core_.state().revision->number};
}

Task<Result<>> Commits::audit_in_turn(std::string who, std::string what) {
    const Result<Ticket> ticket = co_await admit();
    if (!ticket) co_return fail(ticket.error());
    state::Command nothing;
    const state::Audit audit = audit_of(std::move(who), std::move(what));
    co_return co_await append(std::move(nothing), audit, false);
}

Task<> Commits::audit(std::string who, std::string what) {
    if (core_.subnet.role() == sm::Role::master)
        co_await run_to_end(audit_in_turn(std::move(who), std::move(what)));
}

Task<Result<>> Commits::await_routes(std::string cause) {
    sm::Unconfirmed left;
    for (unsigned sweeps = 0; sweeps < most_sweeps_for_a_command; ++sweeps) {
        co_await core_.subnet.run_sweep(cause, !left.routes.empty());
        if (core_.subnet.term() == nullptr) co_return fail_as_no_master();
        left = core_.subnet.term()->unconfirmed();
        if (left.routes.empty() && !left.has_switched_ports) co_return Result<>{};
    }
    co_return fail(ErrorCode::timeout, "the order to {} stands, and Weft keeps trying, but {}", cause,
                   left.routes.empty() ? "ports do not stay as they were set"
                                       : "these have not confirmed it: " + listed(left.routes));
}

Task<Result<std::vector<LaggingStandby>>> Commits::acknowledge(const Ticket& ticket) {
    co_await core_.replica.assignments.flush();
    const state::Wait wait = co_await core_.replicator.confirm();
    std::vector<LaggingStandby> lagging;
    for (const election::SmRecord& other : core_.election().others()) {
        std::optional<std::string> lag = core_.replicator.lag_of(other.guid, wait);
        if (other.was_heard && other.kind != election::PeerKind::peer)
            lag = other.kind == election::PeerKind::weft ? "the two have no shared secret" : "it is not Weft";
        const bool is_stranger = other.was_heard && other.kind == election::PeerKind::foreign &&
                                 other.standing != election::Standing::accepted;
        if (lag && !is_stranger)
            lagging.push_back(
                {other, core_.name_of(other.guid),
                 fmt::format("the manager on {} does not have this: {}", core_.name_of(other.guid), *lag)});
    }
    // So that a status right after the change shows them in step.
    co_await core_.election().ask_standbys();
    // The fabric may have split, and the reply must then name the hosts that are gone.
    if (std::ranges::any_of(lagging, [](const LaggingStandby& standby_behind) {
            return standby_behind.manager.kind == election::PeerKind::peer;
        }))
        co_await core_.subnet.poll_and_sweep("a standby is behind");
    const bool is_master = co_await await_term();
    if (is_master && ticket.defeats == core_.replica.defeats()) co_return lagging;
    co_return fail_as_overtaken();
}

Task<Turns::Turn> Commits::pause(Duration patience) {
    Turns::Turn admission = co_await admissions_.take();
    const TimePoint deadline = core_.loop.now() + patience;
    while (under_way_ > 0 && core_.loop.now() < deadline) co_await ended_.wait_until(deadline);
    co_return admission;
}

}  // namespace weft::manager
