// Where each key sits in one port's table. A running queue pair holds an index, not a key, so an index that
// changed its meaning would move that queue pair into another partition.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "fabric/pkey_table.hpp"

namespace weft::partition {

struct TableState {
    const fabric::PKeyTable& held;       // what the port has now
    const fabric::PKeyTable& last_keys;  // the last key that each index held
    std::size_t capacity;
};

// A key keeps its index, also when its membership changes. A key that returns gets its old index if that is
// free. An index that was freed is used again last. Only `at_index0` can move a key. The keys must fit.
fabric::PKeyTable lay_out(std::span<const PKey> keys, std::optional<PKey> at_index0, const TableState& state);

// The last key of each index, once the port has gone from what it held to `wanted`.
fabric::PKeyTable last_keys_after(const TableState& state, const fabric::PKeyTable& wanted);

// The first of the two steps from `held` to `wanted`: what is revoked is gone, and nothing is added yet.
fabric::PKeyTable without_revoked(const fabric::PKeyTable& held, const fabric::PKeyTable& wanted);

}  // namespace weft::partition
