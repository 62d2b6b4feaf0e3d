// The partitions in force: as they were asked for, where each came from, and who holds its key now.
#include <algorithm>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "fabric/names.hpp"
#include "policy/edits.hpp"

namespace weft::admin {
namespace {

Json describe_selector(const config::Selector& ports) {
    return config::to_string(ports);
}

Json describe_members(const std::vector<config::Member>& members, const partition::HostDirectory& hosts) {
    return Json::array(members, [&](const config::Member& member) {
        Json json = Json::object(
            {{"member", describe_selector(member.ports)}, {"membership", to_string(member.membership)}});
        if (std::holds_alternative<config::HostName>(member.ports))
            json.add("guids", Json::array(partition::guids_of(member.ports, hosts)));
        return json;
    });
}

Json describe_ipoib(const config::Ipoib& ipoib) {
    return Json::object(
        {{"mtu_bytes", ipoib.mtu_bytes}, {"rate_bits_per_second", ipoib.rate.bits_per_second}});
}

std::string_view source_of(const policy::Revision& revision, PKey key) {
    if (partition_with_key(revision.edits.created, key) != nullptr) return "api";
    if (revision.origin == policy::Origin::none || partition_with_key(revision.base, key) == nullptr)
        return "implied";
    return to_string(revision.origin);
}

// What the list and the reply about one partition both have.
Json describe_in_force(const policy::PolicyInForce& policy, const config::Partition& partition) {
    const policy::Edits& edits = policy.revision.edits;
    // One that the API made stands on top of no file.
    const config::Partition* amended = partition_with_key(edits.created, partition.pkey) != nullptr
                                           ? nullptr
                                           : partition_with_key(edits.amended, partition.pkey);
    return Json::object({
        {"name", partition.name},
        {"pkey", partition.pkey},
        {"source", source_of(policy.revision, partition.pkey)},
        {"added", amended ? describe_members(amended->members, policy.intent.hosts) : Json::array()},
        {"removed", amended ? Json::array(amended->except, describe_selector) : Json::array()},
        {"exclusive", partition.exclusive},
        {"index0", partition.index0},
        {"index0_members", Json::array(partition.index0_members, describe_selector)},
        {"ipoib", partition.ipoib ? describe_ipoib(*partition.ipoib) : Json()},
        {"service_level", partition.service_level},
        {"bandwidth_percent", partition.bandwidth_percent},
    });
}

Response partitions_response(const policy::PolicyInForce& policy, const std::vector<PartitionSummary>& held) {
    Json partitions = Json::array();
    for (const PartitionSummary& summary : held) {
        const config::Partition* partition = partition_with_key(policy.intent.policy, summary.pkey);
        if (partition == nullptr) continue;
        Json json = describe_in_force(policy, *partition);
        json.add("full_members", summary.full_members);
        json.add("limited_members", summary.limited_members);
        partitions.push(json);
    }
    const auto describe_deleted = [](const config::Partition& partition) {
        return Json::object({{"name", partition.name}, {"pkey", partition.pkey}});
    };
    return policy_response(
        Json::object({
            {"revision", policy.revision.number},
            {"origin", to_string(policy.revision.origin)},
            {"files_overruled", policy.revision.overruled_files != 0},
            {"partitions", partitions},
            {"deleted", Json::array(policy::hidden_partitions(policy.revision), describe_deleted)},
        }),
        policy.revision.number);
}

Result<Reply> list_partitions(const Call& call) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(call));
    return OffLoop{
        [policy, held = call.control.status().partitions] { return partitions_response(*policy, held); }};
}

// One entry for each key that a port holds, so two for a port that holds both.
Json describe_holders(const fabric::Snapshot& snapshot, PKey base) {
    using Holder = std::pair<std::string, fabric::PortIndex>;
    std::vector<Holder> holders;
    for (const fabric::PortIndex port : snapshot.fabric->end_ports()) {
        if ((*snapshot.keys)[port].key_for(base))
            holders.emplace_back(port_label(*snapshot.fabric, port), port);
    }
    std::ranges::stable_sort(holders, reads_before, &Holder::first);

    Json list = Json::array();
    for (const auto& [label, port] : holders) {
        for (const PKey key : {base.as_full(), base.as_limited()}) {
            const std::optional<std::size_t> index = (*snapshot.keys)[port].index_of(key);
            if (!index) continue;
            Json json = describe_port(*snapshot.fabric, port);
            json.add("membership", describe_membership(key));
            json.add("index", index);
            list.push(json);
        }
    }
    return list;
}

Result<Reply> show_partition(const Call& call) {
    const policy::PolicyPtr policy = WEFT_TRY(policy_in_force(call));
    const config::Partition* partition =
        WEFT_TRY(partition_called(policy->intent.policy, call.arguments.text("name").value()));
    return OffLoop{[policy, partition, snapshot = call.control.snapshot()] {
        Json json = describe_in_force(*policy, *partition);
        json.add("members", describe_members(partition->members, policy->intent.hosts));
        json.add("except", Json::array(partition->except, describe_selector));
        json.add("ports", describe_holders(*snapshot, partition->pkey));
        json.add("revision", policy->revision.number);
        return policy_response(std::move(json), policy->revision.number);
    }};
}

}  // namespace

Routes partition_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/partitions",
         .access = Access::read,
         .summary = "List the partitions, and where each came from",
         .handler = list_partitions},
        {.method = "GET",
         .pattern = "/v1/partitions/{name}",
         .access = Access::read,
         .summary = "Show a partition's members, and the ports that hold its key",
         .parameters = {partition_parameter()},
         .handler = show_partition},
    };
}

}  // namespace weft::admin
