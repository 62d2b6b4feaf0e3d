// One state of the policy: what the files said, and what was changed through the API on top of that.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "config/policy.hpp"
#include "partition/grants.hpp"

namespace weft::tenancy {

enum class Origin : std::uint8_t {
    none,     // no policy was ever given, so the fabric is open
    adopted,  // none was given, but ports held tenants' keys, and those were kept
    files,
    api,       // there are no files; every partition was made through the API
    observed,  // what ports hold under another manager; never stored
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
    std::uint64_t number = 0;  // 0 until one is stored
    Origin origin = Origin::none;
    config::Policy base;
    Edits edits;
    // What the files hold, if an undo went back past them. A restart does not apply them again; a reload
    // does.
    std::optional<config::Policy> overruled_files;

    bool operator==(const Revision&) const = default;
};

// The policy in force. Immutable.
struct PolicyInForce {
    Revision revision;
    // The base and the edits together, with the default partition written out; and what its names stand for.
    partition::Intent intent;
    std::uint64_t digest = 0;  // of the intent's policy, for other managers to compare
};

using PolicyPtr = std::shared_ptr<const PolicyInForce>;

}  // namespace weft::tenancy
