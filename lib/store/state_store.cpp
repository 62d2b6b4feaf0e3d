#include "store/state_store.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "store/schema.hpp"

namespace weft::store {
namespace {

constexpr auto state_migrations = std::to_array<std::string_view>({
    // A GUID is text because SQLite's integers are signed. A new row's sequence is above every other's.
    R"(CREATE TABLE lid_leases (
           sequence INTEGER PRIMARY KEY,
           port_guid TEXT NOT NULL UNIQUE,
           lid INTEGER NOT NULL UNIQUE
       );
       CREATE TABLE key_pasts (port_guid TEXT PRIMARY KEY, keys TEXT NOT NULL);
       CREATE TABLE name_pins (port_guid TEXT PRIMARY KEY, name TEXT NOT NULL, trusted INTEGER NOT NULL);
       CREATE TABLE policy_revisions (
           number INTEGER PRIMARY KEY,
           origin TEXT NOT NULL,
           base TEXT NOT NULL,
           created TEXT NOT NULL,
           amended TEXT NOT NULL,
           deleted TEXT NOT NULL,
           overruled_files TEXT NOT NULL
       );
       CREATE TABLE audit_trail (
           sequence INTEGER PRIMARY KEY,
           unix_nanoseconds INTEGER NOT NULL,
           who TEXT NOT NULL,
           what TEXT NOT NULL,
           revision INTEGER NOT NULL,
           refusal TEXT NOT NULL
       ))",
    R"(CREATE TABLE registrations (
           kind TEXT NOT NULL,
           key TEXT NOT NULL,
           owner_guid TEXT NOT NULL,
           record BLOB NOT NULL,
           detail INTEGER NOT NULL,
           PRIMARY KEY (kind, key)
       ) WITHOUT ROWID)",
    R"(CREATE TABLE link_holds (
           sequence INTEGER PRIMARY KEY,
           hold INTEGER NOT NULL,
           kind TEXT NOT NULL,
           who TEXT NOT NULL,
           unix_nanoseconds INTEGER NOT NULL,
           node_guid TEXT NOT NULL,
           port_number INTEGER NOT NULL,
           port_guid TEXT NOT NULL,
           name TEXT NOT NULL,
           is_switch INTEGER NOT NULL
       ))",
    // It has at most one row.
    R"(CREATE TABLE provenance (changes INTEGER NOT NULL, change_ids TEXT NOT NULL, superseded_files TEXT NOT NULL))",
    // The log takes the place of five of the tables above. They are dropped once it has what they held.
    R"(CREATE TABLE documents (name TEXT PRIMARY KEY, body BLOB NOT NULL);
       CREATE TABLE log_commands (log_index INTEGER PRIMARY KEY, body BLOB NOT NULL);
       CREATE TABLE log_audit (
           log_index INTEGER NOT NULL,
           writer INTEGER NOT NULL,
           body BLOB NOT NULL,
           UNIQUE (log_index, writer)
       );
       CREATE TABLE key_records (
           node_guid TEXT NOT NULL,
           port_number INTEGER NOT NULL,
           host_guid TEXT NOT NULL,
           confirmed TEXT NOT NULL,
           planned TEXT NOT NULL,
           unix_nanoseconds INTEGER NOT NULL,
           PRIMARY KEY (node_guid, port_number)
       ) WITHOUT ROWID;
       CREATE TABLE health (
           name TEXT PRIMARY KEY,
           decisions INTEGER NOT NULL,
           unix_nanoseconds INTEGER NOT NULL,
           generation INTEGER NOT NULL,
           body BLOB NOT NULL
       );
       ALTER TABLE registrations ADD COLUMN checksum INTEGER)",
});

constexpr Schema state_schema{
    .application_id = 0x57'66'74'53,  // "WftS"
    .migrations = state_migrations,
    .pragmas = "PRAGMA journal_mode = TRUNCATE; PRAGMA locking_mode = NORMAL; PRAGMA cache_size = -512"};

