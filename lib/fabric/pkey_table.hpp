// A port's P_Key table, and the one implementation of who may talk to whom.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "fabric/fabric.hpp"

namespace weft::fabric {

// Two keys match when their bases agree and at least one of them is full (IBA 10.9.3).
constexpr bool keys_match(PKey one, PKey other) {
    return one.is_valid() && one.base() == other.base() && (one.is_full() || other.is_full());
}

class PKeyTable {
public:
    PKeyTable() = default;
    explicit PKeyTable(std::vector<PKey> entries);
    // What a port that has no table behaves like.
    static PKeyTable default_only() { return PKeyTable{{default_partition.as_full()}}; }

    // By index, up to the last valid key. Empty entries are zero.
    std::span<const PKey> entries() const { return entries_; }
    PKey at(std::size_t index) const { return index < entries_.size() ? entries_[index] : PKey{}; }
    std::optional<std::size_t> index_of(PKey key) const;

    // The key by which this port is in the partition: the full one, if it holds both.
    std::optional<PKey> key_for(PKey partition) const;
    bool shares(const PKeyTable& other, PKey partition) const;
    bool shares_any(const PKeyTable& other) const { return common_key(other).has_value(); }
    // This table's first key that matches one of the other's.
    std::optional<PKey> common_key(const PKeyTable& other) const;

    bool operator==(const PKeyTable&) const = default;

private:
    std::vector<PKey> entries_;
};

using PKeyTables = Paged<PortIndex, PKeyTable>;

}  // namespace weft::fabric
