// One name for anything that a port counts: a counter, or one level's or lane's part of it. Slots are stored.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/ids.hpp"
#include "history/counter.hpp"

namespace weft::pm {

using Slot = Id<struct SlotTag, std::uint8_t>;

constexpr std::size_t first_part_slot = 64;  // which leaves room for more counters
constexpr std::size_t parts_per_split = 16;
constexpr std::size_t slot_count = first_part_slot + (history::all_splits.size() * parts_per_split);

constexpr Slot slot_of(history::Counter counter) {
    return Slot{static_cast<std::size_t>(counter)};
}

constexpr Slot slot_of(history::Part part) {
    return Slot{first_part_slot + (static_cast<std::size_t>(part.split) * parts_per_split) + part.index};
}

constexpr bool is_slot(std::uint64_t number) {
    return number < history::all_counters.size() || (number >= first_part_slot && number < slot_count);
}

constexpr bool is_part(Slot slot) {
    return slot.value() >= first_part_slot;
}

constexpr history::Part part_of(Slot slot) {
    const std::size_t place = slot.value() - first_part_slot;
    return {history::all_splits.at(place / parts_per_split),
            static_cast<std::uint8_t>(place % parts_per_split)};
}

// Of a part, the counter of the whole port.
constexpr history::Counter counter_of(Slot slot) {
    return is_part(slot) ? whole_of(part_of(slot).split) : static_cast<history::Counter>(slot.value());
}

}  // namespace weft::pm
