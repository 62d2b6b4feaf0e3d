// What the subnet administrator has granted, as it is stored and replicated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/ids.hpp"

namespace weft::store {

struct Registration {
    struct Name {
        std::string kind;  // "group", "member", "service", "subscription" or "alias"
        std::string key;

        auto operator<=>(const Name&) const = default;
    };

    Guid owner;          // the port that asked for it; zero for a group
    std::string record;  // as it is on the wire, a format that outlives any of ours
    std::int64_t detail = 0;

    bool operator==(const Registration&) const = default;
};

using Registrations = std::map<Registration::Name, Registration>;
using RegistrationChanges = std::map<Registration::Name, std::optional<Registration>>;  // none: erased

}  // namespace weft::store
