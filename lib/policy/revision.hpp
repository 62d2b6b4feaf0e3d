// One state of the policy: what the files said, and what was changed through the API on top of that.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "config/policy.hpp"
#include "partition/grants.hpp"
#include "policy/hosts.hpp"

namespace weft::policy {

enum class Origin : std::uint8_t {
    none,     // no policy was ever given, so the fabric is open
    adopted,  // none was given, and an administrator accepted the keys that ports held
    files,
    api,       // there are no files; every partition was made through the API
    observed,  // what ports hold, for an observer or on hold; never stored
};

std::string_view to_string(Origin origin);

struct Edits {
    config::Policy created;
    // Of any partition: `members` were added, and those under `except` were removed.
    config::Policy amended;
    config::Policy deleted;  // names and keys only

    bool empty() const { return *this == Edits{}; }
    bool operator==(const Edits&) const = default;
};

struct Revision {
    std::uint64_t number = 0;  // 0 until a policy is given
    Origin origin = Origin::none;
    config::Policy base = partition::open_policy();
    Edits edits;
    std::uint64_t overruled_files = 0;  // their digest, if an undo went back past them

    bool operator==(const Revision&) const = default;
};

// The policy in force. Immutable.
struct PolicyInForce {
    Revision revision;
    // The base and the edits together, with the default partition written out; and what its names stand for.
    partition::Intent intent;
    std::uint64_t digest = 0;  // of the intent's policy, for other managers to compare
    HostsPtr hosts = std::make_shared<const Hosts>();
};

using PolicyPtr = std::shared_ptr<const PolicyInForce>;

HostsPtr hosts_of(const Revision& revision, const fabric::Fabric& fabric, CardsPtr cards,
                  const config::NodeNames& given_names);
PolicyPtr put_in_force(Revision revision, HostsPtr hosts);
// Where the revision has been combined already. `earlier` may be null.
PolicyPtr put_in_force(Revision revision, config::Policy combined, HostsPtr hosts,
                       const partition::Intent* earlier);

// Whatever the order and the spelling of their members.
bool say_the_same(const config::Policy& one, const config::Policy& other);
std::uint64_t policy_digest(
    const config::Policy& policy);               // never zero, and equal for those that say the same
bool has_tenants(const config::Policy& policy);  // any partition besides the default one

}  // namespace weft::policy
