// The changes to one partition. Each can be repeated: the second time it succeeds and changes nothing.
#include <algorithm>

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "policy/draft.hpp"
#include "policy/edits.hpp"

namespace weft::policy {
namespace {

using config::Member;
using config::Membership;
using config::Partition;
using config::Selector;

PortSet ports_listed_in(const Partition& partition, const HostDirectory& hosts) {
    PortSet ports{hosts};
    for (const Member& member : partition.mentions()) ports.add(member.ports);
    return ports;
}

// The first edit of an open fabric is its first policy.
void begin_edit(Draft& draft) {
    if (draft.revision.origin != Origin::none) return;
    draft.revision.origin = Origin::api;
    draft.revision.base = {};
    draft.notes.emplace_back(
        "the fabric now has a policy, so everyone is only a limited member of the default partition");
    draft.notes.emplace_back("the default partition no longer has an IPoIB group, so IPoIB over it stops");
}

// A port that is down may still hold an old tenant's key.
Result<PKey> unused_key(const Draft& draft) {
    std::set<PKey> used;
    for (const Partition& partition : draft.before.partitions) used.insert(partition.pkey);
    for (const Partition& partition : draft.revision.base.partitions) used.insert(partition.pkey);
    for (const auto& [port, past] : *draft.situation.pkey_index_history) {
        for (const PKey key : past.entries()) used.insert(key.base());
    }
    for (PKey key{1}; key < default_partition; key = PKey{key.value() + 1}) {
        if (!used.contains(key) && draft.may_change(key)) return key;
    }
    return fail(ErrorCode::limit_exceeded, "every key is or was in use; choose one");
}

// A full member of a shared partition reaches every tenant in it, so that is never a default.
Result<std::vector<Member>> members_to_add(const AddMembers& change, const Partition& partition,
                                           const HostDirectory& hosts) {
    const bool has_limited =
        std::ranges::count(partition.mentions(), Membership::limited, &Member::membership) > 0;
    const PortSet listed = ports_listed_in(partition, hosts);
    const Levels levels{partition, hosts};
    std::vector<Member> members;
    for (const Selector& member : change.members) {
        Level level = change.membership;
        if (!level && listed.what_is_left_of(member).empty())
            level = levels.of(ports_of(member, hosts).front());
        if (!level && has_limited) {
            return fail(ErrorCode::invalid_argument,
                        "{0} has limited members, and as a full one {1} would reach them all; name its "
                        "membership, with --limited or --full",
                        partition.name, config::to_string(member));
        }
        members.push_back({member, level.value_or(Membership::full)});
    }
    return members;
}

// `claims` on index 0 come with the members from elsewhere.
Result<> add(const AddMembers& change, std::vector<Selector> claims, Draft& draft) {
    const Partition partition = WEFT_TRY(draft.find_partition(change.partition));
    draft.subject = partition.pkey;
    WEFT_TRY(draft.name_members(partition.pkey, change.members));
    const std::vector<Member> members = WEFT_TRY(members_to_add(change, partition, draft.directory()));
    std::ranges::move(claimants_among(members, partition, draft.directory()), std::back_inserter(claims));
    if (change.index0) claims = *change.index0 ? change.members : std::vector<Selector>{};
    if (partition.index0) claims.clear();
    begin_edit(draft);
    change_members(draft.revision, partition, members, {}, draft.directory(), claims);
    draft.drop_if_no_change();
    return draft.check_memberships(partition.pkey, members);
}

// A mistyped name must not pass for a removal that worked.
Result<> check_known(const Draft& draft, const Partition& partition, std::span<const Selector> members) {
    PortSet known = ports_listed_in(partition, draft.directory());
    for (const Partition* one :
         {&partition, partition_with_key(draft.revision.edits.amended, partition.pkey)}) {
        for (const Selector& removed : one != nullptr ? one->except : std::vector<Selector>{})
            known.add(removed);
    }
    const bool has_keywords = std::ranges::any_of(partition.mentions(), config::is_keyword, &Member::ports);
    for (const Selector& member : members) {
        const auto* name = std::get_if<config::HostName>(&member);
        const auto* guid = std::get_if<Guid>(&member);
        const bool is_known_host = name != nullptr && (draft.hosts->find(name->text) != nullptr ||
                                                       !draft.hosts->claimants(name->text).empty());
        const bool is_known_port = guid != nullptr && (has_keywords || draft.hosts->cards().contains(*guid));
        if (is_known_host || is_known_port || known.overlaps(member)) continue;
        return fail(ErrorCode::not_found, "{} is not a member of {}{}", config::to_string(member),
                    partition.name, is_keyword(member) ? "" : ", and has never been seen");
    }
    return {};
}

// The members that have a port in the partition, or may turn out to.
std::vector<Selector> those_in(const Partition& partition, std::span<const Selector> members,
                               const HostDirectory& hosts) {
    const Levels levels{partition, hosts};
    std::vector<Selector> found;
    std::ranges::copy_if(members, std::back_inserter(found), [&](const Selector& member) {
        return std::ranges::any_of(ports_of(member, hosts),
                                   [&](const Selector& port) { return levels.of(port).has_value(); });
    });
    // A host that has not been seen may be listed with or without its domain.
    for (const Selector& member : members) {
        const auto* name = std::get_if<config::HostName>(&member);
        if (name == nullptr || !partition::guids_of(member, hosts).empty()) continue;
        for (const Member& listed : partition.mentions()) {
            const auto* other = std::get_if<config::HostName>(&listed.ports);
            if (other != nullptr && *other != *name && fabric::names_agree(other->text, name->text) &&
                partition::guids_of(listed.ports, hosts).empty())
                found.push_back(listed.ports);
        }
    }
    return found;
}

}  // namespace

Result<> work_in(const CreatePartition& change, Draft& draft) {
    Partition partition = change.partition;
    if (!config::is_valid_name(partition.name))
        return fail(ErrorCode::invalid_argument, "{} cannot be a partition's name",
                    in_quotes(partition.name));
    const auto taken = std::ranges::find_if(draft.before.partitions, [&](const Partition& other) {
        return to_lower(other.name) == to_lower(partition.name) || other.pkey == partition.pkey.base();
    });
    const bool is_new = taken == draft.before.partitions.end();
    if (!partition.pkey.is_valid()) partition.pkey = is_new ? WEFT_TRY(unused_key(draft)) : taken->pkey;
    partition.pkey = partition.pkey.base();
    if (!is_new && !say_the_same({{*taken}}, {{partition}})) {
        return fail(ErrorCode::conflict,
                    "there is a partition {} with key {} already, with other members or settings",
                    taken->name, taken->pkey);
    }
    draft.subject = partition.pkey;
    draft.notes.push_back(fmt::format("{} has the key {}", partition.name, partition.pkey));
    WEFT_TRY(draft.name_members(partition.pkey, partition.selectors()));
    if (!is_new) return {};
    begin_edit(draft);
    draft.revision.edits.created.partitions.push_back(std::move(partition));
    return {};
}

Result<> work_in(const PutPartition& change, Draft& draft) {
    const Result<Partition> old = draft.find_partition(change.partition.name);
    if (!old && change.must_exist) return fail(ErrorCode::precondition_failed, "{}", old.error().message);
    if (old && change.must_be_new)
        return fail(ErrorCode::precondition_failed, "there is a partition {} already", old->name);
    Partition partition = change.partition;
    // Every route takes a key in place of a name.
    if (!old && !partition.pkey.is_valid() && to_lower(partition.name).starts_with("0x"))
        partition.pkey = config::parse_pkey(partition.name).value_or(PKey{});
    if (!old) return work_in(CreatePartition{partition}, draft);
    if (partition.pkey.is_valid() && partition.pkey.base() != old->pkey) {
        return fail(ErrorCode::conflict, "{} has the key {}, which cannot change; delete it first", old->name,
                    old->pkey);
    }
    // What only the files can say stays as it is.
    partition.name = old->name;
    partition.pkey = old->pkey;
    partition.multicast = old->multicast;
    partition.labels = old->labels;
    if (partition.ipoib && old->ipoib) {
        const config::Ipoib given = std::exchange(*partition.ipoib, *old->ipoib);
        partition.ipoib->mtu_bytes = given.mtu_bytes;
        partition.ipoib->rate = given.rate;
    }
    draft.subject = partition.pkey;
    WEFT_TRY(draft.name_members(partition.pkey, partition.selectors()));
    if (say_the_same({{*old}}, {{partition}})) return {};
    if (partition.pkey == default_partition)
        return fail(ErrorCode::refused,
                    "the default partition is set in the files, or by adding and removing members");
    delete_partition(draft.revision, *old);
    draft.revision.edits.created.partitions.push_back(std::move(partition));
    return {};
}

Result<> work_in(const DeletePartition& change, Draft& draft) {
    const Result<Partition> partition = draft.find_partition(change.partition);
    if (!partition && config::partition_called(draft.revision.edits.deleted, change.partition)) return {};
    if (!partition) return fail(partition.error());
    if (partition->pkey == default_partition) {
        return fail(ErrorCode::refused,
                    "the default partition cannot be deleted; hosts reach the manager through it");
    }
    draft.subject = partition->pkey;
    delete_partition(draft.revision, *partition);
    return {};
}

Result<> work_in(const AddMembers& change, Draft& draft) {
    return add(change, {}, draft);
}

Result<> work_in(const MoveMembers& change, Draft& draft) {
    const std::vector<Selector>& members = change.into.members;
    if (std::ranges::any_of(members, config::is_keyword))
        return fail(ErrorCode::invalid_argument, "only hosts and ports can be moved, not keywords");
    const Partition target = WEFT_TRY(draft.find_partition(change.into.partition));
    std::optional<PKey> source;
    if (change.from) {
        const Partition partition = WEFT_TRY(draft.find_partition(*change.from));
        WEFT_TRY(check_known(draft, partition, members));
        source = partition.pkey;
    }
    std::vector<Selector> claims;
    for (const Partition& other : draft.before.partitions) {
        const bool is_left = other.pkey == source || (other.exclusive && (target.exclusive || !source));
        if (!is_left || other.pkey == target.pkey) continue;
        const std::vector<Selector> leaving = those_in(other, members, draft.directory());
        if (leaving.empty()) continue;
        std::vector<Member> as_members;
        as_members.reserve(leaving.size());
        for (const Selector& member : leaving) as_members.push_back({member});
        std::ranges::copy(other.index0 ? leaving : claimants_among(as_members, other, draft.directory()),
                          std::back_inserter(claims));
        change_members(draft.revision, other, {}, leaving, draft.directory());
    }
    return add(change.into, std::move(claims), draft);
}

Result<> work_in(const RemoveMembers& change, Draft& draft) {
    const Partition partition = WEFT_TRY(draft.find_partition(change.partition));
    draft.subject = partition.pkey;
    WEFT_TRY(draft.name_members(partition.pkey, change.members));
    WEFT_TRY(check_known(draft, partition, change.members));
    begin_edit(draft);
    change_members(draft.revision, partition, {}, change.members, draft.directory());
    // A name that stands for no port yet may turn out to be a member's, so its removal is kept.
    const PortSet listed = ports_listed_in(partition, draft.directory());
    const auto may_matter = [&](const Selector& member) { return listed.may_overlap(member); };
    if (std::ranges::none_of(change.members, may_matter)) draft.drop_if_no_change();
    return {};
}

}  // namespace weft::policy
