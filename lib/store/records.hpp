// The rows of state.db. Policies are YAML text, so that they can be read with sqlite3.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "partition/lineage.hpp"

namespace weft::store {

constexpr std::size_t most_revisions = 32;
constexpr std::size_t most_audit_records = 100'000;

struct RevisionRecord {
    std::uint64_t number = 0;
    std::string origin;
    std::string base;
    std::string created;
    std::string amended;
    std::string deleted;
    std::string overruled_files;  // may be empty

    bool says_the_same_as(const RevisionRecord& other) const {
        return base == other.base && created == other.created && amended == other.amended &&
               deleted == other.deleted;
    }
};

struct PinRecord {
    Guid port;
    std::string name;  // empty if the port has not shown one
    bool trusted = false;

    bool operator==(const PinRecord&) const = default;
};

struct AuditRecord {
    WallTime time;
    std::string who;
    std::string what;
    std::uint64_t revision = 0;  // 0 if it was refused
    std::string refusal;
};

// One thing that the subnet administrator has granted.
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

// Where the policy stands among those of other managers.
struct Provenance {
    partition::Lineage lineage;
    // The digest of this manager's policy files when a master last replaced what they say. They do not count
    // until they change.
    std::optional<std::uint64_t> superseded_files;

    bool operator==(const Provenance&) const = default;
};

struct PolicyCommit {
    unsigned revisions_to_drop = 0;  // the newest ones, before the next is added
    std::optional<RevisionRecord> revision;
    std::vector<PinRecord> pins;  // each replaces its port's
    std::optional<AuditRecord> audit;
    std::optional<Provenance> provenance;
    bool drops_all_pins = false;  // before these are added
};

}  // namespace weft::store
