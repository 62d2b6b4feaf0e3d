// The partitions in force: as they were asked for, where each came from, and who holds its key now.
#include "api/partitions.hpp"

#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "admin/visibility.hpp"
#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "fabric/names.hpp"
#include "policy/edits.hpp"

namespace weft::admin {
namespace {

std::string describe_selector(const config::Selector& ports) {
    return config::to_string(ports);
}

std::vector<api::Member> describe_members(const std::vector<config::Member>& members,
                                          const partition::HostDirectory& hosts) {
    return list_of(members, [&](const config::Member& member) {
        api::Member described{describe_selector(member.ports), to_string(member.membership)};
        const std::span<const Guid> guids = partition::guids_of(member.ports, hosts);
        if (std::holds_alternative<config::HostName>(member.ports))
            described.guids.emplace(guids.begin(), guids.end());
        return described;
    });
}

api::Ipoib describe_ipoib(const config::Ipoib& ipoib) {
    return {ipoib.mtu_bytes, ipoib.rate.bits_per_second};
}

std::string_view source_of(const policy::Revision& revision, PKey key) {
    if (partition_with_key(revision.edits.created, key) != nullptr) return "api";
    if (revision.origin == policy::Origin::none || partition_with_key(revision.base, key) == nullptr)
        return "implied";
    return to_string(revision.origin);
}

// The hosts that have left a tenant's partition, or are kept out of it, may be another's. So a tenant sees
// only who is in it.
api::Partition describe_in_force(const policy::PolicyInForce& policy, const config::Partition& partition,
                                 bool for_tenant) {
    api::Partition described{.name = partition.name,
                             .pkey = partition.pkey,
                             .source = source_of(policy.revision, partition.pkey),
                             .exclusive = partition.exclusive,
                             .index0 = partition.index0,
                             .ipoib = if_any(partition.ipoib, describe_ipoib),
                             .service_level = partition.service_level,
                             .bandwidth_percent = partition.bandwidth_percent};
    if (for_tenant) return described;
    described.index0_members = list_of(partition.index0_members, describe_selector);
    described.labels.assign(partition.labels.begin(), partition.labels.end());
    const policy::Edits& edits = policy.revision.edits;
    const config::Partition* amended = partition_with_key(edits.amended, partition.pkey);
    // One that the API made stands on top of no file.
    if (amended == nullptr || partition_with_key(edits.created, partition.pkey) != nullptr) return described;
    described.added = describe_members(amended->members, policy.intent.hosts);
    described.removed = list_of(amended->except, describe_selector);
    return described;
}

Result<OffLoop<api::PartitionList>> list_partitions(const Call& call, Control& control,
                                                    const api::ListPartitions& /*request*/) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(control));
    return [policy, held = control.status().partitions, owns = tenants_keys(call.caller)] {
        api::PartitionList list{.revision = policy->revision.number,
                                .origin = to_string(policy->revision.origin),
                                .files_overruled = policy->revision.overruled_files != 0};
        for (const PartitionSummary& summary : held) {
            const config::Partition* partition = partition_with_key(policy->intent.policy, summary.pkey);
            if (partition == nullptr || (owns && !owns(summary.pkey))) continue;
            list.partitions.push_back({describe_in_force(*policy, *partition, owns != nullptr),
                                       summary.full_members, summary.limited_members});
        }
        if (owns) return list;
        list.deleted =
            list_of(policy::hidden_partitions(policy->revision), [](const config::Partition& partition) {
                return api::DeletedPartition{partition.name, partition.pkey};
            });
        return list;
    };
}

// One entry for each key that a port holds, so two for a port that holds both.
std::vector<api::KeyHolder> describe_holders(const fabric::Snapshot& snapshot, PKey base) {
    std::vector<api::KeyHolder> holders;
    for (const fabric::PortIndex port : snapshot.fabric->end_ports()) {
        for (const PKey key : {base.as_full(), base.as_limited()}) {
            if (const std::optional<std::size_t> index = (*snapshot.keys)[port].index_of(key))
                holders.push_back({describe_port(*snapshot.fabric, port), describe_membership(key), *index});
        }
    }
    std::ranges::stable_sort(holders, reads_before, [](const api::KeyHolder& holder) -> const std::string& {
        return holder.port.name;
    });
    return holders;
}

// Those that an exception or a later step does not take out again.
std::vector<config::Member> members_in_force(const config::Partition& partition,
                                             const partition::HostDirectory& hosts) {
    const policy::Levels levels{partition, hosts};
    std::vector<config::Member> members = partition.members;
    std::erase_if(members, [&](const config::Member& member) {
        return !std::ranges::all_of(policy::ports_of(member.ports, hosts), [&](const config::Selector& port) {
            return levels.of(port).has_value();
        });
    });
    return members;
}

Result<OffLoop<api::PartitionDetail>> show_partition(const Call& call, Control& control,
                                                     const api::GetPartition& request) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(control));
    const history::OwnsKey owns = tenants_keys(call.caller);
    const auto is_visible = [&](const config::Partition& partition) { return owns(partition.pkey); };
    const config::Policy visible =
        owns ? config::Policy{policy->intent.policy.partitions.only(is_visible)} : policy->intent.policy;
    const config::Partition* partition = WEFT_TRY(partition_called(visible, request.name));
    return [policy, partition, for_tenant = owns != nullptr, source = snapshot_source(call)] {
        const partition::HostDirectory& hosts = policy->intent.hosts;
        return api::PartitionDetail{
            .partition = describe_in_force(*policy, *partition, for_tenant),
            .members = describe_members(for_tenant ? members_in_force(*partition, hosts) : partition->members,
                                        hosts),
            .except = for_tenant ? api::Strings{} : list_of(partition->except, describe_selector),
            .ports = describe_holders(*source(), partition->pkey),
            .revision = policy->revision.number};
    };
}

}  // namespace

Routes partition_routes() {
    return {route<api::ListPartitions>(list_partitions), route<api::GetPartition>(show_partition)};
}

}  // namespace weft::admin
