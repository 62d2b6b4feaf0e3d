// What a manager shows of itself in SMInfo, and what it makes of another's.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "config/secrets.hpp"
#include "election/sm_record.hpp"
#include "wire/between_managers.hpp"

namespace weft::election {

// What a Set of SMInfo asks, and of whom.
struct Order {
    wire::SmControl control{};
    Guid recipient;
};

struct Credentials {
    config::Secrets secrets;
    std::vector<Guid> listed;    // in order
    std::set<Guid> known_peers;  // they have proved the secret before
    bool has_tenants = false;
    bool has_claim = false;
    bool is_master = false;

    bool lists(Guid port) const;
    bool knows(Guid port) const { return lists(port) || known_peers.contains(port); }
    bool lists_other_than(Guid own) const;
    bool knows_other_than(Guid own) const;
    // Sets is_enrolled and the standing. A manager is enrolled if it is listed, or proves the secret.
    void classify(SmRecord& other, bool gives_order = false) const;
    // Without a list there is no telling a manager from any other host, and OpenSM has to see the key.
    bool shows_key_to(std::optional<Guid> port) const;

    // The extension is authenticated for one use, an answer or one control, so it cannot be replayed as
    // another.
    wire::ExtendedSmInfo present(const SmRecord& self, std::optional<Order> use = {}) const;
    SmRecord examine(const wire::ExtendedSmInfo& shown, std::optional<Order> use = {}) const;
};

// Never 0. A host that is given a switch's GUID does not get that switch's key.
std::uint64_t derive_m_key(const SecretKey& secret, Guid end_port, bool is_of_a_switch);

}  // namespace weft::election
