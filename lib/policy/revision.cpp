#include "policy/revision.hpp"

#include <algorithm>

#include "base/secret_key.hpp"
#include "base/sharing.hpp"
#include "config/policy_writer.hpp"
#include "policy/edits.hpp"

namespace weft::policy {

std::string_view to_string(Origin origin) {
    switch (origin) {
        case Origin::none: return "none";
        case Origin::adopted: return "adopted";
        case Origin::files: return "files";
        case Origin::observed: return "observed";
        case Origin::api: break;
    }
    return "api";
}

HostsPtr hosts_of(const Revision& revision, const fabric::Fabric& fabric, CardsPtr cards,
                  const config::NodeNames& given_names) {
    return std::make_shared<const Hosts>(fabric, std::move(cards), given_names,
                                         combine(revision.base, revision.edits, {}));
}

PolicyPtr put_in_force(Revision revision, HostsPtr hosts) {
    config::Policy combined = combine(revision.base, revision.edits, hosts->directory());
    return put_in_force(std::move(revision), std::move(combined), std::move(hosts), nullptr);
}

PolicyPtr put_in_force(Revision revision, config::Policy combined, HostsPtr hosts,
                       const partition::Intent* earlier) {
    partition::Intent intent{std::move(combined), hosts->directory()};
    intent.doubts = hosts->doubts(intent.policy);
    intent = with_index(std::move(intent), earlier);
    const std::uint64_t digest = policy_digest(intent.policy);
    return std::make_shared<const PolicyInForce>(
        PolicyInForce{std::move(revision), std::move(intent), digest, std::move(hosts)});
}

bool say_the_same(const config::Policy& one, const config::Policy& other) {
    const config::PartitionList& first = one.partitions;
    const config::PartitionList& second = other.partitions;
    for (std::size_t at = 0; first.size() == second.size() && at < first.size(); ++at) {
        if (!are_equal(first[at], second[at]) && first.yaml_of(at) != second.yaml_of(at)) return false;
    }
    return first.size() == second.size() && have_same_value(one.qos, other.qos);
}

std::uint64_t policy_digest(const config::Policy& policy) {
    return digest_of(to_yaml(policy)) | 1U;
}

bool has_tenants(const config::Policy& policy) {
    return std::ranges::any_of(policy.partitions, [](const config::Partition& partition) {
        return partition.pkey != default_partition;
    });
}

}  // namespace weft::policy
