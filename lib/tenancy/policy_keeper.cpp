#include "tenancy/policy_keeper.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "partition/adoption.hpp"
#include "tenancy/archive.hpp"

namespace weft::tenancy {
namespace {

constexpr unsigned passes_to_confirm = 3;
constexpr std::size_t most_changes_under_way = 256;
constexpr Duration retry_interval = 10s;
constexpr std::string_view the_daemon = "weftd";

struct Learnt {
    std::vector<Pin> news;
    std::shared_ptr<const Pins> pins;
    PolicyPtr policy;
    std::vector<Problem> problems;
};

Learnt learn(const fabric::Fabric& fabric, std::shared_ptr<const Pins> pins, PolicyPtr policy,
             const config::NodeNames& given_names, bool is_first_look) {
    const config::Policy no_policy;
    Learnt learnt{.news = pin_newcomers(fabric, *pins, policy ? policy->intent.policy : no_policy)};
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
    if (std::optional<Revision> stored = WEFT_TRY(load_revision(store_, 0))) {
        stored_revision_ = stored->number;
        in_force_ = put_in_force(*std::move(stored), {}, *pins_);
    }
    return {};
}

Task<std::shared_ptr<const partition::Intent>> PolicyKeeper::intent_for(sm::SnapshotPtr seen) {
    const Turns::Turn turn = co_await turns_.take();
    co_await catch_up(seen);
    if (in_force_ && in_force_->revision.number == 0) {
        // A table that could not be read may hold a tenant's key.
        if (!has_given_intent_ && !seen->has_all_keys) co_return nullptr;
        if (partition::holds_tenants_keys(*seen)) co_await adopt_tables(seen);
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
    if (!has_read_files_) {
        Request request{ReadFiles{}, std::string{the_daemon}, given_names_, true};
        co_await decide(std::move(request), seen);
    }
    if (unsaved_pins_.empty() && !save_failure_) co_return;
    store::PolicyCommit commit;
    co_await save(std::move(commit), in_force_);
}

Task<> PolicyKeeper::learn_names(sm::SnapshotPtr seen) {
    if (named_fabric_ == seen->fabric) co_return;
    auto job = [seen, pins = pins_, policy = in_force_, given_names = given_names_,
                is_first_look = !named_fabric_] {
        return learn(*seen->fabric, pins, policy, *given_names, is_first_look);
    };
    Learnt learnt = co_await compute_on(*worker_, std::move(job));
    unsaved_pins_.insert(unsaved_pins_.end(), learnt.news.begin(), learnt.news.end());
    pins_ = std::move(learnt.pins);
    in_force_ = std::move(learnt.policy);
    name_problems_ = std::move(learnt.problems);
    named_fabric_ = seen->fabric;
}

Task<> PolicyKeeper::adopt_tables(sm::SnapshotPtr seen) {
    Revision adopted{.number = 1, .origin = Origin::adopted, .base = partition::policy_of_tables(*seen)};
    in_force_ = put_in_force(std::move(adopted), in_force_->intent.hosts, *pins_);
    const std::string what = "keep the tables of a fabric that has tenants, since no policy is given";
    events_.record({.kind = "policy_changed", .level = LogLevel::warning, .message = "policy: " + what});
    store::PolicyCommit commit{.audit = AuditEntry{loop_.wall_now(), std::string{the_daemon}, what, 1}};
    co_await save(std::move(commit), in_force_);
}

// Adds whatever an earlier failure left unsaved.
Task<Result<>> PolicyKeeper::save(store::PolicyCommit commit, PolicyPtr policy) {
    commit.pins.insert(commit.pins.begin(), unsaved_pins_.begin(), unsaved_pins_.end());
    const PolicyPtr unsaved = policy && policy->revision.number > stored_revision_ ? policy : nullptr;
    auto job = [&store = store_, commit = std::move(commit), unsaved]() mutable {
        if (unsaved) commit.revision = record_of(unsaved->revision);
        return store.commit(commit);
    };
    const Result<> saved = co_await compute_on(disk_, std::move(job));
    save_failure_ = saved ? std::nullopt : std::optional{saved.error()};
    if (saved) unsaved_pins_.clear();
    retry_ = saved ? Timer{} : loop_.after(retry_interval, [this] { follow(subnet_.snapshot()); });
    if (saved && unsaved) stored_revision_ = unsaved->revision.number;
    co_return saved;
}

Task<Result<Proposal>> PolicyKeeper::draft(Request request, sm::SnapshotPtr seen) {
    Situation situation{.sources = sources_,
                        .in_force = in_force_,
                        .pins = pins_,
                        .given_names = request.given_names,
                        .seen = std::move(seen),
                        .memory = subnet_.memory(),
                        .is_start = request.is_start};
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

Task<Result<Outcome>> PolicyKeeper::decide(Request request, sm::SnapshotPtr seen) {
    const bool reads_files = std::holds_alternative<ReadFiles>(request.change);
    Result<Proposal> proposal = co_await draft(request, seen);
    if (reads_files) {
        has_read_files_ = true;
        files_refusal_ = proposal ? std::nullopt : std::optional{proposal.error()};
    }
    AuditEntry entry{loop_.wall_now(), request.who, describe(request.change)};
    if (!proposal) {
        entry.refusal = proposal.error().message;
        events_.record({.kind = "policy_refused",
                        .level = LogLevel::error,
                        .message = fmt::format("policy: refused to {} for {}: {}", entry.what, entry.who,
                                               entry.refusal)});
        store::PolicyCommit commit{.audit = entry};
        co_await save(std::move(commit), in_force_);
        co_return fail(proposal.error());
    }

    entry.revision = proposal->policy->revision.number;
    if (entry.revision > (in_force_ ? in_force_->revision.number : 0) || !proposal->pins.empty()) {
        // An undo takes the place of both the revision that it undoes and the one that it goes back to.
        store::PolicyCommit commit{
            .revisions_to_drop = std::holds_alternative<Undo>(request.change) ? 2U : 0U,
            .pins = proposal->pins,
            .audit = entry};
        const Result<> saved = co_await save(std::move(commit), proposal->policy);
        // The files are durable by themselves, and a full disk must not stand in the way of a revocation.
        if (!saved && !reads_files)
            co_return fail(saved.error().code, "nothing was changed: {}", saved.error().message);
        if (!saved)
            proposal->outcome.notes.push_back("this is in force, but not stored: " + saved.error().message);
        events_.record({.kind = "policy_changed",
                        .message = fmt::format("policy: {}, for {}; now revision {}", entry.what, entry.who,
                                               entry.revision)});
    }
    Pins pins = *pins_;
    update(pins, proposal->pins);
    pins_ = std::make_shared<const Pins>(std::move(pins));
    in_force_ = proposal->policy;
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
    if (subnet_.status().role == sm::Role::standby && !std::holds_alternative<ReadFiles>(request.change)) {
        co_return fail(ErrorCode::unavailable, "this manager is a standby; make the change on the master");
    }
    Turns::Turn turn = co_await turns_.take();
    co_await catch_up(subnet_.snapshot());
    if (in_force_ && in_force_->revision.number == 0 && !has_given_intent_ &&
        !std::holds_alternative<ReadFiles>(request.change)) {
        co_return fail(
            ErrorCode::unavailable,
            "it is not yet known whether the fabric has tenants; try again once this manager is master");
    }
    if (!request.given_names) request.given_names = given_names_;
    Result<Outcome> outcome = co_await decide(std::move(request), subnet_.snapshot());
    turn.reset();
    if (!outcome) co_return outcome;
    co_return co_await await_hardware(*std::move(outcome));
}

Task<Result<Outcome>> PolicyKeeper::await_hardware(Outcome outcome) {
    // A command that is repeated after a time-out changes nothing, and must still not pass for done.
    const bool is_repeat = outcome.ports.empty() && !outcome.changes_lanes;
    Awaited awaited = is_repeat ? overdue_ : Awaited{outcome.ports, outcome.changes_lanes};
    std::vector<std::string> unconfirmed;
    for (unsigned pass = 0; pass < passes_to_confirm && !outcome.written; ++pass) {
        co_await subnet_.run_pass("policy change", pass > 0);
        if (subnet_.status().role == sm::Role::standby) {
            outcome.notes.emplace_back(
                "this manager is a standby, and writes the policy if it becomes master");
            co_return outcome;
        }
        unconfirmed = awaited.lanes ? subnet_.unconfirmed_lanes() : std::vector<std::string>{};
        std::erase_if(awaited.ports,
                      [&](const PortChange& port) { return subnet_.has_confirmed_keys(port.guid); });
        for (const PortChange& port : awaited.ports) unconfirmed.push_back(port.name);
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
    problems.insert(problems.end(), name_problems_.begin(), name_problems_.end());
    return problems;
}

}  // namespace weft::tenancy
