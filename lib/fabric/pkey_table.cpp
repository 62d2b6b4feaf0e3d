#include "fabric/pkey_table.hpp"

#include <algorithm>

namespace weft::fabric {

PKeyTable::PKeyTable(std::vector<PKey> entries) : entries_(std::move(entries)) {
    std::ranges::replace_if(entries_, [](PKey key) { return !key.is_valid(); }, PKey{});
    while (!entries_.empty() && !entries_.back().is_valid()) entries_.pop_back();
    entries_.shrink_to_fit();
}

std::optional<std::size_t> PKeyTable::index_of(PKey key) const {
    const auto found = std::ranges::find(entries_, key);
    if (!key.is_valid() || found == entries_.end()) return std::nullopt;
    return found - entries_.begin();
}

std::optional<PKey> PKeyTable::key_for(PKey partition) const {
    for (const PKey key : {partition.as_full(), partition.as_limited()}) {
        if (index_of(key)) return key;
    }
    return std::nullopt;
}

bool PKeyTable::shares(const PKeyTable& other, PKey partition) const {
    return keys_match(key_for(partition).value_or(PKey{}), other.key_for(partition).value_or(PKey{}));
}

std::optional<PKey> PKeyTable::common_key(const PKeyTable& other) const {
    for (const PKey key : entries_) {
        if (shares(other, key)) return key_for(key);
    }
    return std::nullopt;
}

}  // namespace weft::fabric
