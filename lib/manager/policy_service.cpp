#include "manager/policy_service.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "policy/hold.hpp"
#include "policy/host_problems.hpp"
#include "policy/host_tracking.hpp"

namespace weft::manager {

using policy::PolicyPtr;

PolicyPreview preview_of(policy::Situation situation, PolicyPtr stored, bool tracks_hosts, bool reads_files) {
    const fabric::Fabric& fabric = *situation.seen->fabric;
    policy::HostsPtr hosts = hosts_of(*situation.revision, fabric, situation.cards, *situation.given_names);
    if (tracks_hosts) hosts = track_hosts(hosts, *situation.revision, fabric, *situation.given_names);
    if (!stored || *hosts != *stored->hosts) stored = put_in_force(*situation.revision, hosts);
    PolicyPreview preview{.new_cards = changes_between(*situation.cards, hosts->cards())};
    preview.cards = situation.cards = hosts->shared_cards();
    situation.hosts = stored->hosts;
    preview.stored = stored;
    situation.running = stored->revision.number > 0 ? stored : nullptr;
    if (reads_files) preview.of_files = propose(policy::ReadFiles{}, situation);
    preview.host_problems = host_problems(fabric, *preview.own());
    return preview;
}

PolicyService::PolicyService(const Core& core, Commits& commits, Protection& protection,
                             config::Sources sources, NodeNamesPtr given_names,
                             const sa::Administrator& administrator)
    : core_(core),
      commits_(commits),
      protection_(protection),
      administrator_(administrator),
      sources_(std::move(sources)),
      given_names_(std::move(given_names)) {}

void PolicyService::load() {
    hold_.load();
    files_.offer(read_policy_files(sources_));
    preview_ = preview_of(situation_in(core_.subnet.snapshot(), files_.waiting()), nullptr, false,
                          files_.waiting() != nullptr);
    preview_.host_problems.clear();
    core_.replica.log.save_soon();
}

policy::Situation PolicyService::situation_in(sm::SnapshotPtr seen, const FilesPtr& files) const {
    const std::shared_ptr<const state::Assignments>& assignments = core_.replica.assignments.all();
    policy::Situation situation{.revision = core_.state().revision,
                                .cards = core_.state().cards,
                                .given_names = given_names_,
                                .seen = std::move(seen),
                                .pkey_index_history = {assignments, &assignments->pkey_index_history}};
    if (files) situation.files = files->policy;
    if (files) situation.known_files = core_.replica.log.known_files().policy;
    return situation;
}

// The caller holds the log's turn.
Task<> PolicyService::refresh(sm::SnapshotPtr seen, bool is_new_term) {
    co_await files_.compare(is_new_term);
    note_fabric(seen->fabric);
    const Basis basis{core_.state().revision, core_.state().cards, seen->fabric,
                      given_names_,           files_.waiting(),    core_.election().follows_peer()};
    if (basis == basis_) {
        show_preview(seen);
        co_return;
    }

    if (basis.follows_peer && basis_.follows_peer && basis.fabric == basis_.fabric && !basis.waiting &&
        !basis_.waiting && basis.given_names == basis_.given_names) {
        auto job = [earlier = policy::CheckedPolicy{preview_.stored, preview_.host_problems}, basis] {
            return with_members_of(earlier, *basis.revision, basis.cards, *basis.fabric);
        };
        std::optional<policy::CheckedPolicy> next = co_await compute_on(*worker_, std::move(job));
        if (next) {
            preview_ = {{}, basis.cards, next->policy, {}, std::move(next->host_problems)};
            basis_ = basis;
            show_preview(seen);
            co_return;
        }
    }
    const bool is_current = basis.revision == basis_.revision && basis.cards == basis_.cards &&
                            preview_.new_cards.empty() && basis.given_names == basis_.given_names;
    auto job = [situation = situation_in(seen, basis.waiting),
                stored = is_current ? preview_.stored : nullptr, basis] {
        return preview_of(situation, stored, !basis.follows_peer, basis.waiting != nullptr);
    };
    preview_ = co_await compute_on(*worker_, std::move(job));
    basis_ = basis;
}

// Most changes of a fabric are between its switches, or of hosts that reboot.
void PolicyService::note_fabric(const std::shared_ptr<const fabric::Fabric>& fabric) {
    if (basis_.fabric && !basis_.waiting &&
        preview_.stored->hosts->are_also_those_on(*basis_.fabric, *fabric))
        basis_.fabric = fabric;
}

void PolicyService::show_preview(sm::SnapshotPtr seen) const {
    if (core_.oracle != nullptr && !basis_.waiting)
        core_.oracle->check_preview(situation_in(std::move(seen), nullptr), !basis_.follows_peer, preview_);
}

void PolicyService::follow() {
    if (core_.election().state() == wire::SmState::master) return;
    is_applied_ = false;
    held_.reset();
    if (const election::SmRecord* leader = core_.election().leader()) hold_.follow(*leader);
    // One runs, and one waits for its turn.
    if (following_.size() < 2) following_.spawn(follow_in_turn());
}

Task<> PolicyService::follow_in_turn() {
    const Turns::Turn turn = co_await core_.replica.log.take_turn();
    if (core_.election().state() != wire::SmState::master) co_await refresh(core_.subnet.snapshot());
}

void PolicyService::note_merge() {
    if (hold_.is_on() || basis_.revision != core_.state().revision || basis_.cards != core_.state().cards ||
        !core_.replica.marks.get().awaited.empty())
        core_.subnet.request_sweep("a standby's log has arrived");
}

PolicyPtr PolicyService::policy() const {
    if (held_) return held_;
    const bool has_stored = preview_.stored->revision.number > 0;
    if (has_stored && basis_.follows_peer) return preview_.stored;
    const bool are_files_refused = files_.refusal() || fault_of_waiting_files();
    const state::RecoveryFlags& marks = core_.replica.marks.get();
    return !has_stored && are_files_refused && !marks.is_on_hold && !marks.has_claim ? nullptr
                                                                                     : preview_.own();
}

std::set<PKey> PolicyService::in_drop_ins() const {
    std::set<PKey> keys = files_.in_drop_ins();
    for (const config::Partition& made : core_.state().revision->edits.created.partitions)
        keys.erase(made.pkey);
    return keys;
}

// A conflict with the log is for a master to report, as it applies them.
std::optional<Error> PolicyService::fault_of_waiting_files() const {
    if (!preview_.of_files || *preview_.of_files || preview_.stored->revision.number > 0) return std::nullopt;
    return preview_.of_files->error();
}

bool PolicyService::has_tenants() const {
    return policy::has_tenants((held_ ? held_ : preview_.own())->intent.policy) ||
           core_.replica.marks.get().has_claim;
}

election::PolicyFacts PolicyService::facts() const {
    const PolicyPtr in_force = policy();
    return {.digest = in_force ? (held_ ? preview_.own() : in_force)->digest : 0,
            .head = core_.replicator.released_head(),
            .known_peers = core_.state().managers,
            .has_tenants = has_tenants(),
            .has_claim = core_.replica.marks.get().has_claim,
            .is_applied = is_applied_};
}

sm::MKeyPolicy PolicyService::m_key_policy() const {
    return protection_.m_key_policy(has_tenants(), !is_applied_);
}

std::shared_ptr<const partition::Intent> PolicyService::intent_inherited_from(
    const election::SmRecord& master) const {
    const state::RecoveryFlags& marks = core_.replica.marks.get();
    // A master that hands over starts to await its successor, and that mark is replicated too.
    const bool awaits_a_third = std::ranges::any_of(marks.awaited, [&](Guid manager) {
        return manager != master.guid && manager != core_.election().self().guid;
    });
    const bool is_in_step = master.applies_policy && core_.state().includes(master.head) &&
                            !marks.is_on_hold && !awaits_a_third && basis_.revision == core_.state().revision;
    if (!is_in_step) return nullptr;
    return {preview_.stored, &preview_.stored->intent};
}

Task<bool> PolicyService::begin_term(sm::SnapshotPtr seen) {
    const Turns::Turn turn = co_await core_.replica.log.take_turn();
    co_await refresh(seen, true);
    // A table that could not be read may hold a tenant's key.
    const bool could_open_by_mistake =
        preview_.own()->revision.number == 0 && !seen->has_all_keys && !is_applied_;
    if (!policy() || could_open_by_mistake) co_return false;
    hold_.begin_term();
    co_return true;
}

Task<std::shared_ptr<const partition::Intent>> PolicyService::intent_for(
    sm::SnapshotPtr seen, std::vector<sm::ForeignSmLid> marks) {
    const Turns::Turn turn = co_await core_.replica.log.take_turn();
    co_await refresh(seen);
    hold_.note_marks(marks, *seen);
    std::vector<PolicyPtr> policies{preview_.own()};
    if (preview_.stored != preview_.own() && preview_.stored->revision.number > 0)
        policies.insert(policies.begin(), preview_.stored);
    co_await hold_.review(seen, std::move(policies),
                          protection_.m_key_policy(true, false).secret.has_value());
    is_applied_ = !hold_.is_on();
    if (is_applied_) {
        held_.reset();
        core_.replica.take_as_original();
        co_await catch_up(seen);
    } else if (std::exchange(held_from_, {hold_.found(), preview_.own()}) != held_from_ || !held_) {
        const config::Policy policy = policy::policy_on_hold(*hold_.found(), preview_.own()->intent.policy);
        held_ = std::make_shared<const policy::PolicyInForce>(policy::PolicyInForce{
            {.number = preview_.stored->revision.number, .origin = policy::Origin::observed, .base = policy},
            {.policy = policy, .is_on_hold = true},
            0,
            preview_.own()->hosts});
    }
    const PolicyPtr in_force = held_ ? held_ : preview_.stored;
    co_return std::shared_ptr<const partition::Intent>{in_force, &in_force->intent};
}

// Puts the preview into the log.
Task<> PolicyService::catch_up(sm::SnapshotPtr seen) {
    if (!preview_.new_cards.empty()) {
        std::vector<Event> renamings =
            policy::renamings_into_tenants(*core_.state().cards, preview_.new_cards, *seen->fabric);
        state::Command command{.cards = preview_.new_cards};
        const Result<> pinned = co_await commits_.append(std::move(command), std::nullopt, false);
        if (!pinned) co_return;
        core_.events.record_all(std::move(renamings));
        basis_.cards = core_.state().cards;
        preview_.new_cards.clear();
    }
    if (const std::optional<Result<policy::Proposal>> proposal = preview_.of_files) {
        const Request request{
            policy::ReadFiles{}, {std::string{state::the_daemon}}, given_names_, files_.waiting()};
        if (*proposal) co_await commit(request, **proposal);
        if (!*proposal) co_await record_refusal(request, proposal->error());
        co_await refresh(seen);
    }
    state::RecoveryFlags marks = core_.replica.marks.get();
    marks.has_claim = policy::has_tenants(preview_.stored->intent.policy);
    core_.replica.marks.set(std::move(marks));
}

Task<> PolicyService::prepare_to_write(bool changes_keys) {
    co_await core_.replica.marks.flush();
    if (held_) co_await core_.replica.assignments.flush();
    if (!changes_keys) co_return;
    TaskGroup both;
    both.spawn(core_.replica.assignments.flush());
    co_await core_.replicator.release();
    co_await both.join();
}

Task<> PolicyService::update_link_holds(fabric::LinkHolds before, fabric::LinkHolds after) {
    if (before == after) co_return;
    const Turns::Turn turn = co_await core_.replica.log.take_turn();
    state::Command command{.holds = std::move(after)};
    if (core_.state().holds == before) co_await commits_.append(std::move(command), std::nullopt, false);
}

std::vector<Problem> PolicyService::problems() const {
    std::vector<Problem> problems;
    const auto warn = [&](std::string code, std::string message) {
        problems.push_back({std::move(code), std::move(message), Problem::Severity::warning});
    };
    if (held_) problems.push_back(hold_.problem().value_or(Problem{"policy_on_hold", "the hold is ending"}));
    if (basis_.follows_peer && core_.replica.marks.get().is_on_hold)
        problems.push_back(
            {"policy_on_hold", "the master's policy is on hold, and would stay so after a failover"});
    std::optional<Error> refusal = files_.refusal();
    if (refusal && refusal->code == ErrorCode::conflict && basis_.follows_peer) refusal.reset();
    if (const std::optional<Error> fault = fault_of_waiting_files()) refusal = fault;
    if (refusal)
        problems.push_back({"policy_refused",
                            fmt::format("{}; {}", refusal->message,
                                        policy() ? "the last good policy stays" : "nothing is configured")});
    if (const std::optional<Error>& failure = core_.replica.log.save_failure())
        problems.push_back({"policy_not_saved", "the policy is not being stored: " + failure->message});
    report(problems,
           {"changes_lost",
            "two managers had changed the policy apart, and until `weftctl accept losses` these changes "
            "stand as lost"},
           core_.state().losses);
    const policy::Revision& revision = preview_.stored->revision;
    if (revision.origin == policy::Origin::adopted)
        warn("policy_adopted",
             "no policy is given, so the keys that ports held are kept; `weftctl partition export` prints "
             "them as one");
    if (has_tenants() && was_left_open(*preview_.stored))
        warn("tenants_not_isolated", std::string{policy::words_on_being_left_open});
    if (revision.overruled_files != 0)
        warn("policy_undone",
             "after an undo the policy is not the one in the files, which a reload would apply again");
    if (files_.are_left_aside() && (!files_.waiting() || basis_.follows_peer))
        warn("policy_files_differ",
             "the policy files here do not say what the policy from another manager says; copy that one's "
             "files here and reload");
    // A master that holds logs no cards.
    if (!basis_.follows_peer || !core_.replica.marks.get().is_on_hold)
        problems.insert(problems.end(), preview_.host_problems.begin(), preview_.host_problems.end());
    std::ranges::move(protection_.problems(has_tenants(), held_ != nullptr), std::back_inserter(problems));
    return problems;
}

}  // namespace weft::manager
