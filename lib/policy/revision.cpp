#include "policy/revision.hpp"

#include <algorithm>

#include "base/secret_key.hpp"
#include "config/policy_writer.hpp"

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

bool say_the_same(const config::Policy& one, const config::Policy& other) {
    return one == other || to_yaml(one) == to_yaml(other);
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
