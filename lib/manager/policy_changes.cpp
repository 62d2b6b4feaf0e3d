// The part of PolicyService that carries out an administrator's changes.
#include <algorithm>

#include "base/text.hpp"
#include "manager/policy_service.hpp"
#include "policy/host_problems.hpp"
#include "policy/outcome.hpp"

namespace weft::manager {
namespace {

using policy::Outcome;
using policy::Proposal;

constexpr unsigned sweeps_to_confirm = 3;
constexpr Duration longest_wait_for_a_peers_log = 3s;
constexpr Duration pause_between_looks = 10ms;

bool is_reload(const policy::Change& change) {
    return std::holds_alternative<policy::ReadFiles>(change);
}

bool changes_only_members(const policy::Change& change) {
    return std::holds_alternative<policy::AddMembers>(change) ||
           std::holds_alternative<policy::MoveMembers>(change) ||
           std::holds_alternative<policy::RemoveMembers>(change);
}

bool ends_hold(const policy::Change& change) {
    return std::holds_alternative<policy::AcceptFiles>(change) ||
           std::holds_alternative<policy::AcceptPorts>(change);
}

// A merge needs every removal, but not all the members that a new partition begins with.
policy::Diff for_the_audit_trail(policy::Diff diff) {
    for (policy::PartitionDiff& change : diff) {
        if (change.is_creation())
            change.members.resize(std::min(change.members.size(), policy::most_members_named));
    }
    return diff;
}

}  // namespace

Task<Result<Outcome>> PolicyService::change(policy::Change change, policy::Requester who,
                                            NodeNamesPtr given_names, Turns::Turn place) {
    Request request{std::move(change), std::move(who), std::move(given_names)};
    return commits_.run_to_end(carry_out(std::move(request), std::move(place)));
}

// Null for a change that does not read them.
Task<Result<FilesPtr>> PolicyService::files_for(policy::Change change) {
    const bool resets_to_them = std::holds_alternative<policy::DropEdits>(change) && files_.are_left_aside();
    const bool previews_others = is_reload(change) && std::get<policy::ReadFiles>(change).instead;
    if (previews_others || !(is_reload(change) || ends_hold(change) || resets_to_them)) co_return nullptr;
    co_return co_await files_.read();
}

Task<Result<Proposal>> PolicyService::draft(Request request, sm::SnapshotPtr seen) {
    policy::Situation situation = situation_in(std::move(seen), request.files);
    situation.cards = preview_.cards;
    if (const sa::Mlids& mlids = administrator_.registry().groups.mlids();
        core_.subnet.role() == sm::Role::master && mlids.capacity() > 0 &&
        !changes_only_members(request.change))
        situation.mlids = {mlids.capacity(), mlids.by_partition()};
    situation.running = policy();
    situation.allowed_keys = request.who.keys;
    situation.found = held_ ? hold_.found() : nullptr;
    if (request.given_names) situation.given_names = request.given_names;
    if (!request.files && preview_.own() != preview_.stored && !basis_.follows_peer)
        situation.revision = std::make_shared<const policy::Revision>(preview_.own()->revision);
    if (situation.revision == basis_.revision && situation.seen->fabric == basis_.fabric &&
        *situation.given_names == *basis_.given_names) {
        situation.hosts = preview_.stored->hosts;
        situation.cards = situation.hosts->shared_cards();
        if (!basis_.follows_peer && !preview_.of_files)
            situation.tracked = {preview_.stored, preview_.host_problems};
    }
    auto job = [change = std::move(request.change), situation, oracle = core_.oracle,
                state = core_.replica.log.state()]() mutable -> Result<Proposal> {
        if (std::holds_alternative<policy::Undo>(change) && !state->undo_steps.empty()) {
            situation.previous = WEFT_TRY(patched(*state->revision, *state->undo_steps.back()));
            situation.previous_cards = state->undo_steps.back()->cards;
        }
        Result<Proposal> proposal = propose(change, situation);
        if (oracle != nullptr) oracle->check_proposal(change, situation, proposal);
        return proposal;
    };
    return compute_on(*worker_, std::move(job));
}

Task<Result<Outcome>> PolicyService::preview(policy::Change change, policy::Requester who,
                                             NodeNamesPtr given_names) {
    if (core_.subnet.status().sweeps == 0)
        co_return fail(ErrorCode::unavailable, "the fabric is still being discovered");
    const Result<FilesPtr> files = co_await files_for(change);
    if (!files) co_return fail(files.error());
    if (auto* reset = std::get_if<policy::DropEdits>(&change)) reset->is_confirmed = true;
    if (auto* pin = std::get_if<policy::PinName>(&change)) pin->is_confirmed = true;
    if (auto* accept = std::get_if<policy::AcceptPorts>(&change)) accept->is_confirmed = true;
    Request request{std::move(change), std::move(who), std::move(given_names), *files};
    Result<Proposal> proposal = co_await draft(std::move(request), core_.subnet.snapshot());
    co_return std::move(proposal).map([](Proposal&& made) { return std::move(made.outcome); });
}

Task<> PolicyService::record_refusal(const Request& request, Error error) {
    if (is_reload(request.change) && error.code != ErrorCode::unavailable) files_.refuse(error);
    if (request.who.name == state::the_daemon) files_.refuse(error);
    state::Audit audit{.time = core_.loop.wall_now(),
                       .who = request.who.name,
                       .what = describe(request.change),
                       .refusal = error.message};
    core_.events.record(
        {.kind = "policy_refused",
         .level = LogLevel::error,
         .message = fmt::format("policy: refused to {} for {}: {}", audit.what, audit.who, audit.refusal)});
    co_await commits_.append({}, std::move(audit), false);
}

// The caller holds the log's turn.
Task<Result<>> PolicyService::commit(const Request& request, const Proposal& proposal) {
    const state::StatePtr before = core_.replica.log.state();
    const policy::Revision& revision = proposal.policy->revision;
    const bool is_revised = revision.number != before->revision->number;
    const bool accepts_losses = std::holds_alternative<policy::AcceptLosses>(request.change);
    if (is_revised || !proposal.cards.empty() || (accepts_losses && !before->losses.empty())) {
        const std::vector<policy::Token> narrowed = tokens_narrowed_by(proposal.diff, *before->tokens);
        state::Command command{.is_undo = std::holds_alternative<policy::Undo>(request.change),
                               .reads_files = request.files && request.files->policy,
                               .cards = preview_.new_cards,
                               .cards_to_undo = proposal.unpinned,
                               .tokens = narrowed};
        command.cards.insert(command.cards.end(), proposal.cards.begin(), proposal.cards.end());
        if (is_revised) command.revision = state::patch_between(*before->revision, revision);
        if (accepts_losses) command.losses.emplace();
        state::Audit audit{.time = core_.loop.wall_now(),
                           .who = request.who.name,
                           .what = proposal.outcome.summary,
                           .revision = revision.number,
                           .diff = for_the_audit_trail(proposal.diff),
                           .pinned = proposal.pinned};
        if (accepts_losses) audit.what += ": " + listed(before->losses, before->losses.size());
        const std::string message =
            fmt::format("policy: {}, for {}; now revision {}", audit.what, audit.who, audit.revision);
        std::vector<Event> renamings =
            renamings_into_tenants(*before->cards, preview_.new_cards, *proposal.fabric);
        // The files are durable by themselves, and a full disk must not stand in the way of a revocation.
        const Result<> appended =
            co_await commits_.append(std::move(command), std::move(audit), !request.files);
        if (!appended) co_return appended;
        core_.events.record_all(std::move(renamings));
        core_.events.record({.kind = "policy_changed", .message = message});
        for (const policy::Token& token : narrowed)
            core_.events.record(
                {.kind = "token_narrowed",
                 .level = LogLevel::warning,
                 .message = fmt::format("the token {} has lost a partition that was deleted or renamed",
                                        token.name)});
        preview_.new_cards.clear();
    }
    if (request.files) {
        files_.note_applied(request.files, core_.state().files_read_at);
    } else if (core_.state().files_read_at != before->files_read_at) {
        state::KnownFiles known = core_.replica.log.known_files();
        known.read_at = core_.state().files_read_at;
        core_.replica.log.set_known_files(std::move(known));
    }
    if (request.given_names && *request.given_names != *given_names_) given_names_ = request.given_names;
    preview_ = {preview_.new_cards,
                proposal.policy->hosts->shared_cards(),
                proposal.policy,
                {},
                proposal.host_problems};
    basis_ = {core_.state().revision, core_.state().cards, proposal.fabric,
              given_names_,           files_.waiting(),    false};
    core_.subnet.set_given_names(given_names_);
    co_return Result<>{};
}

// A reload where there is no term, or the policy is on hold.
Task<Result<Outcome>> PolicyService::set_files_aside(Request request, Error why) {
    const Turns::Turn turn = co_await core_.replica.log.take_turn();
    given_names_ = request.given_names;
    core_.subnet.set_given_names(given_names_);
    const election::SmRecord* master = core_.election().leader();
    const bool wait_already = (master == nullptr || master->is_enrolled) && files_.waiting() &&
                              files_.waiting()->digest == request.files->digest;
    files_.offer(request.files);
    co_await refresh(core_.subnet.snapshot(), true);
    if (const std::optional<Error> fault = fault_of_waiting_files()) co_return fail(*fault);
    // The files that it was started with are its first policy, whenever it comes to lead.
    const bool are_news = preview_.stored->revision.number == 0 && files_.waiting() && !wait_already;
    if (held_ || files_.are_left_aside() || are_news)
        co_return fail(why.code, "the settings are applied, but the policy files are not: {}", why.message);
    co_return Outcome{.revision = preview_.stored->revision.number, .summary = "read the settings again"};
}

Task<Result<Outcome>> PolicyService::carry_out(Request request, Turns::Turn place) {
    if (!place) place = co_await take_place();
    const Result<FilesPtr> files = co_await files_for(request.change);
    place.reset();
    request.files = files.value_or(nullptr);
    // It takes no part in the election until it has a policy.
    if (files && is_reload(request.change) && !policy()) {
        co_await set_files_aside(request, commits_.fail_as_no_master().value());
        co_await core_.subnet.run_sweep("policy change");
    }
    for (const TimePoint deadline = core_.loop.now() + longest_wait_for_a_peers_log;
         hold_.waits_for_peer() && core_.loop.now() < deadline;)
        co_await sleep_for(core_.loop, pause_between_looks);

    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (ticket && held_ && !ends_hold(request.change)) ticket = fail_as_on_hold();
    if (!ticket && !files && is_reload(request.change)) files_.refuse(files.error());
    if (!ticket && !files) co_return fail(files.error());
    if (!ticket && is_reload(request.change)) co_return co_await set_files_aside(request, ticket.error());
    if (!ticket) co_return fail(ticket.error());

    const sm::SnapshotPtr seen = core_.subnet.snapshot();
    co_await refresh(seen);
    if (const Result<> current = request.who.check(core_.state().revision->number); !current)
        co_return fail(current.error());
    Result<Proposal> proposal = files ? Result<Proposal>{} : fail(files.error());
    if (files) proposal = co_await draft(request, seen);
    if (!proposal) {
        co_await record_refusal(request, proposal.error());
        co_return fail(proposal.error());
    }
    const Result<> done = co_await commit(request, *proposal);
    if (!done) co_return fail(done.error());
    if (ends_hold(request.change)) hold_.release(*core_.subnet.snapshot()->fabric);
    held_.reset();
    ticket->log_turn.reset();

    Outcome outcome = std::move(proposal->outcome);
    if (const std::optional<Error>& failure = core_.replica.log.save_failure(); failure && request.files)
        outcome.notes.push_back("this is in force, but not stored: " + failure->message);
    co_return co_await acknowledge(*ticket, std::move(outcome));
}

Task<Result<Outcome>> PolicyService::acknowledge(Commits::Ticket& ticket, Outcome outcome) {
    const Result<> written = co_await await_hardware(outcome);
    if (!written) co_return fail(written.error());
    const Result<std::vector<LaggingStandby>> lagging = co_await commits_.acknowledge(ticket);
    if (!lagging) co_return fail(lagging.error());
    if (held_) co_return fail_as_overtaken();
    name_ports_that_left(outcome, *core_.subnet.snapshot()->fabric);
    for (const LaggingStandby& standby_behind : *lagging) {
        // It may have been given the same files.
        if (standby_behind.manager.kind == election::PeerKind::weft &&
            standby_behind.manager.policy_digest == preview_.stored->digest)
            continue;
        standby_behind.add_to(outcome);
    }
    co_return outcome;
}

// Returns the names of what is still awaited.
std::vector<std::string> PolicyService::strike_confirmed(Awaited& awaited, Outcome& outcome) const {
    const sm::SubnetManager& subnet = core_.subnet;
    std::erase_if(awaited.ports, [&](const policy::PortChange& port) {
        if (!subnet.has_confirmed_keys(port.guid)) return false;
        // It has left since the change was worked out, and may be running beyond a split.
        if (!subnet.snapshot()->fabric->find_end_port(port.guid)) outcome.pending.push_back(port.name);
        return true;
    });
    std::vector<std::string> names;
    if (awaited.lanes) names = subnet.term()->unconfirmed().lanes;
    std::ranges::transform(awaited.ports, std::back_inserter(names), &policy::PortChange::name);
    return names;
}

Task<Result<>> PolicyService::await_hardware(Outcome& outcome) {
    const sm::SubnetManager& subnet = core_.subnet;
    // A command that is repeated after a time-out changes nothing, and must still not pass for done.
    const bool is_repeat = outcome.ports.empty() && !outcome.changes_lanes;
    Awaited awaited = is_repeat ? overdue_ : Awaited{outcome.ports, outcome.changes_lanes};
    std::vector<std::string> unconfirmed;
    for (unsigned sweeps = 0; sweeps < sweeps_to_confirm && !outcome.written; ++sweeps) {
        co_await core_.subnet.run_sweep("policy change", sweeps > 0);
        if (subnet.role() == sm::Role::standby || (held_ && !hold_.waits_for_peer()))
            co_return fail_as_overtaken();
        if (held_ || subnet.term() == nullptr) continue;
        unconfirmed = strike_confirmed(awaited, outcome);
        outcome.written = unconfirmed.empty();
    }
    if (is_repeat || !outcome.written) overdue_ = outcome.written ? Awaited{} : std::move(awaited);
    if (outcome.written) co_return Result<>{};
    co_return fail(ErrorCode::timeout,
                   "the policy is stored and in force, but {} not confirmed it; Weft keeps trying",
                   unconfirmed.empty() ? "the fabric has"
                                       : listed(unconfirmed) + (unconfirmed.size() > 1 ? " have" : " has"));
}

Task<Result<std::vector<policy::AuditEntry>>> PolicyService::audit_trail(std::size_t most) {
    Result<std::vector<state::Audit>> trail = co_await core_.replica.log.trail({}, most);
    if (!trail) co_return fail(trail.error());
    auto job = [records = *std::move(trail)] {
        std::vector<policy::AuditEntry> entries;
        entries.reserve(records.size());
        for (const state::Audit& audit : records) {
            entries.push_back(
                {audit.time, audit.who, audit.what, audit.revision, audit.refusal, describe(audit.diff)});
            std::ranges::transform(audit.diff, std::back_inserter(entries.back().partitions),
                                   &policy::PartitionDiff::pkey);
        }
        std::ranges::reverse(entries);
        return entries;
    };
    co_return co_await compute_on(*worker_, std::move(job));
}

}  // namespace weft::manager
