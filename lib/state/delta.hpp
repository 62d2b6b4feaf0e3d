// What one manager sends another: all that it has, or what has changed since the last time.
#pragma once

#include "base/secret_key.hpp"
#include "state/state.hpp"
#include "store/state_store.hpp"

namespace weft::state {

// Among the awaited: entries that this manager has lost, or that an unknown one may have.
constexpr Guid lost_entries{};

struct RecoveryFlags {
    std::set<Guid>
        awaited;  // the managers that may have been master since this log was known to be the latest
    bool is_on_hold = false;
    bool has_claim = false;  // it, or a peer, has run this fabric with tenants

    bool operator==(const RecoveryFlags&) const = default;
};

struct Delta {
    std::optional<Included> wanted_after;  // a master's first message, which asks for the standby's state
    std::optional<State> state;            // with it the rest is whole
    std::vector<Audit> trail;              // of the entries in `state` that the receiver lacks
    std::vector<Entry> entries;
    store::Assignments assignments;
    store::RegistrationChanges registrations;
    RecoveryFlags marks;
};

struct Backup {
    Delta whole;
    KnownFiles known_files;
    std::optional<SecretKey> secret;  // the one in the state folder
};

}  // namespace weft::state
