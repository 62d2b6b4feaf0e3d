#include "policy/proposal.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "fabric/names.hpp"
#include "policy/card_swap.hpp"
#include "policy/edits.hpp"
#include "policy/hold.hpp"
#include "policy/outcome.hpp"
#include "policy/reload.hpp"

namespace weft::policy {
namespace {

using config::Partition;

constexpr std::size_t most_changes_named = 16;

// Works one change into a copy of the revision.
class Drafter {
public:
    explicit Drafter(const Situation& situation)
        : situation_(situation),
          fabric_(*situation.seen->fabric),
          revision_(*situation.revision),
          hosts_(directory_of(fabric_, *situation.pins, *situation.given_names)),
          policy_(combine(revision_.base, revision_.edits, hosts_)) {}

    Result<> operator()(const ReadFiles& change) {
        const std::optional<config::Policy>& files = change.instead ? change.instead : situation_.files;
        if (!files && situation_.known_files && revision_.origin == Origin::files)
            return fail(ErrorCode::not_found, "the policy file is gone");
        if (!files) return {};
        if (!change.force && !change.instead) WEFT_TRY(check_up_to_date(*files));
        revision_.overruled_files = 0;
        revision_.origin = Origin::files;
        if (say_the_same(revision_.base, *files)) return {};
        revision_ = WEFT_TRY(on_new_base(std::move(revision_), *files, change.force, hosts_));
        if (!revision_.edits.amended.partitions.empty() || !revision_.edits.deleted.partitions.empty()) {
            notes_.emplace_back(
                "changes made through the API still overrule the files; `weftctl partition list` shows them");
        }
        return {};
    }

    Result<> operator()(const CreatePartition& change) {
        Partition partition = change.partition;
        if (!config::is_valid_name(partition.name)) {
            return fail(ErrorCode::invalid_argument, "{} cannot be a partition's name",
                        in_quotes(partition.name));
        }
        partition.pkey = partition.pkey.is_valid() ? partition.pkey.base() : WEFT_TRY(unused_key());
        for (const Partition& other : policy_.partitions) {
            if (to_lower(other.name) == to_lower(partition.name) || other.pkey == partition.pkey) {
                return fail(ErrorCode::conflict, "there is a partition {} with key {} already", other.name,
                            other.pkey);
            }
        }
        notes_.push_back(fmt::format("{} has the key {}", partition.name, partition.pkey));
        begin_edit();
        revision_.edits.created.partitions.push_back(std::move(partition));
        return {};
    }

    Result<> operator()(const DeletePartition& change) {
        const Partition partition = WEFT_TRY(find_partition(change.partition));
        if (partition.pkey == default_partition) {
            return fail(ErrorCode::refused,
                        "the default partition cannot be deleted; hosts reach the manager through it");
        }
        delete_partition(revision_, partition);
        return {};
    }

    Result<> operator()(const AddMembers& change) {
        const Partition partition = WEFT_TRY(find_partition(change.partition));
        begin_edit();
        change_members(revision_, partition, change.members, {}, hosts_);
        return check_memberships(partition.pkey, change.members);
    }

    Result<> operator()(const RemoveMembers& change) {
        const Partition partition = WEFT_TRY(find_partition(change.partition));
        WEFT_TRY(check_removable(partition, change.members));
        begin_edit();
        change_members(revision_, partition, {}, change.members, hosts_);
        return {};
    }

    Result<> operator()(const PinName& change) {
        const std::vector<config::Selector> names = WEFT_TRY(config::parse_selectors(change.name));
        if (names.size() > 1 && !change.ports.empty()) {
            return fail(ErrorCode::invalid_argument, "GUIDs can be given for only one name at a time");
        }
        std::set<std::string> mapped;
        for (const auto& [node, name] : *situation_.given_names)
            mapped.insert(to_lower(fabric::short_name(name)));
        std::vector<std::string> texts;
        for (const config::Selector& selector : names) {
            const std::string& name = texts.emplace_back(config::to_string(selector));
            if (!std::holds_alternative<config::HostName>(selector))
                return fail(ErrorCode::invalid_argument, "{} is not a host name", name);
            if (mapped.contains(name)) {
                return fail(ErrorCode::conflict, "{} is in the node-name map; change it there and reload",
                            name);
            }
        }
        new_pins_ = WEFT_TRY(pin_anew(texts, change.ports, fabric_, pins_));
        update(pins_, new_pins_);
        hosts_ = directory_of(fabric_, pins_, *situation_.given_names);
        for (const CardSwap& swap : find_card_swaps(*situation_.pins, pins_, fabric_)) {
            if (auto note = pass_on_memberships(swap, policy_, revision_, hosts_))
                notes_.push_back(*std::move(note));
        }
        return {};
    }

