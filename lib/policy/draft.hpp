// A change as it is worked into copies of the revision and the cards.
#pragma once

#include "policy/outcome.hpp"
#include "policy/proposal.hpp"

namespace weft::policy {

struct Draft {
    explicit Draft(const Situation& given);

    const partition::HostDirectory& directory() const { return hosts->directory(); }
    bool has_tracked_hosts() const { return situation.tracked && situation.tracked->policy->hosts == hosts; }
    config::Policy policy() const;  // as the draft stands
    Result<config::Partition> find_partition(std::string_view name_or_key) const;
    void set_cards(std::span<const Card> changes);
    bool may_change(PKey key) const {
        return !situation.allowed_keys || situation.allowed_keys->contains(key);
    }
    Result<> name_members(PKey partition, std::span<const config::Selector> members);
    void drop_if_no_change();
    Result<> check_memberships(PKey key, std::span<const config::Member> members) const;

    const Situation& situation;
    const fabric::Fabric& fabric;
    Revision revision;
    HostsPtr hosts;
    config::Policy before;

    bool is_step = false;  // it makes a new revision, even one that says the same
    std::vector<Card> pinned;
    std::vector<Card> unpinned;  // what an undo makes of those
    std::optional<PKey> subject;
    // The hosts that the change names, which are accounted for even if the policy says the same afterwards.
    NamedMembers named;
    std::vector<std::string> notes;
};

// In partition_changes.cpp.
Result<> work_in(const CreatePartition& change, Draft& draft);
Result<> work_in(const PutPartition& change, Draft& draft);
Result<> work_in(const DeletePartition& change, Draft& draft);
Result<> work_in(const AddMembers& change, Draft& draft);
Result<> work_in(const MoveMembers& change, Draft& draft);
Result<> work_in(const RemoveMembers& change, Draft& draft);

// In key_edit.cpp.
Result<> work_in(const EditKey& change, Draft& draft);

// In pinning.cpp.
Result<> work_in(const PinName& change, Draft& draft);

}  // namespace weft::policy
