// SQLite with owners and Results. Every call blocks, and a database belongs to one thread at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "base/ids.hpp"
#include "base/result.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace weft::store {

struct Blob {
    std::string_view bytes;
};

using Parameter = std::variant<std::int64_t, std::string_view, Blob>;

// The file's content is at fault, so trying again will not help.
Failure damaged(std::string_view file);
bool is_damage(const Error& error);
// SQLite would take such a file for a new one. Ask before it is first opened.
bool was_emptied(const std::filesystem::path& file);

// Of a closed database, with the files that SQLite keeps beside it. A move replaces what is at `to`.
Result<> move_database(const std::filesystem::path& from, const std::filesystem::path& to);
void remove_database(const std::filesystem::path& file);

// Must not outlive its database.
class Statement {
public:
    // Starts over with these parameters, and runs to the end.
    Result<> run(std::initializer_list<Parameter> parameters);
    // Starts over with these parameters, for next_row to follow.
    Result<> bind(std::initializer_list<Parameter> parameters);
    // False once there are no more rows.
    Result<bool> next_row();

    // Columns of the current row. SQLite lets a column hold any type, so each may be absent.
    std::optional<std::int64_t> integer(int column) const;
    std::optional<std::string_view> text(int column) const;  // valid until the next row
    std::optional<std::string_view> blob(int column) const;  // likewise
    Guid guid(int column) const { return parse_guid(text(column).value_or("")).value_or(Guid{}); }

private:
    friend class Database;
    struct Finalizer {
        void operator()(sqlite3_stmt* handle) const;
    };

    explicit Statement(sqlite3_stmt* handle) : handle_(handle) {}

    std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

class Database {
public:
    // Creates the file if there is none.
    static Result<Database> open(const std::filesystem::path& file);
    // Changes nothing, and runs no view or trigger, so the file may come from anyone.
    static Result<Database> open_to_read(const std::filesystem::path& file);

    Result<> execute(std::string_view statements);
    Result<Statement> prepare(std::string_view statement);
    Result<std::int64_t> query_integer(std::string_view statement);  // the first column of the first row
    // Reads the whole file, and fails if its structure is damaged.
    Result<> check_integrity();

    std::string_view file_name() const;

private:
    struct Closer {
        void operator()(sqlite3* handle) const;
    };

    explicit Database(sqlite3* handle) : handle_(handle) {}

    std::unique_ptr<sqlite3, Closer> handle_;
};

// Rolls back unless it was committed.
class Transaction {
public:
    static Result<Transaction> begin(Database& database);
    Transaction(Transaction&& other) noexcept : database_(std::exchange(other.database_, nullptr)) {}
    Transaction& operator=(Transaction&&) = delete;
    ~Transaction();

    Result<> commit();

private:
    explicit Transaction(Database& database) : database_(&database) {}

    Database* database_;  // null once there is nothing to roll back
};

}  // namespace weft::store
