// Reads the tables that held the policy, the pins, the link holds and the audit trail up to schema 4.
#pragma once

#include "state/log_storage.hpp"

namespace weft::state {

// In the transaction that saves the first snapshot.
constexpr std::string_view drop_schema_4 =
    "DROP TABLE IF EXISTS policy_revisions; DROP TABLE IF EXISTS name_pins; DROP TABLE IF EXISTS link_holds; "
    "DROP TABLE IF EXISTS audit_trail; DROP TABLE IF EXISTS provenance";

// It leaves the log as it is if they are gone or empty. ErrorCode::invalid_argument for damage.
Result<> read_schema_4(store::StateStore& store, wire::LogWriter writer, StoredLog& log);

}  // namespace weft::state
