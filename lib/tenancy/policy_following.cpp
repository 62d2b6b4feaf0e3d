// The part of PolicyKeeper that deals with other managers' policies.
#include "config/policy_file.hpp"
#include "tenancy/archive.hpp"
#include "tenancy/policy_keeper.hpp"
#include "tenancy/withholding.hpp"

namespace weft::tenancy {
namespace {

struct Adopted {
    PolicyPtr policy;
    std::shared_ptr<const Pins> pins;
    std::optional<std::uint64_t> files_digest;  // if the base has changed
    bool files_differ = false;
};

Adopted work_in(const PolicyCopy& copy, const Situation& situation) {
    Adopted adopted{situation.in_force, situation.pins};
    if (!copy.revision && copy.pins.empty()) return adopted;
    Pins pins = copy.is_whole ? Pins{} : *situation.pins;
    update(pins, copy.pins);
    adopted.policy = put_in_force(copy.revision ? *copy.revision : situation.in_force->revision,
                                  directory_of(*situation.seen->fabric, pins, *situation.given_names), pins);
    adopted.pins = std::make_shared<const Pins>(std::move(pins));
    const config::Policy& base = adopted.policy->revision.base;
    if (situation.in_force && say_the_same(situation.in_force->revision.base, base)) return adopted;
    const std::optional<config::Policy> files = load_policy(situation.sources).value_or(std::nullopt);
    adopted.files_digest = policy_digest(files);
    adopted.files_differ = files && !say_the_same(*files, base);
    return adopted;
}

}  // namespace

Task<Result<>> PolicyKeeper::adopt(PolicyCopy copy) {
    const Turns::Turn turn = co_await turns_.take();
    if (copy.lineage.changes < lineage().changes || subnet_.role() == sm::Role::master)
        co_return fail(ErrorCode::conflict, "this manager has moved on from that policy");
    const bool drops_changes = !copy.lineage.includes(lineage().stamp()) &&
                               copy.lineage.changes - lineage().changes < partition::Lineage::most_ids;
    auto job = [copy, situation = situation_in(subnet_.snapshot(), given_names_)] {
        return work_in(copy, situation);
    };
    const Adopted adopted = co_await compute_on(*worker_, std::move(job));

    if (drops_changes && in_force_ && in_force_->revision != adopted.policy->revision) {
        subnet_.doubt_own_writes();
        co_await mark_store_as_behind();
    }

    store::PolicyCommit commit{.pins = std::move(copy.pins)};
    if (!in_force_ || in_force_->revision != adopted.policy->revision) {
        const std::string what =
            drops_changes ? "take the master's policy, without the changes that were made here meanwhile"
                          : "take the master's policy";
        commit.audit = {loop_.wall_now(), std::string{the_daemon}, what, adopted.policy->revision.number};
        events_.record(
            {.kind = "policy_changed",
             .level = drops_changes ? LogLevel::warning : LogLevel::info,
             .message = fmt::format("policy: {}; now revision {}", what, adopted.policy->revision.number)});
        // An undo must never lead back to a policy that the master did not have.
        must_replace_stored_ = must_replace_stored_ || copy.is_whole;
        has_withheld_ = false;
    }
    must_replace_stored_ = must_replace_stored_ || (copy.is_whole && *adopted.pins != *pins_);
    const bool has_news = commit.audit || !commit.pins.empty() || copy.lineage != lineage();
    if (adopted.files_digest) {
        provenance_.superseded_files = adopted.files_digest;
        files_differ_ = adopted.files_differ;
    }
    if (adopted.policy != in_force_)
        name_problems_ = name_problems(*subnet_.snapshot()->fabric, adopted.policy->intent);
    provenance_.lineage = std::move(copy.lineage);
    pins_ = adopted.pins;
    put(adopted.policy);
    handed_down_ = in_force_;
    // These are in force whether or not the disk takes them now.
    std::ranges::move(std::exchange(commit.pins, {}), std::back_inserter(unsaved_pins_));
    if (has_news || must_replace_stored_) co_await save(std::move(commit), in_force_);
    if (save_failure_ && has_news) co_await mark_store_as_behind();
    co_return Result<>{};
}

// After a restart, the ports that it has set up itself may then show a newer policy than the stored one.
Task<> PolicyKeeper::mark_store_as_behind() {
    return run_on(disk_, [&store = store_] { store.mark_as_behind(store::StateStore::Part::policy, true); });
}

Task<> PolicyKeeper::inherit(sm::SnapshotPtr seen, sm::InheritedKeys keys) {
    const Turns::Turn turn = co_await turns_.take();
    co_await catch_up(seen);
    if (!in_force_ || in_force_->revision.origin == Origin::none) co_return;
    auto job = [policy = in_force_, older = handed_down_, pins = pins_, seen, keys = std::move(keys),
                memory = subnet_.memory()] {
        const PolicyPtr handed_down =
            older ? put_in_force(older->revision, policy->intent.hosts, *pins) : nullptr;
        return find_lost_memberships(policy->intent, *seen->fabric,
                                     {keys, memory->key_pasts, handed_down ? &handed_down->intent : nullptr});
    };
    Withhold change = co_await compute_on(*worker_, std::move(job));
    if (change.memberships.empty()) co_return;
    Request request{std::move(change), std::string{the_daemon}, given_names_};
    const Result<Outcome> outcome = co_await decide(std::move(request), seen);
    has_withheld_ = outcome.has_value();
}

// Only changes by administrators count, so that a manager with a truly newer policy always comes first.
partition::Lineage PolicyKeeper::lineage_after_change(const PolicyInForce& next) const {
    partition::Lineage longer = lineage();
    const sm::ManagerRecord& self = subnet_.election().self();
    if (self.has_secret) {
        const std::uint64_t unique = digest_of(fmt::format("{} {} {}", longer.stamp().id, self.guid,
                                                           loop_.wall_now().time_since_epoch().count()));
        longer.add(partition::Stamp::id_of(unique, next.digest));
    }
    return longer;
}

}  // namespace weft::tenancy
