// The log in state.db: a snapshot, the commands since, and the audit trail. Every call blocks.
#pragma once

#include "state/state.hpp"
#include "store/state_store.hpp"

namespace weft::state {

constexpr std::size_t most_audit_records = 100'000;

struct LogWrite {
    StatePtr snapshot;  // in place of all commands, these too
    std::vector<Entry> entries;
    std::vector<Audit> trail;
    std::optional<KnownFiles> known_files;
};

struct StoredLog {
    State state;
    std::size_t commands = 0;  // since the snapshot
    KnownFiles known_files;
    bool needs_snapshot = false;
    std::vector<Audit> unsaved_trail;
};

// Damage ends the log at the last good entry, and is reported to the store. `writer` signs what is taken over
// from schema 4.
Result<StoredLog> load_log(store::StateStore& store, wire::LogWriter writer);
Result<> save_log(store::StateStore& store, const LogWrite& write);

// The latest of the records that `known` does not include, oldest first.
Result<std::vector<Audit>> load_trail(store::StateStore& store, const Included& known, std::size_t most);

}  // namespace weft::state
