#include "policy/proposal.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/policy_builder.hpp"
#include "config/policy_file.hpp"
#include "policy/confinement.hpp"
#include "policy/draft.hpp"
#include "policy/edits.hpp"
#include "policy/hold.hpp"
#include "policy/host_problems.hpp"
#include "policy/host_tracking.hpp"
#include "policy/outcome.hpp"
#include "policy/reload.hpp"

namespace weft::policy {
namespace {

constexpr std::size_t most_changes_named = 16;

// The base may come from another manager's files, which these would set back.
Result<> check_up_to_date(const config::Policy& files, const Draft& draft) {
    const std::optional<config::Policy>& known = draft.situation.known_files;
    const Revision& revision = draft.revision;
    if (!known || revision.origin != Origin::files || revision.overruled_files == policy_digest(*known))
        return {};
    const std::vector<std::string> words =
        changes_taken_back(*known, revision.base, files, draft.directory());
    if (words.empty()) return {};
    return fail(ErrorCode::unavailable,
                "the policy files here lack what another manager read from its own, and would {}; copy those "
                "here, or let these win with `weftctl reload --force`",
                listed(words, most_changes_named));
}

Result<> work_in(const ReadFiles& change, Draft& draft) {
    const std::optional<config::Policy>& files = change.instead ? change.instead : draft.situation.files;
    Revision& revision = draft.revision;
    if (!files && draft.situation.known_files && revision.origin == Origin::files)
        return fail(ErrorCode::not_found, "the policy file is gone");
    if (!files) return {};
    if (!change.force && !change.instead) WEFT_TRY(check_up_to_date(*files, draft));
    revision.overruled_files = 0;
    revision.origin = Origin::files;
    if (say_the_same(revision.base, *files)) return {};
    revision = WEFT_TRY(on_new_base(std::move(revision), *files, change.force, draft.directory()));
    if (!revision.edits.amended.partitions.empty() || !revision.edits.deleted.partitions.empty()) {
        draft.notes.emplace_back(
            "changes made through the API still overrule the files; `weftctl partition list` shows them");
    }
    return {};
}

Result<> work_in(const Undo& /*change*/, Draft& draft) {
    if (!draft.situation.previous)
        return fail(ErrorCode::not_found, "there is no earlier policy to go back to");
    Revision& revision = draft.revision;
    std::uint64_t files = revision.overruled_files;
    if (files == 0 && revision.origin == Origin::files) files = policy_digest(revision.base);
    revision = *draft.situation.previous;
    revision.overruled_files = files != policy_digest(revision.base) ? files : 0;
    if (revision.overruled_files != 0)
        draft.notes.emplace_back("the files are unchanged, and a reload applies them again");
    draft.set_cards(draft.situation.previous_cards);
    draft.is_step = true;
    return {};
}

Result<> work_in(const DropEdits& change, Draft& draft) {
    draft.revision.edits = {};
    if (draft.situation.files) WEFT_TRY(work_in(ReadFiles{.force = true}, draft));
    Diff risky = diff(draft.before, draft.policy(), draft.directory());
    for (PartitionDiff& partition : risky) {
        std::erase_if(partition.members,
                      [](const MemberChange& member) { return member.after < member.before; });
        partition.settings_differ = partition.qos_differs = false;
    }
    const std::vector<std::string> words = describe(risky);
    if (words.empty() || change.is_confirmed) return {};
    return fail(ErrorCode::conflict,
                "a reset would {}; confirm it with --yes, or see every port with --dry-run",
                listed(words, most_changes_named));
}

Result<> end_hold(Draft& draft) {
    if (!draft.situation.found) return fail(ErrorCode::conflict, "the policy is not on hold");
    draft.is_step = true;
    return work_in(ReadFiles{.force = true}, draft);
}

Result<> work_in(const AcceptFiles& /*change*/, Draft& draft) {
    WEFT_TRY(end_hold(draft));
    if (draft.revision.origin != Origin::none) return {};
    return fail(ErrorCode::not_found,
                "there is no policy file, and no stored policy; write one, or restore a backup");
}

Result<> work_in(const AcceptPorts& change, Draft& draft) {
    WEFT_TRY(end_hold(draft));
    const partition::TablesByPort& found = *draft.situation.found;
    if (draft.revision.origin == Origin::none) {
        draft.revision.origin = Origin::adopted;
        draft.revision.base = policy_on_hold(found, draft.before);
        return {};
    }
    const std::vector<std::string> dropped =
        accept_found_keys(draft.revision, found, draft.fabric, *draft.hosts);
    if (dropped.empty()) return {};
    const std::string words = "no running port confirms " + listed(dropped, most_changes_named);
    if (!change.is_confirmed) return fail(ErrorCode::conflict, "{}; --yes drops those memberships", words);
    draft.notes.push_back(words + ", so those memberships are dropped");
    return {};
}

Result<> work_in(const AcceptLosses& /*change*/, Draft& /*draft*/) {
    return {};
}

// Of both policies, the partitions that the change can bring into conflict.
Result<> check_exclusive_around(const partition::MemberDelta& delta, const config::Policy& before,
                                const partition::Intent& after) {
    if (std::ranges::none_of(delta.after.partitions, &config::Partition::exclusive)) return {};
    const auto is_unknown = [&](const config::Selector& member) {
        return partition::guids_of(member, after.hosts).empty();
    };
    if (std::ranges::any_of(delta.added, is_unknown))
        return check_exclusive(before, after.policy, after.hosts);

    const config::Policy around = partitions_bearing_on(after, delta.ports(after.hosts));
    std::set<PKey> keys;
    for (const config::Policy* part : {&around, &delta.before, &delta.after}) {
        for (const config::Partition& partition : part->partitions) keys.insert(partition.pkey);
    }
    const auto is_around = [&](const config::Partition& partition) { return keys.contains(partition.pkey); };
    return check_exclusive({before.partitions.only(is_around)}, {after.policy.partitions.only(is_around)},
                           after.hosts);
}

Result<> check_draft(const Draft& draft, const PolicyInForce& after) {
    const config::Policy& policy = after.intent.policy;
    const bool keeps_settings = draft.has_tracked_hosts() && differ_only_in_members(draft.before, policy);
    if (const Result<> valid = keeps_settings ? check_size(policy) : validate(policy); !valid)
        return fail(valid.error().code, "with the changes made through the API, {}", valid.error().message);
    const auto delta = draft.has_tracked_hosts()
                           ? member_delta(draft.situation.tracked->policy->intent, after.intent)
                           : std::nullopt;
    WEFT_TRY(delta ? check_exclusive_around(*delta, draft.before, after.intent)
                   : check_exclusive(draft.before, policy, after.intent.hosts));
    // At a first start, a refusal for what some host calls itself would leave the whole fabric down.
    if (draft.situation.running) WEFT_TRY(check_names(draft.before, policy, *after.hosts));
    return draft.situation.mlids && !keeps_settings
               ? check_mlids(draft.before, policy, *draft.situation.mlids)
               : Result<>{};
}

std::set<Guid> guids_written_in(const config::Policy& policy, const Hosts& hosts) {
    std::set<Guid> ports = hosts.mapped_ports();
    ports.merge(guids_in(policy));
    return ports;
}

// In the policy or the node-name map. They matter only on other cards' cables.
std::set<Guid> guids_written_anew(const Draft& draft) {
    const PolicyPtr& running = draft.situation.running;
    if (!running || draft.hosts->taken_cables().empty()) return {};
    std::set<Guid> ports = guids_written_in(draft.policy(), *draft.hosts);
    for (const Guid old : guids_written_in(draft.before, *running->hosts)) ports.erase(old);
    return ports;
}

CheckedPolicy checked_policy_of(const Draft& draft) {
    const Situation& situation = draft.situation;
    if (draft.has_tracked_hosts()) {
        if (auto standing = with_members_pinned(*situation.tracked, draft.revision, draft.fabric))
            return *std::move(standing);
    }
    HostsPtr hosts = draft.hosts;
    if (!hosts->are_also_those_of(combine(draft.revision.base, draft.revision.edits, {})))
        hosts = hosts_of(draft.revision, draft.fabric, hosts->shared_cards(), *situation.given_names);
    hosts =
        track_hosts(hosts, draft.revision, draft.fabric, *situation.given_names, guids_written_anew(draft));
    const PolicyPtr policy = put_in_force(draft.revision, hosts);
    return {policy, host_problems(draft.fabric, *policy)};
}

Result<Proposal> finish(Draft draft) {
    const Situation& situation = draft.situation;
    if (draft.is_step || draft.revision != *situation.revision)
        draft.revision.number = situation.revision->number + 1;

    CheckedPolicy standing = checked_policy_of(draft);
    Proposal proposal{.policy = standing.policy,
                      .cards = changes_between(*situation.cards, standing.policy->hosts->cards()),
                      .pinned = std::move(draft.pinned),
                      .unpinned = std::move(draft.unpinned)};
    const PolicyInForce& after = *proposal.policy;
    WEFT_TRY(check_draft(draft, after));
    proposal.diff = diff(draft.before, after.intent.policy, after.intent.hosts);
    WEFT_TRY(check_confined_keys(draft, proposal.diff));
    for (const PartitionDiff& change : proposal.diff) {
        for (const MemberChange& member : change.members) draft.named.emplace(change.pkey, member.ports);
    }
    Outcome& outcome = proposal.outcome =
        WEFT_TRY(compare(situation.running ? &situation.running->intent : nullptr, after, *situation.seen,
                         *situation.pkey_index_history, draft.named));
    WEFT_TRY(check_confined_effects(draft, proposal));
    outcome.revision = after.revision.number;
    outcome.partition = draft.subject;
    outcome.changes = describe(proposal.diff);
    outcome.notes.insert(outcome.notes.begin(), draft.notes.begin(), draft.notes.end());
    if (std::ranges::any_of(proposal.diff, &PartitionDiff::is_creation) && was_left_open(after))
        outcome.notes.emplace_back(words_on_being_left_open);
    proposal.fabric = situation.seen->fabric;
    proposal.host_problems = std::move(standing.host_problems);
    return proposal;
}

}  // namespace

Result<Proposal> propose(const Change& change, const Situation& situation) {
    Draft draft{situation};
    WEFT_TRY(std::visit([&](const auto& one) { return work_in(one, draft); }, change));
    Proposal proposal = WEFT_TRY(finish(std::move(draft)));
    proposal.outcome.summary = describe(change);
    return proposal;
}

}  // namespace weft::policy
