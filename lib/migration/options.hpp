// The options of opensm.conf: their defaults, and what to tell an administrator who has changed one that Weft
// lacks.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::migration {

struct Option {
    enum class Kind : std::uint8_t {
        number,
        flag,
        text,
        file,       // its default is a name in OpenSM's own folder, or none
        key,        // a number that is never shown
        mask,       // up to 256 bits, in hexadecimal
        per_level,  // a service level and a number; given once for each level
    };

    std::string_view name;
    Kind kind = Kind::text;
    std::string_view usual;  // OpenSM's default
    std::string_view advice;
};

constexpr std::string_view no_value = "(null)";

// Those of OpenSM 3.3, and the ones that matter most of NVIDIA's. Null for any other.
const Option* find_option(std::string_view name);

}  // namespace weft::migration