Result<std::map<std::string, std::string>> tables_of(Database& database) {
    std::map<std::string, std::string> tables;
    Statement rows = WEFT_TRY(database.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'table'"));
    while (WEFT_TRY(rows.next_row())) tables.emplace(rows.text(0).value_or(""), rows.text(1).value_or(""));
    return tables;
}

// SQLite's own check passes a table whose definition has changed.
Result<> check_tables(Database& database, std::size_t version) {
    Database model = WEFT_TRY(Database::open(":memory:"));
    for (const std::string_view migration : std::span{state_migrations}.first(version))
        WEFT_TRY(model.execute(migration));
    if (!std::ranges::includes(WEFT_TRY(tables_of(model)), WEFT_TRY(tables_of(database))))
        return damaged(database.file_name());
    return {};
}

Result<Database> open_and_check(const std::filesystem::path& file) {
    Database database = WEFT_TRY(Database::open(file));
    // Schema 4 has a write-ahead log. In this mode that can be read without writing an index for it.
    WEFT_TRY(database.execute("PRAGMA locking_mode = EXCLUSIVE"));
    WEFT_TRY(check_tables(database, WEFT_TRY(migrations_done(database, state_schema))));
    WEFT_TRY(database.check_integrity());
    return database;
}

std::string text_of(std::span<const PKey> keys) {
    return fmt::format("{}", fmt::join(keys, " "));
}

std::vector<PKey> keys_in(const Statement& row, int column) {
    std::vector<PKey> keys;
    for (const std::string_view key : split(row.text(column).value_or(""), ' ')) {
        if (!key.empty()) keys.emplace_back(parse_unsigned(key).value_or(0));
    }
    return keys;
}

std::int64_t checksum_of(const Registration::Name& name, const Registration& row) {
    return static_cast<std::int64_t>(
        digest_of(fmt::format("{} {} {} {} {}", name.kind, name.key, row.owner, row.detail, row.record)));
}

std::optional<fabric::LidLease> lease_in_row(const Statement& row) {
    const std::string_view spelling = row.text(1).value_or("");
    const Guid port = row.guid(1);
    const std::int64_t lid = row.integer(2).value_or(0);
    // Only one spelling counts, or UNIQUE would not keep a port from having two leases.
    if (port == Guid{} || to_string(port) != spelling) return std::nullopt;
    if (lid < 1 || lid > last_unicast_lid.value()) return std::nullopt;
    return fabric::LidLease{.port = port, .lid = Lid{lid}};
}

}  // namespace

Result<std::unique_ptr<StateStore>> StateStore::open(const std::filesystem::path& path) {
    StateFolder folder = WEFT_TRY(StateFolder::lock(path));
    Result<Database> database = open_and_check(path / "state.db");
    const bool was_damaged = !database && is_damage(database.error());
    if (was_damaged) {
        for (const std::string_view mark : {on_hold_mark, policy_behind}) folder.set_mark(mark, true);
        folder.set_database_aside("damaged");
        database = open_and_check(path / "state.db");
    }
    if (!database) return fail(database.error());
    std::unique_ptr<StateStore> store{new StateStore{std::move(folder), *std::move(database), was_damaged}};
    const Result<> migrated = store->write([](Database& /*database*/) { return Result<>{}; });
    if (!migrated && migrated.error().code != ErrorCode::io_error) return fail(migrated.error());
    return store;
}

void StateStore::note_damage() {
    was_damaged_ = true;
    for (const std::string_view mark : {on_hold_mark, policy_behind}) folder_.set_mark(mark, true);
    std::error_code ignored;
    copy_file(folder_.path() / "state.db", folder_.path() / "state.db.damaged",
              std::filesystem::copy_options::overwrite_existing, ignored);
}

Result<> StateStore::for_each_row(std::string_view table, std::string_view clauses, const RowReader& read) {
    if (WEFT_TRY(database_.query_integer(
            fmt::format("SELECT count(*) FROM sqlite_schema WHERE name = '{}'", table))) == 0)
        return {};
    Statement rows = WEFT_TRY(database_.prepare(fmt::format("SELECT * FROM {} {}", table, clauses)));
    while (WEFT_TRY(rows.next_row())) WEFT_TRY(read(rows));
    return {};
}

Result<> StateStore::write(const std::function<Result<>(Database&)>& changes) {
    if (!is_up_to_date_) WEFT_TRY(bring_up_to_date(database_, state_schema));
    is_up_to_date_ = true;
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    WEFT_TRY(changes(database_));
    return transaction.commit();
}

