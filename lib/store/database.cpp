#include "store/database.hpp"

#include <array>
#include <string>
#include <tuple>

#include <sqlite3.h>

#include "base/file.hpp"

namespace weft::store {
namespace {

// The journals come first: left behind, they would be taken for a new file's.
constexpr std::array file_endings{"-journal", "-wal", "-shm", ""};

constexpr int busy_wait_ms = 2000;  // someone may be looking in with the sqlite3 shell

constexpr std::string_view damage_advice =
    "is damaged; restore it from a backup, or move it away to start afresh";

Failure failure_of(int status, std::string_view file, std::string_view cause) {
    switch (status) {
        case SQLITE_CORRUPT:
        case SQLITE_NOTADB: return damaged(file);
        case SQLITE_CANTOPEN:
        case SQLITE_PERM:
        case SQLITE_READONLY:
            return fail(ErrorCode::permission_denied,
                        "{} cannot be written; give it and its folder to the user that Weft runs as", file);
        case SQLITE_BUSY:
            return fail(ErrorCode::unavailable, "{} is locked by another program; close that", file);
        case SQLITE_FULL: return fail(ErrorCode::io_error, "{}: the disk is full; free some space", file);
        default: return fail(ErrorCode::io_error, "{}: {}", file, cause);
    }
}

Failure last_failure(sqlite3* database) {
    return failure_of(sqlite3_errcode(database), sqlite3_db_filename(database, "main"),
                      sqlite3_errmsg(database));
}

int bind_parameter(sqlite3_stmt* statement, int position, const Parameter& parameter) {
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
        return sqlite3_bind_int64(statement, position, *number);
    }
    // A null pointer would bind NULL.
    if (const auto* blob = std::get_if<Blob>(&parameter)) {
        return sqlite3_bind_blob64(statement, position, blob->bytes.empty() ? "" : blob->bytes.data(),
                                   blob->bytes.size(), SQLITE_TRANSIENT);
    }
    const std::string_view text = std::get<std::string_view>(parameter);
    return sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_TRANSIENT, SQLITE_UTF8);
}

}  // namespace

Failure damaged(std::string_view file) {
    return fail(ErrorCode::io_error, "{} {}", file, damage_advice);
}

void remove_database(const std::filesystem::path& file) {
    std::error_code ignored;
    for (const char* ending : file_endings) std::filesystem::remove(file.native() + ending, ignored);
}

Result<> move_database(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code error;
    if (exists(from, error)) remove_database(to);
    for (const char* ending : file_endings) {
        std::filesystem::rename(from.native() + ending, to.native() + ending, error);
        if (error && error != std::errc::no_such_file_or_directory)
            return fail_with_errno(error.value(),
                                   fmt::format("cannot set {}{} aside", from.native(), ending));
    }
    return {};
}

bool is_damage(const Error& error) {
    return error.code == ErrorCode::io_error && error.message.ends_with(damage_advice);
}

bool was_emptied(const std::filesystem::path& file) {
    std::error_code ignored;
    return std::filesystem::file_size(file, ignored) == 0;
}

void Statement::Finalizer::operator()(sqlite3_stmt* handle) const {
    sqlite3_finalize(handle);
}

Result<> Statement::bind(std::initializer_list<Parameter> parameters) {
    sqlite3_reset(handle_.get());
    int position = 0;
    for (const Parameter& parameter : parameters) {
        if (bind_parameter(handle_.get(), ++position, parameter) != SQLITE_OK) {
            return last_failure(sqlite3_db_handle(handle_.get()));
        }
    }
    return {};
}

Result<> Statement::run(std::initializer_list<Parameter> parameters) {
    WEFT_TRY(bind(parameters));
    for (bool more = true; more;) more = WEFT_TRY(next_row());
    return {};
}

Result<bool> Statement::next_row() {
    const int status = sqlite3_step(handle_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) return last_failure(sqlite3_db_handle(handle_.get()));
    return status == SQLITE_ROW;
}

std::optional<std::int64_t> Statement::integer(int column) const {
    if (sqlite3_column_type(handle_.get(), column) != SQLITE_INTEGER) return std::nullopt;
    return sqlite3_column_int64(handle_.get(), column);
}

std::optional<std::string_view> Statement::text(int column) const {
    if (sqlite3_column_type(handle_.get(), column) != SQLITE_TEXT) return std::nullopt;
    const auto* letters = reinterpret_cast<const char*>(sqlite3_column_text(handle_.get(), column));
    return std::string_view{letters, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

std::optional<std::string_view> Statement::blob(int column) const {
    if (sqlite3_column_type(handle_.get(), column) != SQLITE_BLOB) return std::nullopt;
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
    return std::string_view{bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

void Database::Closer::operator()(sqlite3* handle) const {
    sqlite3_close_v2(handle);
}

Result<Database> Database::open(const std::filesystem::path& file) {
    sqlite3* handle = nullptr;
    int status = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    Database database{handle};  // even a failed open leaves a handle to close
    // SQLite falls back to reading only, which would put the failure off until the first write.
    if (status == SQLITE_OK && sqlite3_db_readonly(handle, "main") != 0) status = SQLITE_READONLY;
    if (status != SQLITE_OK) return failure_of(status, file.native(), sqlite3_errstr(status));
    sqlite3_busy_timeout(handle, busy_wait_ms);
    return database;
}

Result<Database> Database::open_to_read(const std::filesystem::path& file) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
    Database database{handle};
    if (status != SQLITE_OK)
        return fail_with_errno(sqlite3_system_errno(handle), "cannot read " + file.native());
    for (const int feature :
         {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
        sqlite3_db_config(handle, feature, 0, nullptr);
    }
    sqlite3_busy_timeout(handle, busy_wait_ms);
    return database;
}

Result<> Database::execute(std::string_view statements) {
    if (sqlite3_exec(handle_.get(), std::string{statements}.c_str(), nullptr, nullptr, nullptr) !=
        SQLITE_OK) {
        return last_failure(handle_.get());
    }
    return {};
}

Result<Statement> Database::prepare(std::string_view statement) {
    sqlite3_stmt* handle = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), std::string{statement}.c_str(), -1, &handle, nullptr) !=
        SQLITE_OK) {
        return last_failure(handle_.get());
    }
    return Statement{handle};
}

Result<std::int64_t> Database::query_integer(std::string_view statement) {
    Statement query = WEFT_TRY(prepare(statement));
    const bool has_row = WEFT_TRY(query.next_row());
    if (const auto number = has_row ? query.integer(0) : std::nullopt) return *number;
    return fail(ErrorCode::not_found, "{}: \"{}\" gave no number", file_name(), statement);
}

Result<> Database::check_integrity() {
    Statement check = WEFT_TRY(prepare("PRAGMA integrity_check(1)"));
    const bool has_row = WEFT_TRY(check.next_row());
    if (!has_row || check.text(0) != "ok") return damaged(file_name());
    return {};
}

std::string_view Database::file_name() const {
    return sqlite3_db_filename(handle_.get(), "main");
}

Result<Transaction> Transaction::begin(Database& database) {
    WEFT_TRY(database.execute("BEGIN IMMEDIATE"));
    return Transaction{database};
}

Transaction::~Transaction() {
    // This fails only where SQLite has already rolled back by itself.
    if (database_) std::ignore = database_->execute("ROLLBACK");
}

Result<> Transaction::commit() {
    WEFT_TRY(database_->execute("COMMIT"));
    database_ = nullptr;
    return {};
}

}  // namespace weft::store