    Result<> operator()(const Undo& /*change*/) {
        if (!situation_.previous)
            return fail(ErrorCode::not_found, "there is no earlier policy to go back to");
        std::uint64_t files = revision_.overruled_files;
        if (files == 0 && revision_.origin == Origin::files) files = policy_digest(revision_.base);
        if (revision_.base == situation_.previous->base && revision_.edits == situation_.previous->edits)
            notes_.emplace_back("the last change was a pin, which stays; pin the name again to change it");
        revision_ = *situation_.previous;
        revision_.overruled_files = files != policy_digest(revision_.base) ? files : 0;
        if (revision_.overruled_files != 0)
            notes_.emplace_back("the files are unchanged, and a reload applies them again");
        is_step_ = true;
        return {};
    }

    Result<> operator()(const DropEdits& change) {
        revision_.edits = {};
        if (situation_.files) WEFT_TRY((*this)(ReadFiles{.force = true}));
        Diff risky = diff(policy_, combine(revision_.base, {}, hosts_), hosts_);
        for (PartitionDiff& partition : risky) {
            std::erase_if(partition.members,
                          [](const MemberChange& member) { return member.after < member.before; });
            partition.settings_differ = false;
        }
        const std::vector<std::string> words = describe(risky);
        if (words.empty() || change.is_confirmed) return {};
        return fail(ErrorCode::conflict,
                    "a reset would {}; confirm it with --yes, or see every port with --dry-run",
                    listed(words, most_changes_named));
    }

    Result<> operator()(const AcceptFiles& /*change*/) {
        WEFT_TRY(end_hold());
        if (revision_.origin != Origin::none) return {};
        return fail(ErrorCode::not_found,
                    "there is no policy file, and no stored policy; write one, or restore a backup");
    }

    Result<> operator()(const AcceptPorts& change) {
        WEFT_TRY(end_hold());
        if (revision_.origin == Origin::none) {
            revision_.origin = Origin::adopted;
            revision_.base = policy_on_hold(*situation_.found, policy_);
            return {};
        }
        const std::vector<std::string> dropped =
            accept_found_keys(revision_, *situation_.found, fabric_, hosts_);
        if (dropped.empty()) return {};
        const std::string words = "no running port confirms " + listed(dropped, most_changes_named);
        if (!change.is_confirmed)
            return fail(ErrorCode::conflict, "{}; --yes drops those memberships", words);
        notes_.push_back(words + ", so those memberships are dropped");
        return {};
    }

    Result<> operator()(const AcceptLosses& /*change*/) const { return {}; }

    Result<Proposal> finish() && {
        // A pin is a step of its own, so that an undo after it does not reach past it.
        is_step_ = is_step_ || (!new_pins_.empty() && revision_.origin != Origin::none);
        if (is_step_ || revision_ != *situation_.revision) revision_.number = situation_.revision->number + 1;
        Proposal proposal{put_in_force(std::move(revision_), std::move(hosts_), pins_), std::move(new_pins_)};
        const partition::Intent& intent = proposal.policy->intent;
        if (const Result<> valid = validate(intent.policy); !valid) {
            return fail(valid.error().code, "with the changes made through the API, {}",
                        valid.error().message);
        }
        proposal.diff = diff(policy_, intent.policy, intent.hosts);
        proposal.outcome = WEFT_TRY(compare(situation_.running ? &situation_.running->intent : nullptr,
                                            intent, *situation_.seen, *situation_.key_pasts));
        proposal.outcome.revision = proposal.policy->revision.number;
        proposal.outcome.changes = describe(proposal.diff);
        proposal.outcome.notes.insert(proposal.outcome.notes.begin(), notes_.begin(), notes_.end());
        return proposal;
    }

private:
    Result<> end_hold() {
        if (!situation_.found) return fail(ErrorCode::conflict, "the policy is not on hold");
        is_step_ = true;
        return (*this)(ReadFiles{.force = true});
    }

