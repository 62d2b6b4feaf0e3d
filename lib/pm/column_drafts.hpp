// Rows in, columns out. Most error counters are zero everywhere, and never get an array.
#pragma once

#include <array>
#include <cstdint>

#include "history/column.hpp"
#include "pm/slot.hpp"

namespace weft::pm {

class ColumnDrafts {
public:
    explicit ColumnDrafts(std::size_t port_count) : port_count_(port_count) {}

    void set(Slot slot, fabric::PortIndex port, std::uint64_t value) {
        if (value == 0) return;
        fabric::PerPort<std::uint64_t>& draft = drafts_.at(slot.value());
        if (draft.empty()) draft.resize(port_count_);
        draft[port] = value;
    }

    // The column comes in as an earlier image's, to share what has not changed.
    void update(Slot slot, history::Column& column) const {
        column = history::Column{drafts_.at(slot.value()), column};
    }

private:
    std::size_t port_count_;
    std::array<fabric::PerPort<std::uint64_t>, slot_count> drafts_;
};

}  // namespace weft::pm
