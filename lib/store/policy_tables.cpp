// The part of StateStore that keeps the policy, name pins and the audit trail.
#include "base/text.hpp"
#include "store/state_store.hpp"

namespace weft::store {
namespace {

std::string text_in(const Statement& row, int column) {
    return std::string{row.text(column).value_or("")};
}

std::int64_t as_integer(std::uint64_t number) {
    return static_cast<std::int64_t>(number);
}

Result<> run_once(Database& database, std::string_view statement,
                  std::initializer_list<Parameter> parameters) {
    return WEFT_TRY(database.prepare(statement)).run(parameters);
}

Result<> add_revision(Database& database, const RevisionRecord& record) {
    WEFT_TRY(run_once(database, "INSERT INTO policy_revisions VALUES (?, ?, ?, ?, ?, ?, ?)",
                      {as_integer(record.number), record.origin, record.base, record.created, record.amended,
                       record.deleted, record.overruled_files}));
    return run_once(database,
                    "DELETE FROM policy_revisions WHERE number NOT IN "
                    "(SELECT number FROM policy_revisions ORDER BY number DESC LIMIT ?)",
                    {as_integer(most_revisions)});
}

Result<> add_audit_record(Database& database, const AuditRecord& record) {
    WEFT_TRY(run_once(database, "INSERT INTO audit_trail VALUES (NULL, ?, ?, ?, ?, ?)",
                      {record.time.time_since_epoch().count(), record.who, record.what,
                       as_integer(record.revision), record.refusal}));
    return run_once(database, "DELETE FROM audit_trail WHERE sequence <= last_insert_rowid() - ?",
                    {as_integer(most_audit_records)});
}

Result<> save_provenance(Database& database, const Provenance& provenance) {
    WEFT_TRY(database.execute("DELETE FROM provenance"));
    return run_once(
        database, "INSERT INTO provenance VALUES (?, ?, ?)",
        {as_integer(provenance.lineage.changes), fmt::format("{:#x}", fmt::join(provenance.lineage.ids, " ")),
         provenance.superseded_files ? fmt::format("{:#x}", *provenance.superseded_files) : ""});
}

}  // namespace

Result<std::optional<RevisionRecord>> StateStore::load_revision(unsigned steps_back) {
    Statement row = WEFT_TRY(database_.prepare(
        fmt::format("SELECT * FROM policy_revisions ORDER BY number DESC LIMIT 1 OFFSET {}", steps_back)));
    if (!WEFT_TRY(row.next_row())) return std::nullopt;
    return RevisionRecord{.number = static_cast<std::uint64_t>(row.integer(0).value_or(0)),
                          .origin = text_in(row, 1),
                          .base = text_in(row, 2),
                          .created = text_in(row, 3),
                          .amended = text_in(row, 4),
                          .deleted = text_in(row, 5),
                          .overruled_files = text_in(row, 6)};
}

Result<std::vector<PinRecord>> StateStore::load_pins() {
    Statement rows = WEFT_TRY(database_.prepare("SELECT port_guid, name, trusted FROM name_pins"));
    std::vector<PinRecord> pins;
    while (WEFT_TRY(rows.next_row())) {
        if (const Result<Guid> port = parse_guid(text_in(rows, 0))) {
            pins.push_back({*port, text_in(rows, 1), rows.integer(2) == 1});
        }
    }
    return pins;
}

Result<Provenance> StateStore::load_provenance() {
    Statement row = WEFT_TRY(database_.prepare("SELECT * FROM provenance"));
    Provenance provenance;
    if (!WEFT_TRY(row.next_row())) return provenance;
    provenance.lineage.changes = static_cast<std::uint32_t>(row.integer(0).value_or(0));
    for (const std::string_view word : split(row.text(1).value_or(""), ' ')) {
        if (const std::optional<std::uint64_t> id = parse_unsigned(word))
            provenance.lineage.ids.push_back(*id);
    }
    provenance.superseded_files = parse_unsigned(text_in(row, 2));
    return provenance;
}

Result<std::vector<AuditRecord>> StateStore::load_audit_trail(std::size_t most) {
    Statement rows = WEFT_TRY(database_.prepare(fmt::format(
        "SELECT * FROM audit_trail ORDER BY sequence DESC LIMIT {}", std::min(most, most_audit_records))));
    std::vector<AuditRecord> trail;
    while (WEFT_TRY(rows.next_row())) {
        trail.push_back({.time = WallTime{Duration{rows.integer(1).value_or(0)}},
                         .who = text_in(rows, 2),
                         .what = text_in(rows, 3),
                         .revision = static_cast<std::uint64_t>(rows.integer(4).value_or(0)),
                         .refusal = text_in(rows, 5)});
    }
    return trail;
}

Result<> StateStore::commit(const PolicyCommit& commit) {
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    WEFT_TRY(run_once(database_,
                      "DELETE FROM policy_revisions WHERE number IN "
                      "(SELECT number FROM policy_revisions ORDER BY number DESC LIMIT ?)",
                      {std::int64_t{commit.revisions_to_drop}}));
    if (commit.revision) WEFT_TRY(add_revision(database_, *commit.revision));
    if (commit.provenance) WEFT_TRY(save_provenance(database_, *commit.provenance));
    if (commit.drops_all_pins) WEFT_TRY(database_.execute("DELETE FROM name_pins"));
    Statement save_pin = WEFT_TRY(database_.prepare("REPLACE INTO name_pins VALUES (?, ?, ?)"));
    for (const PinRecord& pin : commit.pins) {
        WEFT_TRY(save_pin.run({to_string(pin.port), pin.name, std::int64_t{pin.trusted ? 1 : 0}}));
    }
    if (commit.audit) WEFT_TRY(add_audit_record(database_, *commit.audit));
    return transaction.commit();
}

}  // namespace weft::store
