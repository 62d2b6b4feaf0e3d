#include "config/partition_lookup.hpp"

#include <algorithm>
#include <cctype>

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
    for (const Partition& partition : policy.partitions) {
        const auto is_same_letter = [](unsigned char own, unsigned char given) {
            return std::tolower(own) == given;
        };
        if (std::ranges::equal(partition.name, wanted, is_same_letter)) return &partition;
    }
    const Result<PKey> key = parse_pkey(text);
    if (const Partition* partition = key ? partition_with_key(policy, *key) : nullptr) return partition;
    std::vector<std::string_view> names(policy.partitions.size());
    std::ranges::transform(policy.partitions, names.begin(), &Partition::name);
    return fail(ErrorCode::not_found, "there is no partition {}; {}", in_quotes(text), suggest(text, names));
}

}  // namespace weft::config
