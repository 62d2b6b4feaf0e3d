#include "store/schema.hpp"

namespace weft::store {

Result<std::size_t> migrations_done(Database& database, const Schema& schema) {
    const std::int64_t application_id = WEFT_TRY(database.query_integer("PRAGMA application_id"));
    const std::int64_t version = WEFT_TRY(database.query_integer("PRAGMA user_version"));
    const std::int64_t objects = WEFT_TRY(database.query_integer("SELECT count(*) FROM sqlite_schema"));
    if (application_id == 0 && version == 0 && objects == 0) return 0;
    if (application_id != schema.application_id || version < 0) {
        return fail(ErrorCode::invalid_argument, "{} is another program's database; move it away",
                    database.file_name());
    }
    if (version > std::ssize(schema.migrations)) {
        return fail(ErrorCode::unsupported,
                    "{} is from a newer Weft (format {}, and this one knows {}); upgrade Weft, or move the "
                    "file away to start afresh",
                    database.file_name(), version, schema.migrations.size());
    }
    return static_cast<std::size_t>(version);
}

Result<> bring_up_to_date(Database& database, const Schema& schema) {
    const std::size_t done = WEFT_TRY(migrations_done(database, schema));
    if (done == 0) WEFT_TRY(database.execute(schema.first_pragmas));
    WEFT_TRY(database.execute(fmt::format("{}; PRAGMA synchronous = FULL", schema.pragmas)));
    if (done == schema.migrations.size()) return {};

    Transaction transaction = WEFT_TRY(Transaction::begin(database));
    for (const std::string_view migration : schema.migrations.subspan(done))
        WEFT_TRY(database.execute(migration));
    WEFT_TRY(database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                          schema.application_id, schema.migrations.size())));
    return transaction.commit();
}

Result<Database> open_with_schema(const std::filesystem::path& file, const Schema& schema) {
    Database database = WEFT_TRY(Database::open(file));
    WEFT_TRY(bring_up_to_date(database, schema));
    return database;
}

}  // namespace weft::store
