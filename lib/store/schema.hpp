// Versioned database files. A file says what it is (application_id) and how many migrations it has had
// (user_version), so an older file is brought up to date and a newer or foreign one is left untouched.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "store/database.hpp"

namespace weft::store {

struct Schema {
    std::int32_t application_id = 0;
    std::span<const std::string_view> migrations;  // SQL, oldest first; a released one never changes
    std::string_view first_pragmas;                // those that take effect only in an empty file
    std::string_view pragmas = "PRAGMA journal_mode = WAL";
};

// The file's version, or 0 if it is empty. Fails if it is foreign, or newer than the schema.
Result<std::size_t> migrations_done(Database& database, const Schema& schema);

// All missing migrations are applied, or none. Commits are then on the disk when they return.
Result<> bring_up_to_date(Database& database, const Schema& schema);
Result<Database> open_with_schema(const std::filesystem::path& file, const Schema& schema);

}  // namespace weft::store