Result<Assignments> StateStore::load_assignments() {
    Assignments all;
    WEFT_TRY(for_each_row("lid_leases", "ORDER BY sequence", [&](const Statement& row) {
        if (const auto lease = lease_in_row(row)) all.leases.push_back(*lease);
        return Result<>{};
    }));
    WEFT_TRY(for_each_row("key_pasts", "", [&](const Statement& row) {
        if (row.guid(0) != Guid{}) all.pkey_index_history[row.guid(0)] = fabric::PKeyTable{keys_in(row, 1)};
        return Result<>{};
    }));
    WEFT_TRY(for_each_row("key_records", "", [&](const Statement& row) {
        all.key_records[{row.guid(0), PortNumber{row.integer(1).value_or(0)}}] = {
            row.guid(2), keys_in(row, 3), keys_in(row, 4), WallTime{Duration{row.integer(5).value_or(0)}}};
        return Result<>{};
    }));
    WEFT_TRY(for_each_row("health", "", [&](const Statement& row) {
        const auto count = [&](int column) {
            return static_cast<std::uint64_t>(row.integer(column).value_or(0));
        };
        all.health[std::string{row.text(0).value_or("")}] = {
            count(1), WallTime{Duration{row.integer(2).value_or(0)}}, count(3),
            std::make_shared<const std::string>(row.blob(4).value_or(""))};
        return Result<>{};
    }));
    return all;
}

Result<> StateStore::save(const Assignments& changed) {
    return write([&](Database& database) -> Result<> {
        Statement save = WEFT_TRY(database.prepare("REPLACE INTO lid_leases (port_guid, lid) VALUES (?, ?)"));
        for (const auto& [port, lid] : changed.leases) WEFT_TRY(save.run({to_string(port), lid.value()}));
        save = WEFT_TRY(database.prepare("REPLACE INTO key_pasts VALUES (?, ?)"));
        for (const auto& [port, last_keys] : changed.pkey_index_history)
            WEFT_TRY(save.run({to_string(port), text_of(last_keys.entries())}));
        save = WEFT_TRY(database.prepare("REPLACE INTO key_records VALUES (?, ?, ?, ?, ?, ?)"));
        for (const auto& [port, record] : changed.key_records) {
            WEFT_TRY(save.run({to_string(port.node), port.number.value(), to_string(record.host),
                               text_of(record.confirmed), text_of(record.planned),
                               record.time.time_since_epoch().count()}));
        }
        save = WEFT_TRY(database.prepare("REPLACE INTO health VALUES (?, ?, ?, ?, ?)"));
        for (const auto& [name, document] : changed.health) {
            WEFT_TRY(save.run({name, static_cast<std::int64_t>(document.decisions),
                               document.begun.time_since_epoch().count(),
                               static_cast<std::int64_t>(document.generation), Blob{*document.body}}));
        }
        return {};
    });
}

Result<Registrations> StateStore::load_registrations() {
    Registrations all;
    WEFT_TRY(for_each_row("registrations", "", [&](const Statement& row) {
        const Registration::Name name{std::string{row.text(0).value_or("")},
                                      std::string{row.text(1).value_or("")}};
        const Registration found{row.guid(2), std::string{row.blob(3).value_or("")},
                                 row.integer(4).value_or(0)};
        // Schema 4 has no checksums.
        if (!row.integer(5) || row.integer(5) == checksum_of(name, found)) {
            all[name] = found;
        } else {
            folder_.set_mark(registrations_behind, true);
        }
        return Result<>{};
    }));
    return all;
}

Result<> StateStore::save_registrations(const RegistrationChanges& changes) {
    return write([&](Database& database) -> Result<> {
        Statement save = WEFT_TRY(database.prepare("REPLACE INTO registrations VALUES (?, ?, ?, ?, ?, ?)"));
        Statement erase = WEFT_TRY(database.prepare("DELETE FROM registrations WHERE kind = ? AND key = ?"));
        for (const auto& [name, row] : changes) {
            WEFT_TRY(row ? save.run({name.kind, name.key, to_string(row->owner), Blob{row->record},
                                     row->detail, checksum_of(name, *row)})
                         : erase.run({name.kind, name.key}));
        }
        return {};
    });
}

}  // namespace weft::store
