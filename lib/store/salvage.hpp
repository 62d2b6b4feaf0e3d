// Reading on in a table of which some pages are damaged.
#pragma once

#include <cstdint>
#include <optional>

namespace weft::store {

// The first row id past `after` from which `can_read` succeeds. It goes by steps that double and then halve.
template <class CanRead>
std::optional<std::int64_t> first_readable_row(std::int64_t after, std::int64_t last,
                                               const CanRead& can_read) {
    std::int64_t step = 1;
    for (; !can_read(after + step); step *= 2) {
        if (after + step >= last) return std::nullopt;
    }
    std::int64_t readable = after + step;
    for (step /= 4; step > 0; step /= 2) {
        if (can_read(readable - step)) readable -= step;
    }
    return readable;
}

}  // namespace weft::store
