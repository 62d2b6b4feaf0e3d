#include "tenancy/policy_keeper.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "partition/adoption.hpp"
#include "tenancy/archive.hpp"

namespace weft::tenancy {
namespace {

constexpr unsigned passes_to_confirm = 3;
constexpr std::size_t most_changes_under_way = 256;
constexpr Duration retry_interval = 10s;

struct Learnt {
    std::vector<Pin> news;
    std::shared_ptr<const Pins> pins;
    PolicyPtr policy;
    std::vector<Problem> problems;
};

Learnt learn(const Situation& situation, bool is_first_look) {
    const fabric::Fabric& fabric = *situation.seen->fabric;
    const config::NodeNames& given_names = *situation.given_names;
    std::shared_ptr<const Pins> pins = situation.pins;
    PolicyPtr policy = situation.in_force;
    const config::Policy no_policy;
    Learnt learnt;
    if (!situation.follows_peer)
        learnt.news = pin_newcomers(fabric, *pins, policy ? policy->intent.policy : no_policy);
    if (!learnt.news.empty()) {
        Pins more = *pins;
        update(more, learnt.news);
        pins = std::make_shared<const Pins>(std::move(more));
    }
    // Pinned names stand for the same ports whether or not those are on the fabric.
    if (policy && (is_first_look || !learnt.news.empty() || !given_names.empty())) {
        partition::HostDirectory hosts = directory_of(fabric, *pins, given_names);
        if (!learnt.news.empty() || hosts != policy->intent.hosts)
            policy = put_in_force(policy->revision, std::move(hosts), *pins);
    }
    if (policy) learnt.problems = name_problems(fabric, policy->intent);
    learnt.pins = std::move(pins);
    learnt.policy = std::move(policy);
    return learnt;
}

}  // namespace

PolicyKeeper::PolicyKeeper(const sm::Surroundings& surroundings, sm::SubnetManager& subnet,
                           config::Sources sources, NodeNamesPtr given_names)
    : loop_(surroundings.loop),
      store_(surroundings.store),
      disk_(surroundings.disk),
      events_(surroundings.events),
      subnet_(subnet),
      sources_(std::move(sources)),
      given_names_(std::move(given_names)),
      turns_(loop_),
      worker_(loop_.make_worker("policy")) {
    subnet_.set_given_names(given_names_);
}

Result<> PolicyKeeper::load() {
    Pins pins;
    update(pins, WEFT_TRY(store_.load_pins()));
    pins_ = std::make_shared<const Pins>(std::move(pins));
    provenance_ = WEFT_TRY(store_.load_provenance());
    if (store_.is_marked_as_behind(store::StateStore::Part::policy)) subnet_.doubt_own_writes();
    if (std::optional<Revision> stored = WEFT_TRY(load_revision(store_, 0))) {
        stored_revision_ = stored->number;
        put(put_in_force(*std::move(stored), {}, *pins_));
        handed_down_ = in_force_;
    }
    return {};
}

void PolicyKeeper::put(PolicyPtr policy) {
    in_force_ = std::move(policy);
    subnet_.set_policy(in_force_ ? in_force_->digest : 0, lineage(),
                       in_force_ && !in_force_->revision.edits.empty());
    if (on_change_) on_change_();
}

Situation PolicyKeeper::situation_in(sm::SnapshotPtr seen, NodeNamesPtr given_names) const {
    return {.sources = sources_,
            .in_force = in_force_,
            .pins = pins_,
            .given_names = std::move(given_names),
            .seen = std::move(seen),
            .memory = subnet_.memory(),
            .follows_peer = subnet_.election().follows_peer(),
            .superseded_files = provenance_.superseded_files};
}

Task<std::shared_ptr<const partition::Intent>> PolicyKeeper::intent_for(sm::SnapshotPtr seen) {
    const Turns::Turn turn = co_await turns_.take();
    if (std::exchange(has_files_to_apply_, false)) has_read_files_ = false;
    co_await catch_up(seen);
    if (in_force_ && in_force_->revision.number == 0) {
        // A table that could not be read may hold a tenant's key.
        if (!has_given_intent_ && !seen->has_all_keys) co_return nullptr;
        if (partition::holds_tenants_keys(*seen)) co_await adopt_tables(seen);
    }
    // A policy that has run a fabric comes before any that has only been read.
    if (in_force_ && in_force_->revision.number > 0 && lineage().changes == 0 &&
        subnet_.election().self().has_secret) {
        provenance_.lineage = lineage_after_change(*in_force_);
        put(in_force_);
        store::PolicyCommit commit;
        co_await save(std::move(commit), in_force_);
    }
    has_given_intent_ = in_force_ != nullptr;
    co_return in_force_ ? std::shared_ptr<const partition::Intent>{in_force_, &in_force_->intent} : nullptr;
}

void PolicyKeeper::follow(sm::SnapshotPtr seen) {
    if (under_way_.size() == 0) under_way_.spawn(catch_up_in_turn(std::move(seen)));
}

Task<> PolicyKeeper::catch_up_in_turn(sm::SnapshotPtr seen) {
    const Turns::Turn turn = co_await turns_.take();
    co_await catch_up(std::move(seen));
}

Task<> PolicyKeeper::catch_up(sm::SnapshotPtr seen) {
    co_await learn_names(seen);
    // What becomes of edited files depends on whether there is a master to follow.
    const sm::ManagerRecord& self = subnet_.election().self();
    const bool is_undecided = in_force_ && self.has_secret && self.state == wire::SmState::discovering;
    if (!has_read_files_ && !is_undecided) {
        Request request{ReadFiles{}, std::string{the_daemon}, given_names_, true};
        co_await decide(std::move(request), seen);
    }
    if (unsaved_pins_.empty() && !save_failure_) co_return;
    store::PolicyCommit commit;
    co_await save(std::move(commit), in_force_);
}

Task<> PolicyKeeper::learn_names(sm::SnapshotPtr seen) {
    Situation situation = situation_in(seen, given_names_);
    if (std::exchange(has_named_as_follower_, situation.follows_peer) == situation.follows_peer &&
        named_fabric_ == seen->fabric)
        co_return;
    auto job = [situation = std::move(situation), is_first_look = !named_fabric_] {
        return learn(situation, is_first_look);
    };
    Learnt learnt = co_await compute_on(*worker_, std::move(job));
    unsaved_pins_.insert(unsaved_pins_.end(), learnt.news.begin(), learnt.news.end());
    pins_ = std::move(learnt.pins);
    put(std::move(learnt.policy));
    name_problems_ = std::move(learnt.problems);
    named_fabric_ = seen->fabric;
}

Task<> PolicyKeeper::adopt_tables(sm::SnapshotPtr seen) {
    Revision adopted{.number = 1, .origin = Origin::adopted, .base = partition::policy_of_tables(*seen)};
    put(put_in_force(std::move(adopted), in_force_->intent.hosts, *pins_));
    const std::string what = "keep the tables of a fabric that has tenants, since no policy is given";
    events_.record({.kind = "policy_changed", .level = LogLevel::warning, .message = "policy: " + what});
    store::PolicyCommit commit{.audit = AuditEntry{loop_.wall_now(), std::string{the_daemon}, what, 1}};
    co_await save(std::move(commit), in_force_);
}

// Adds whatever an earlier failure left unsaved.
Task<Result<>> PolicyKeeper::save(store::PolicyCommit commit, PolicyPtr policy) {
    commit.pins.insert(commit.pins.begin(), unsaved_pins_.begin(), unsaved_pins_.end());
    if (!commit.provenance) commit.provenance = provenance_;
    if (must_replace_stored_) {
        commit.revisions_to_drop = store::most_revisions;
        commit.drops_all_pins = true;
        const auto held = std::views::values(*pins_);
        std::vector<Pin> all{held.begin(), held.end()};
        if (policy != in_force_) all.insert(all.end(), commit.pins.begin(), commit.pins.end());
        commit.pins = std::move(all);
        stored_revision_ = 0;
    }
    const PolicyPtr unsaved = policy && policy->revision.number > stored_revision_ ? policy : nullptr;
    // A master has looked at its ports, so what it stores accounts for them.
    const bool is_master = subnet_.role() == sm::Role::master;
    auto job = [&store = store_, commit = std::move(commit), unsaved, is_master]() mutable {
        if (unsaved) commit.revision = record_of(unsaved->revision);
        Result<> stored = store.commit(commit);
        if (stored && is_master) store.mark_as_behind(store::StateStore::Part::policy, false);
        return stored;
    };
    const Result<> saved = co_await compute_on(disk_, std::move(job));
    save_failure_ = saved ? std::nullopt : std::optional{saved.error()};
    if (saved) unsaved_pins_.clear();
    if (saved) must_replace_stored_ = false;
    retry_ = saved ? Timer{} : loop_.after(retry_interval, [this] { follow(subnet_.snapshot()); });
    if (saved && unsaved) stored_revision_ = unsaved->revision.number;
    co_return saved;
}

Task<Result<Proposal>> PolicyKeeper::draft(Request request, sm::SnapshotPtr seen) {
    Situation situation = situation_in(std::move(seen), request.given_names);
    situation.is_start = request.is_start;
    if (std::holds_alternative<Undo>(request.change)) {
        if (save_failure_) co_return fail(*save_failure_);
        auto read = [&store = store_] { return load_revision(store, 1); };
        Result<std::optional<Revision>> previous = co_await compute_on(disk_, read);
        if (!previous) co_return fail(previous.error());
        situation.previous = *std::move(previous);
    }
    auto job = [change = std::move(request.change), situation = std::move(situation)] {
        return propose(change, situation);
    };
    co_return co_await compute_on(*worker_, std::move(job));
}

Task<> PolicyKeeper::record_refusal(AuditEntry entry) {
    events_.record(
        {.kind = "policy_refused",
         .level = LogLevel::error,
         .message = fmt::format("policy: refused to {} for {}: {}", entry.what, entry.who, entry.refusal)});
    store::PolicyCommit commit{.audit = std::move(entry)};
    co_await save(std::move(commit), in_force_);
}

Task<Result<>> PolicyKeeper::store_change(const Request& request, Proposal& proposal,
                                          store::Provenance& provenance) {
    const AuditEntry entry{loop_.wall_now(), request.who, describe(request.change),
                           proposal.policy->revision.number};
    const bool withholds = std::holds_alternative<Withhold>(request.change);
    if (in_force_ && !withholds) provenance.lineage = lineage_after_change(*proposal.policy);
    // An undo takes the place of both the revision that it undoes and the one that it goes back to.
    store::PolicyCommit commit{.revisions_to_drop = std::holds_alternative<Undo>(request.change) ? 2U : 0U,
                               .pins = proposal.pins,
                               .audit = entry,
                               .provenance = provenance};
    const Result<> saved = co_await save(std::move(commit), proposal.policy);
    // The files and the ports are durable by themselves, and a full disk must not stand in the way of a
    // revocation.
    if (!saved && !withholds && !std::holds_alternative<ReadFiles>(request.change))
        co_return fail(saved.error().code, "nothing was changed: {}", saved.error().message);
    if (!saved && withholds) co_await mark_store_as_behind();
    if (!saved)
        proposal.outcome.notes.push_back("this is in force, but not stored: " + saved.error().message);
    events_.record({.kind = "policy_changed",
                    .level = withholds ? LogLevel::warning : LogLevel::info,
                    .message = fmt::format("policy: {}, for {}; now revision {}", entry.what, entry.who,
                                           entry.revision)});
    has_withheld_ = false;
    co_return Result<>{};
}

Task<Result<Outcome>> PolicyKeeper::decide(Request request, sm::SnapshotPtr seen) {
    const bool follows_peer = subnet_.election().follows_peer();
    Result<Proposal> proposal = co_await draft(request, seen);
    if (std::holds_alternative<ReadFiles>(request.change)) {
        has_read_files_ = true;
        files_refusal_ = proposal ? std::nullopt : std::optional{proposal.error()};
        files_differ_ = proposal && proposal->left_other_files_aside;
        has_files_to_apply_ = files_differ_ && follows_peer;
    }
    if (!proposal) {
        AuditEntry entry{loop_.wall_now(), request.who, describe(request.change), 0,
                         proposal.error().message};
        co_await record_refusal(std::move(entry));
        co_return fail(proposal.error());
    }
    store::Provenance provenance{lineage(), proposal->superseded_files};
    if (proposal->policy->revision.number > (in_force_ ? in_force_->revision.number : 0) ||
        !proposal->pins.empty()) {
        const Result<> stored = co_await store_change(request, *proposal, provenance);
        if (!stored) co_return fail(stored.error());
    } else if (provenance != provenance_) {
        store::PolicyCommit commit{.provenance = provenance};
        co_await save(std::move(commit), in_force_);
    }
    if (std::holds_alternative<DropEdits>(request.change) && !provenance.superseded_files)
        files_differ_ = has_files_to_apply_;
    provenance_ = std::move(provenance);
    Pins pins = *pins_;
    update(pins, proposal->pins);
    pins_ = std::make_shared<const Pins>(std::move(pins));
    put(proposal->policy);
    given_names_ = request.given_names;
    subnet_.set_given_names(given_names_);
    name_problems_ = name_problems(*seen->fabric, in_force_->intent);
    co_return std::move(proposal->outcome);
}

Task<Result<Outcome>> PolicyKeeper::apply(Change change, std::string who, NodeNamesPtr given_names) {
    if (under_way_.size() >= most_changes_under_way) {
        co_return fail(ErrorCode::limit_exceeded, "{} changes are under way; try again",
                       most_changes_under_way);
    }
    Request request{std::move(change), std::move(who), std::move(given_names)};
    co_return co_await see_through(loop_, under_way_, carry_out(std::move(request)));
}

Task<Result<Outcome>> PolicyKeeper::carry_out(Request request) {
    // Until the first pass has ended there is no fabric to check against.
    if (subnet_.status().passes == 0) co_await subnet_.run_pass("policy change", false);
    Turns::Turn turn = co_await turns_.take();
    if (subnet_.role() == sm::Role::standby && !std::holds_alternative<ReadFiles>(request.change)) {
        const sm::ManagerRecord* master = subnet_.election().leader();
        co_return fail(
            ErrorCode::unavailable, "this manager is a standby; make the change on the master{}",
            master != nullptr ? ", " + manager_label(*subnet_.snapshot()->fabric, master->guid) : "");
    }
    const sm::ManagerRecord& self = subnet_.election().self();
    if (self.has_secret && self.state == wire::SmState::discovering && in_force_ &&
        !std::holds_alternative<ReadFiles>(request.change)) {
        co_return fail(ErrorCode::unavailable,
                       "another manager may have a newer policy; try again once this one is master");
    }
    co_await catch_up(subnet_.snapshot());
    if (in_force_ && in_force_->revision.number == 0 && !has_given_intent_ &&
        !std::holds_alternative<ReadFiles>(request.change)) {
        co_return fail(
            ErrorCode::unavailable,
            "it is not yet known whether the fabric has tenants; try again once this manager is master");
    }
    if (!request.given_names) request.given_names = given_names_;
    const bool is_in_files = std::holds_alternative<ReadFiles>(request.change);
    Result<Outcome> outcome = co_await decide(std::move(request), subnet_.snapshot());
    turn.reset();
    if (outcome) outcome = co_await await_hardware(*std::move(outcome));
    if (outcome && !outcome->written && !is_in_files && subnet_.election().follows_peer()) {
        co_return fail(ErrorCode::unavailable,
                       "another manager has become master, and may not have this change; repeat it there");
    }
    co_return outcome;
}

std::vector<std::string> PolicyKeeper::drop_confirmed(Awaited& awaited, Outcome& outcome) const {
    std::vector<std::string> unconfirmed =
        awaited.lanes ? subnet_.unconfirmed_lanes() : std::vector<std::string>{};
    std::erase_if(awaited.ports, [&](const PortChange& port) {
        if (!subnet_.has_confirmed_keys(port.guid)) return false;
        // It has left since the change was worked out, and may be running beyond a split.
        if (!subnet_.snapshot()->fabric->find_end_port(port.guid)) outcome.pending.push_back(port.name);
        return true;
    });
    for (const PortChange& port : awaited.ports) unconfirmed.push_back(port.name);
    return unconfirmed;
}

Task<Result<Outcome>> PolicyKeeper::await_hardware(Outcome outcome) {
    // A command that is repeated after a time-out changes nothing, and must still not pass for done.
    const bool is_repeat = outcome.ports.empty() && !outcome.changes_lanes;
    Awaited awaited = is_repeat ? overdue_ : Awaited{outcome.ports, outcome.changes_lanes};
    std::vector<std::string> unconfirmed;
    for (unsigned pass = 0; pass < passes_to_confirm && !outcome.written; ++pass) {
        co_await subnet_.run_pass("policy change", pass > 0);
        if (subnet_.status().role == sm::Role::standby) {
            if (!subnet_.election().follows_peer())
                outcome.notes.emplace_back(
                    "this manager is a standby, and writes the policy if it becomes master");
            co_return outcome;
        }
        unconfirmed = drop_confirmed(awaited, outcome);
        outcome.written = unconfirmed.empty() && subnet_.status().role == sm::Role::master;
    }
    if (is_repeat || !outcome.written) overdue_ = outcome.written ? Awaited{} : std::move(awaited);
    if (outcome.written) co_return outcome;
    co_return fail(ErrorCode::timeout,
                   "the policy is stored and in force, but {} not confirmed it; Weft keeps trying",
                   unconfirmed.empty() ? "the fabric has"
                                       : listed(unconfirmed) + (unconfirmed.size() > 1 ? " have" : " has"));
}

Task<Result<Outcome>> PolicyKeeper::preview(Change change) {
    if (!has_read_files_) co_return fail(ErrorCode::unavailable, "the fabric is still being discovered");
    Request request{std::move(change), "", given_names_};
    Result<Proposal> proposal = co_await draft(std::move(request), subnet_.snapshot());
    if (!proposal) co_return fail(proposal.error());
    co_return std::move(proposal->outcome);
}

Task<Result<std::vector<AuditEntry>>> PolicyKeeper::audit_trail(std::size_t most) {
    return compute_on(disk_, [&store = store_, most] { return store.load_audit_trail(most); });
}

std::vector<Problem> PolicyKeeper::problems() const {
    std::vector<Problem> problems;
    if (files_refusal_) {
        problems.push_back({"policy_refused",
                            fmt::format("{}; {}", files_refusal_->message,
                                        in_force_ ? "the last good policy stays" : "nothing is configured")});
    }
    if (save_failure_)
        problems.push_back({"policy_not_saved", "the policy is not being stored: " + save_failure_->message});
    if (in_force_ && in_force_->revision.origin == Origin::adopted) {
        problems.push_back({"policy_adopted",
                            "no policy is given, so the keys that ports held are kept; `weftctl partition "
                            "export` prints them as one",
                            Problem::Severity::warning});
    }
    if (in_force_ && in_force_->revision.overruled_files) {
        problems.push_back(
            {"policy_undone",
             "after an undo the policy is not the one in the files, which a reload would apply again",
             Problem::Severity::warning});
    }
    if (files_differ_) {
        problems.push_back({"policy_files_differ",
                            "the policy files here do not say what the policy from another manager says; "
                            "copy that one's files here and reload",
                            Problem::Severity::warning});
    }
    if (has_withheld_) {
        problems.push_back(
            {"memberships_withheld",
             "ports have lost memberships under another manager, and were not given them again; `weftctl "
             "events` names them, and `weftctl partition undo` gives them back",
             Problem::Severity::warning});
    }
    problems.insert(problems.end(), name_problems_.begin(), name_problems_.end());
    return problems;
}

}  // namespace weft::tenancy
