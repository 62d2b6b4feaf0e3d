// The layout of the file in which the tap notes when each SMP was sent. The tap and its reader both map it,
// so a note costs the manager no system call.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::test {

struct Trace {
    struct Entry {
        std::int64_t nanoseconds;  // by the steady clock
        std::uint16_t attribute;
        bool is_set;
    };

    std::atomic<std::size_t> count;
    std::array<Entry, std::size_t{1} << 24> entries;  // the file is sparse
};

}  // namespace weft::test
