#include "partition/layout.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace weft::partition {
namespace {

using fabric::PKeyTable;

PKey with_other_membership(PKey key) {
    return key.is_full() ? key.as_limited() : key.as_full();
}

class Layout {
public:
    Layout(std::span<const PKey> keys, const TableState& state)
        : state_(state), unplaced_(keys.begin(), keys.end()), slots_(state.capacity) {}

    void place(PKey wanted, std::size_t index) {
        place_each([&](PKey key) { return key == wanted ? std::optional{index} : std::nullopt; });
    }

    void follow(const PKeyTable& table) {
        place_each([&](PKey key) { return free_index_of(key, table); });
        place_each([&](PKey key) { return free_index_of(with_other_membership(key), table); });
    }

    PKeyTable finish() && {
        if (!unplaced_.empty()) {
            const std::vector<std::size_t> free = free_indices_best_first();
            for (std::size_t next = 0; next < std::min(unplaced_.size(), free.size()); ++next) {
                slots_[free[next]] = unplaced_[next];
            }
        }
        return PKeyTable{std::move(slots_)};
    }

private:
    bool is_free(std::size_t index) const { return index < slots_.size() && !slots_[index].is_valid(); }

    std::optional<std::size_t> free_index_of(PKey key, const PKeyTable& table) const {
        for (std::size_t index = 0; index < table.entries().size(); ++index) {
            if (table.at(index) == key && is_free(index)) return index;
        }
        return std::nullopt;
    }

    void place_each(const auto& index_for) {
        std::erase_if(unplaced_, [&](PKey key) {
            const std::optional<std::size_t> index = index_for(key);
            if (!index || !is_free(*index)) return false;
            slots_[*index] = key;
            return true;
        });
    }

    // Past the last index ever used; then holes, which another manager may have freed; then those that we
    // freed before; then those freed just now. Last comes index 0, which hosts use when they are not told.
    std::vector<std::size_t> free_indices_best_first() const {
        const std::size_t used = std::max(state_.held.entries().size(), state_.last_keys.entries().size());
        std::vector<std::size_t> free(slots_.size());
        std::iota(free.begin(), free.end(), 0);
        std::erase_if(free, [&](std::size_t index) { return !is_free(index); });
        std::ranges::stable_sort(free, {}, [&](std::size_t index) {
            return std::tuple{index == 0, state_.held.at(index).is_valid(),
                              state_.last_keys.at(index).is_valid(), index < used};
        });
        return free;
    }

    const TableState& state_;
    std::vector<PKey> unplaced_;
    std::vector<PKey> slots_;
};

// `over` laid on top of `under`, which forgets where else the partitions of `over` once sat.
PKeyTable overlay(const PKeyTable& under, const PKeyTable& over) {
    std::vector<PKey> entries(std::max(under.entries().size(), over.entries().size()));
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (over.at(index).is_valid()) {
            entries[index] = over.at(index);
        } else if (!over.key_for(under.at(index))) {
            entries[index] = under.at(index);
        }
    }
    return PKeyTable{std::move(entries)};
}

bool is_laid_out(std::span<const PKey> keys, std::optional<PKey> at_index0, const TableState& state) {
    const PKeyTable& held = state.held;
    return held.entries().size() <= state.capacity && (!at_index0 || held.at(0) == *at_index0) &&
           std::ranges::count_if(held.entries(), &PKey::is_valid) == std::ssize(keys) &&
           std::ranges::all_of(keys, [&](PKey key) { return held.index_of(key).has_value(); });
}

}  // namespace

PKeyTable lay_out(std::span<const PKey> keys, std::optional<PKey> at_index0, const TableState& state) {
    if (is_laid_out(keys, at_index0, state)) return state.held;
    Layout layout{keys, state};
    if (at_index0) layout.place(*at_index0, 0);
    layout.follow(state.held);
    layout.follow(state.last_keys);
    layout.place(default_partition.as_full(), 0);
    layout.place(default_partition.as_limited(), 0);
    return std::move(layout).finish();
}

PKeyTable last_keys_after(const TableState& state, const PKeyTable& wanted) {
    return overlay(overlay(state.last_keys, state.held), wanted);
}

PKeyTable without_revoked(const PKeyTable& held, const PKeyTable& wanted) {
    std::vector<PKey> entries(held.entries().begin(), held.entries().end());
    for (std::size_t index = 0; index < entries.size(); ++index) {
        PKey& key = entries[index];
        if (key == wanted.at(index) || wanted.index_of(key)) continue;
        // Where only the membership changes, the port stays in the partition as a limited member meanwhile.
        key = key.base() == wanted.at(index).base() ? key.as_limited() : PKey{};
    }
    return PKeyTable{std::move(entries)};
}

}  // namespace weft::partition
