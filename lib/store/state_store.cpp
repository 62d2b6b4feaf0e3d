#include "store/state_store.hpp"

#include <array>
#include <cerrno>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>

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
});

constexpr Schema state_schema{.application_id = 0x57'66'74'53, .migrations = state_migrations};  // "WftS"

Failure unusable_folder(const std::filesystem::path& folder, int error_number) {
    Error error = fail_with_errno(error_number, "cannot use the state folder " + folder.native()).value();
    error.message += "; make it a folder that this user can write, or name another with --state-dir";
    return fail(std::move(error));
}

// The kernel drops the lock however the process ends, so there is never a stale one.
Result<FileDescriptor> lock_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) return unusable_folder(folder, error.value());

    // Whoever can open the file can hold the lock, so only its owner may.
    const std::filesystem::path lock_file = folder / "lock";
    FileDescriptor lock{::open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    if (lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
    if (errno != EWOULDBLOCK) return unusable_folder(folder, errno);
    return fail(
        ErrorCode::conflict,
        "another weftd is using the state folder {}; stop it, or give this one its own with --state-dir",
        folder.native());
}

std::optional<fabric::LidLease> lease_in_row(const Statement& row) {
    const std::string_view spelling = row.text(0).value_or("");
    const Guid port = parse_guid(spelling).value_or(Guid{});
    const std::int64_t lid = row.integer(1).value_or(0);
    // Only one spelling counts, or UNIQUE would not keep a port from having two leases.
    if (port == Guid{} || to_string(port) != spelling) return std::nullopt;
    if (lid < 1 || lid > last_unicast_lid.value()) return std::nullopt;
    return fabric::LidLease{.port = port, .lid = Lid{lid}};
}

}  // namespace

Result<std::unique_ptr<StateStore>> StateStore::open(const std::filesystem::path& folder) {
    FileDescriptor lock = WEFT_TRY(lock_folder(folder));
    Database database = WEFT_TRY(open_with_schema(folder / "state.db", state_schema));
    WEFT_TRY(database.check_integrity());
    return std::unique_ptr<StateStore>{new StateStore{std::move(lock), std::move(database), folder}};
}

bool StateStore::is_marked_as_behind(Part part) const {
    std::error_code ignored;
    return exists(mark_of(part), ignored);
}

void StateStore::mark_as_behind(Part part, bool is_behind) const {
    std::error_code ignored;
    if (is_behind) {
        const std::ofstream empty{mark_of(part)};
    } else {
        remove(mark_of(part), ignored);
    }
}

Result<std::vector<fabric::LidLease>> StateStore::load_lid_leases() {
    Statement rows = WEFT_TRY(database_.prepare("SELECT port_guid, lid FROM lid_leases ORDER BY sequence"));
    std::vector<fabric::LidLease> leases;
    while (WEFT_TRY(rows.next_row())) {
        if (const auto lease = lease_in_row(rows)) leases.push_back(*lease);
    }
    return leases;
}

Result<> StateStore::save_lid_leases(std::span<const fabric::LidLease> changed) {
    if (changed.empty()) return {};
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    Statement save = WEFT_TRY(database_.prepare("REPLACE INTO lid_leases (port_guid, lid) VALUES (?, ?)"));
    for (const fabric::LidLease& lease : changed) {
        WEFT_TRY(save.run({to_string(lease.port), lease.lid.value()}));
    }
    return transaction.commit();
}

Result<std::map<Guid, fabric::PKeyTable>> StateStore::load_key_pasts() {
    Statement rows = WEFT_TRY(database_.prepare("SELECT port_guid, keys FROM key_pasts"));
    std::map<Guid, fabric::PKeyTable> pasts;
    while (WEFT_TRY(rows.next_row())) {
        std::vector<PKey> keys;
        for (const std::string_view key : split(rows.text(1).value_or(""), ' ')) {
            keys.emplace_back(parse_unsigned(key).value_or(0));
        }
        if (const Result<Guid> port = parse_guid(rows.text(0).value_or(""))) {
            pasts[*port] = fabric::PKeyTable{std::move(keys)};
        }
    }
    return pasts;
}

Result<> StateStore::save_key_pasts(const std::map<Guid, fabric::PKeyTable>& changed) {
    if (changed.empty()) return {};
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    Statement save = WEFT_TRY(database_.prepare("REPLACE INTO key_pasts VALUES (?, ?)"));
    for (const auto& [port, past] : changed) {
        WEFT_TRY(save.run({to_string(port), fmt::format("{}", fmt::join(past.entries(), " "))}));
    }
    return transaction.commit();
}

}  // namespace weft::store
