// Some P_Keys, as in "0x100-0x1ff,0x300".
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ids.hpp"

namespace weft::policy {

struct KeyRanges {
    static constexpr std::size_t most = 1024;

    std::vector<std::pair<PKey, PKey>> ranges;  // bases, both included

    static Result<KeyRanges> parse(std::string_view text);
    bool contains(PKey key) const;
    bool operator==(const KeyRanges&) const = default;
};

std::string to_string(const KeyRanges& keys);

}  // namespace weft::policy
