#include "config/partition_lookup.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::config {

const Partition* partition_with_key(const Policy& policy, PKey key) {
    const auto found = std::ranges::find(policy.partitions, key.base(), &Partition::pkey);
    return found == policy.partitions.end() ? nullptr : &*found;
}

Result<const Partition*> partition_called(const Policy& policy, std::string_view text) {
    const std::string wanted = to_lower(text);
    std::vector<std::string_view> names;
    for (const Partition& partition : policy.partitions) {
        if (to_lower(partition.name) == wanted) return &partition;
        names.emplace_back(partition.name);
    }
    const Result<PKey> key = parse_pkey(text);
    if (const Partition* partition = key ? partition_with_key(policy, *key) : nullptr) return partition;
    return fail(ErrorCode::not_found, "there is no partition {}; {}", in_quotes(text), suggest(text, names));
}

}  // namespace weft::config
