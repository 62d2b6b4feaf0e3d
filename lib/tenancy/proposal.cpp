#include "tenancy/proposal.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "fabric/names.hpp"
#include "tenancy/archive.hpp"
#include "tenancy/card_swap.hpp"
#include "tenancy/edits.hpp"
#include "tenancy/outcome.hpp"
#include "tenancy/port_set.hpp"

namespace weft::tenancy {
namespace {

using config::Partition;

// Works one change into a copy of the revision.
class Drafter {
public:
    explicit Drafter(const Situation& situation)
        : situation_(situation),
          fabric_(*situation.seen->fabric),
          revision_(situation.in_force ? situation.in_force->revision : Revision{}),
          hosts_(directory_of(fabric_, *situation.pins, *situation.given_names)) {}

    Result<> operator()(const ReadFiles& change) {
        std::optional<config::Policy> files =
            change.instead ? change.instead : WEFT_TRY(load_policy(situation_.sources));
        if (!change.instead && leaves_files_aside(files)) return {};
        if (!files && revision_.origin == Origin::files) {
            return fail(ErrorCode::not_found, "the policy file in {} is gone",
                        situation_.sources.default_folder.native());
        }
        superseded_files_.reset();
        if (!files) {
            if (revision_.origin == Origin::none) revision_.base = partition::open_policy();
            return {};
        }
        const std::optional<config::Policy>& overruled = revision_.overruled_files;
        if (situation_.is_start && overruled && say_the_same(*overruled, *files)) return {};
        revision_.overruled_files.reset();
        revision_.origin = Origin::files;
        if (say_the_same(revision_.base, *files)) return {};
        revision_.edits = carry_over(revision_, *files, hosts_);
        revision_.base = *std::move(files);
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
        for (const Partition& other : policy().partitions) {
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
            if (auto note = pass_on_memberships(swap, policy(), revision_, hosts_))
                notes_.push_back(*std::move(note));
        }
        return {};
    }

    Result<> operator()(const Undo& /*change*/) {
        if (!situation_.previous)
            return fail(ErrorCode::not_found, "there is no earlier policy to go back to");
        std::optional<config::Policy> files = revision_.overruled_files;
        if (!files && revision_.origin == Origin::files) files = revision_.base;
        if (record_of(revision_).says_the_same_as(record_of(*situation_.previous))) {
            notes_.emplace_back("the last change was a pin, which stays; pin the name again to change it");
        }
        revision_ = *situation_.previous;
        revision_.overruled_files = files && !say_the_same(*files, revision_.base) ? files : std::nullopt;
        if (revision_.overruled_files)
            notes_.emplace_back("the files are unchanged, and a reload applies them again");
        return {};
    }

    Result<> operator()(const DropEdits& /*change*/) {
        revision_.edits = {};
        if (!std::exchange(superseded_files_, std::nullopt)) return {};
        return (*this)(ReadFiles{});
    }

    Result<> operator()(const Withhold& change) {
        for (const Partition& partition : policy().partitions) {
            std::vector<config::Member> limited;
            std::vector<config::Selector> removed;
            for (const Withhold::Membership& lost : change.memberships) {
                if (lost.partition != partition.pkey) continue;
                if (lost.stays_limited) limited.push_back({lost.port, config::Membership::limited});
                if (!lost.stays_limited) removed.emplace_back(lost.port);
            }
            if (limited.empty() && removed.empty()) continue;
            change_members(revision_, partition, limited, removed, hosts_);
            // Where a keyword makes them full members, less than they had is safer than more.
            if (partition.pkey == default_partition || check_memberships(partition.pkey, limited)) continue;
            std::ranges::transform(limited, std::back_inserter(removed), &config::Member::ports);
            change_members(revision_, partition, {}, removed, hosts_);
        }
        return {};
    }

    Result<Proposal> finish(bool is_undo) && {
        const PolicyInForce* before = situation_.in_force.get();
        // A pin is a step of its own, so that an undo after it does not reach past it.
        const bool is_pin = !new_pins_.empty() && revision_.origin != Origin::none;
        if (before == nullptr || is_undo || is_pin || revision_ != before->revision) {
            // An open fabric needs no record: it is what the lack of one means.
            const bool is_open_start = before == nullptr && revision_.origin == Origin::none;
            revision_.number = is_open_start ? 0 : (before != nullptr ? before->revision.number : 0) + 1;
        }
        Proposal proposal{.policy = put_in_force(std::move(revision_), std::move(hosts_), pins_),
                          .pins = std::move(new_pins_),
                          .superseded_files = superseded_files_,
                          .left_other_files_aside = left_other_files_aside_};
        const partition::Intent& intent = proposal.policy->intent;
        if (const Result<> valid = validate(intent.policy); !valid) {
            return fail(valid.error().code, "with the changes made through the API, {}",
                        valid.error().message);
        }
        proposal.outcome = WEFT_TRY(compare(before != nullptr ? &before->intent : nullptr, intent,
                                            *situation_.seen, situation_.memory->key_pasts));
        proposal.outcome.revision = proposal.policy->revision.number;
        proposal.outcome.notes.insert(proposal.outcome.notes.begin(), notes_.begin(), notes_.end());
        return proposal;
    }

private:
    const config::Policy& policy() const { return situation_.in_force->intent.policy; }

    // Files that a master's policy has replaced may be older, and would bring removed members back.
    bool leaves_files_aside(const std::optional<config::Policy>& files) {
        const bool are_superseded =
            superseded_files_ && (!files || superseded_files_ == policy_digest(files));
        if (!are_superseded && !(situation_.follows_peer && situation_.in_force)) return false;
        if (revision_.origin == Origin::none) revision_.base = partition::open_policy();
        if (!files) return true;
        if (say_the_same(revision_.base, *files)) {
            superseded_files_.reset();
        } else {
            left_other_files_aside_ = true;
            notes_.emplace_back(are_superseded ? "the policy files here are older than the policy from "
                                                 "another manager, and were left aside"
                                               : "this manager follows its master's policy, and reads its "
                                                 "files again if it becomes master");
        }
        return true;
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
        return *WEFT_TRY(config::partition_called(policy(), name_or_key));
    }

    // A port that is down may still hold an old tenant's key.
    Result<PKey> unused_key() const {
        std::set<PKey> used;
        for (const Partition& partition : policy().partitions) used.insert(partition.pkey);
        for (const Partition& partition : revision_.base.partitions) used.insert(partition.pkey);
        for (const auto& [port, past] : situation_.memory->key_pasts) {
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
    Pins pins_ = *situation_.pins;
    std::vector<Pin> new_pins_;
    std::optional<std::uint64_t> superseded_files_ = situation_.superseded_files;
    bool left_other_files_aside_ = false;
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
    if (!situation.in_force && !std::holds_alternative<ReadFiles>(change)) {
        return fail(ErrorCode::unavailable, "there is no policy to change; mend the policy file and reload");
    }
    Drafter drafter{situation};
    WEFT_TRY(std::visit(drafter, change));
    Proposal proposal = WEFT_TRY(std::move(drafter).finish(std::holds_alternative<Undo>(change)));
    proposal.outcome.summary = describe(change);
    return proposal;
}

}  // namespace weft::tenancy
