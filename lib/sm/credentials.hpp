// What a manager shows of itself in SMInfo, and what it makes of another's.
#pragma once

#include <optional>
#include <vector>

#include "config/secrets.hpp"
#include "sm/manager_record.hpp"
#include "wire/between_managers.hpp"

namespace weft::sm {

// What a Set of SMInfo asks, and of whom.
struct Order {
    wire::SmControl control{};
    Guid recipient;
};

struct Credentials {
    config::Secrets secrets;
    std::vector<Guid> listed;  // in order

    bool lists(Guid port) const;
    bool admits(Guid port) const { return listed.empty() || lists(port); }
    // Without a list there is no telling a manager from any other host, and OpenSM has to see the key.
    bool shows_key_to(std::optional<Guid> port) const;

    // A card is sealed for one use, an answer or one order, so that it cannot be sent on as another.
    wire::SmInfoWithCard present(const ManagerRecord& self, std::optional<Order> use = {}) const;
    ManagerRecord examine(const wire::SmInfoWithCard& shown, std::optional<Order> use = {}) const;
};

}  // namespace weft::sm