    // The base may come from another manager's files, which these would set back.
    Result<> check_up_to_date(const config::Policy& files) const {
        const std::optional<config::Policy>& known = situation_.known_files;
        if (!known || revision_.origin != Origin::files || revision_.overruled_files == policy_digest(*known))
            return {};
        const std::vector<std::string> words = changes_taken_back(*known, revision_.base, files, hosts_);
        if (words.empty()) return {};
        return fail(
            ErrorCode::unavailable,
            "the policy files here lack what another manager read from its own, and would {}; copy those "
            "here, or let these win with `weftctl reload --force`",
            listed(words, most_changes_named));
    }

    // The first edit of an open fabric is its first policy.
    void begin_edit() {
        if (revision_.origin != Origin::none) return;
        revision_.origin = Origin::api;
        revision_.base = {};
        notes_.emplace_back(
            "the fabric now has a policy, so everyone is only a limited member of the default partition");
    }

    Result<Partition> find_partition(std::string_view name_or_key) const {
        return *WEFT_TRY(config::partition_called(policy_, name_or_key));
    }

    // A port that is down may still hold an old tenant's key.
    Result<PKey> unused_key() const {
        std::set<PKey> used;
        for (const Partition& partition : policy_.partitions) used.insert(partition.pkey);
        for (const Partition& partition : revision_.base.partitions) used.insert(partition.pkey);
        for (const auto& [port, past] : *situation_.key_pasts) {
            for (const PKey key : past.entries()) used.insert(key.base());
        }
        for (PKey key{1}; key < default_partition; key = PKey{key.value() + 1}) {
            if (!used.contains(key)) return key;
        }
        return fail(ErrorCode::limit_exceeded, "every key is or was in use; choose one");
    }

    // A mistyped name must not pass for a removal that worked.
    Result<> check_removable(const Partition& partition, std::span<const config::Selector> members) const {
        PortSet listed{hosts_};
        bool has_keywords = false;
        for (const config::Member& member : partition.mentions()) {
            listed.add(member.ports);
            has_keywords = has_keywords || std::holds_alternative<config::Keyword>(member.ports);
        }
        for (const config::Selector& member : members) {
            // A host of the node-name map that is down may be listed by GUIDs that are not known just now.
            const auto* name = std::get_if<config::HostName>(&member);
            const bool is_known_name = name != nullptr && hosts_.contains(name->text);
            if (listed.overlaps(member) || (is_known_name && (has_keywords || listed.may_overlap(member))) ||
                (has_keywords && std::holds_alternative<Guid>(member)))
                continue;
            return fail(ErrorCode::not_found, "{} is not a member of {}", config::to_string(member),
                        partition.name);
        }
        return {};
    }

    // A keyword in the file can outweigh what was asked for.
    Result<> check_memberships(PKey key, std::span<const config::Member> members) const {
        const partition::Grants grants =
            partition::resolve({combine(revision_.base, revision_.edits, hosts_), hosts_}, fabric_);
        for (const config::Member& member : members) {
            for (const Guid guid : partition::guids_of(member.ports, hosts_)) {
                const std::optional<fabric::PortIndex> port = fabric_.find_end_port(guid);
                if (!port || grants.ports[*port].membership_of(key) == member.membership) continue;
                return fail(
                    ErrorCode::conflict,
                    "{} cannot be made a {} member, because a keyword of the partition says otherwise",
                    config::to_string(member.ports), config::to_string(member.membership));
            }
        }
        return {};
    }

    const Situation& situation_;
    const fabric::Fabric& fabric_;
    Revision revision_;
    partition::HostDirectory hosts_;
    config::Policy policy_;  // before the change
    Pins pins_ = *situation_.pins;
    std::vector<Pin> new_pins_;
    bool is_step_ = false;  // it makes a new revision, even one that says the same
    std::vector<std::string> notes_;
};

}  // namespace

PolicyPtr put_in_force(Revision revision, partition::HostDirectory hosts, const Pins& pins) {
    config::Policy policy = combine(revision.base, revision.edits, hosts);
    const std::uint64_t digest = policy_digest(policy);
    return std::make_shared<const PolicyInForce>(PolicyInForce{
        std::move(revision), {std::move(policy), std::move(hosts), namesakes_of(pins)}, digest});
}

Result<Proposal> propose(const Change& change, const Situation& situation) {
    Drafter drafter{situation};
    WEFT_TRY(std::visit(drafter, change));
    Proposal proposal = WEFT_TRY(std::move(drafter).finish());
    proposal.outcome.summary = describe(change);
    return proposal;
}

}  // namespace weft::policy
