#include "archive/history_file.hpp"

#include <algorithm>
#include <array>

#include "store/schema.hpp"

namespace weft::archive {
namespace {

constexpr auto history_migrations = std::to_array<std::string_view>({
    R"(CREATE TABLE layouts (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL);
       CREATE INDEX layouts_by_checksum ON layouts (checksum);
       CREATE TABLE images (
           id INTEGER PRIMARY KEY,
           chain INTEGER NOT NULL,
           tier INTEGER NOT NULL,
           first_sweep INTEGER NOT NULL,
           last_sweep INTEGER NOT NULL,
           start_ms INTEGER NOT NULL,
           end_ms INTEGER NOT NULL,
           topology INTEGER NOT NULL,
           memberships INTEGER NOT NULL,
           bytes INTEGER NOT NULL
       );
       CREATE INDEX images_by_chain ON images (chain);
       CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL))",
});

// Small pages leave little unused behind each block.
constexpr store::Schema history_schema{
    .application_id = 0x57'66'74'48,  // "WftH"
    .migrations = history_migrations,
    .first_pragmas = "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL"};

// An image's header is at this times its row, and its blocks follow.
constexpr std::int64_t block_ids_per_image = 1 << 16;
constexpr std::int64_t last_row = 1LL << 40;

constexpr std::string_view select_entries =
    "SELECT id, chain, tier, first_sweep, last_sweep, start_ms, end_ms, topology, memberships, bytes FROM "
    "images ";

std::optional<Entry> entry_in(const store::Statement& row) {
    std::array<std::int64_t, 10> cells{};
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells.at(column) = row.integer(static_cast<int>(column)).value_or(-1);
    }
    if (std::ranges::min(cells) < 0) return std::nullopt;
    const auto [id, chain, tier, first, last, start_ms, end_ms, topology, memberships, bytes] = cells;
    const std::optional<WallTime> start = time_from_milliseconds(start_ms);
    const std::optional<WallTime> end = time_from_milliseconds(end_ms);
    if (id > last_row || tier == 0 || tier > std::ssize(stored_tiers) || first > last || !start || !end)
        return std::nullopt;
    return Entry{.tier = static_cast<Tier>(tier),
                 .sweeps = {history::ImageId{first}, history::ImageId{last}},
                 .start = *start,
                 .end = *end,
                 .row = id,
                 .chain = chain,
                 .topology = topology,
                 .memberships = memberships,
                 .bytes = static_cast<std::uint64_t>(bytes)};
}

std::int64_t stored(history::ImageId id) {
    return static_cast<std::int64_t>(id.value());
}

Failure cannot_be_stored() {
    return fail(ErrorCode::invalid_argument,
                "an image cannot be stored, as its ids, times or size make no sense");
}

Failure no_longer_kept(const Entry& entry) {
    return fail(ErrorCode::expired, "image {} has just been dropped from the history; ask again",
                to_string(entry.sweeps));
}

}  // namespace

Result<HistoryFile> HistoryFile::open_to_write(const std::filesystem::path& path) {
    store::Database database = WEFT_TRY(store::open_with_schema(path, history_schema));
    // A commit then outlives the process at once, and a power cut soon after, without a sync for each image.
    WEFT_TRY(database.execute(
        "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0; PRAGMA secure_delete = OFF"));
    return HistoryFile{std::move(database)};
}

Result<HistoryFile> HistoryFile::open_to_read(const std::filesystem::path& path) {
    store::Database database = WEFT_TRY(store::Database::open_to_read(path));
    WEFT_TRY(database.execute("BEGIN"));
    const Result<std::size_t> version = store::migrations_done(database, history_schema);
    if (version ? *version == 0 : version.error().code == ErrorCode::invalid_argument) {
        return fail(ErrorCode::invalid_argument, "{} is not a history of Weft's", path.native());
    }
    if (!version) return fail(version.error());
    return HistoryFile{std::move(database)};
}

Result<store::Statement> HistoryFile::query(std::string_view sql,
                                            std::initializer_list<store::Parameter> parameters) {
    Result<store::Statement> statement = database_.prepare(sql);
    // Our statements are sound, so if one does not compile, a table or a column has gone.
    if (!statement && statement.error().message.find("no such") != std::string::npos) return damaged();
    if (statement) WEFT_TRY(statement->bind(parameters));
    return statement;
}

Result<> HistoryFile::run(std::string_view sql, std::initializer_list<store::Parameter> parameters) {
    return WEFT_TRY(query(sql, {})).run(parameters);
}

Result<std::string> HistoryFile::only_blob(store::Statement statement, Failure if_none) const {
    if (!WEFT_TRY(statement.next_row())) return if_none;
    if (const auto bytes = statement.blob(0)) return std::string{*bytes};
    return damaged();
}

Result<std::vector<Entry>> HistoryFile::read_entries(store::Statement statement) const {
    std::vector<Entry> entries;
    for (bool more = WEFT_TRY(statement.next_row()); more;) {
        std::optional<Entry> entry = entry_in(statement);
        if (!entry) return damaged();
        entries.push_back(*std::move(entry));
        more = WEFT_TRY(statement.next_row());
    }
    return entries;
}

Result<std::vector<Entry>> HistoryFile::entries() {
    return read_entries(WEFT_TRY(query(fmt::format("{} ORDER BY id", select_entries), {})));
}

Result<std::vector<Entry>> HistoryFile::chain_to(const Entry& entry) {
    const std::string sql = fmt::format("{} WHERE chain = ? AND id <= ? ORDER BY id", select_entries);
    std::vector<Entry> chain = WEFT_TRY(read_entries(WEFT_TRY(query(sql, {entry.chain, entry.row}))));
    if (chain.empty() || chain.back().sweeps != entry.sweeps) return no_longer_kept(entry);
    if (chain.front().row != entry.chain) return damaged();
    return chain;
}

Result<std::string> HistoryFile::layout(std::int64_t id) {
    return only_blob(WEFT_TRY(query("SELECT data FROM layouts WHERE id = ?", {id})), damaged());
}

Result<std::string> HistoryFile::header(const Entry& entry) {
    constexpr std::string_view sql =
        "SELECT (SELECT data FROM blocks WHERE id = ?) FROM images WHERE id = ? AND last_sweep = ?";
    return only_blob(
        WEFT_TRY(query(sql, {entry.row * block_ids_per_image, entry.row, stored(entry.sweeps.last)})),
        no_longer_kept(entry));
}

Result<std::string> HistoryFile::block(const Entry& entry, std::size_t number) {
    const std::int64_t id = entry.row * block_ids_per_image + 1 + static_cast<std::int64_t>(number);
    return only_blob(WEFT_TRY(query("SELECT data FROM blocks WHERE id = ?", {id})), damaged());
}

Result<EncodedImage> HistoryFile::image(const Entry& entry) {
    EncodedImage image;
    image.header = WEFT_TRY(header(entry));
    image.topology = WEFT_TRY(layout(entry.topology));
    image.memberships = WEFT_TRY(layout(entry.memberships));
    const std::optional<Header> heading = decode_header(image.header);
    if (!heading) return damaged();
    while (image.blocks.size() * ports_per_block < heading->ports) {
        image.blocks.push_back(WEFT_TRY(block(entry, image.blocks.size())));
    }
    return image;
}

Result<std::uint64_t> HistoryFile::bytes_in_use() {
    const std::int64_t pages = WEFT_TRY(database_.query_integer("PRAGMA page_count"));
    const std::int64_t unused = WEFT_TRY(database_.query_integer("PRAGMA freelist_count"));
    return (pages - unused) * WEFT_TRY(database_.query_integer("PRAGMA page_size"));
}

Result<std::int64_t> HistoryFile::add_layout(std::string_view bytes) {
    std::int64_t checksum = 0;  // a zstd frame ends in one
    for (const char byte : bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 4))) {
        checksum = checksum << 8 | static_cast<std::uint8_t>(byte);
    }
    const store::Blob data{bytes};
    store::Statement same =
        WEFT_TRY(query("SELECT id FROM layouts WHERE checksum = ? AND data = ?", {checksum, data}));
    if (WEFT_TRY(same.next_row())) return same.integer(0).value_or(0);
    WEFT_TRY(run("INSERT INTO layouts (checksum, data) VALUES (?, ?)", {checksum, data}));
    return database_.query_integer("SELECT last_insert_rowid()");
}

Result<Entry> HistoryFile::add(Tier tier, const EncodedImage& image, std::optional<std::int64_t> chain) {
    const std::optional<Header> heading = decode_header(image.header);
    if (!heading || std::ssize(image.blocks) >= block_ids_per_image) return cannot_be_stored();
    store::Transaction transaction = WEFT_TRY(store::Transaction::begin(database_));
    Entry entry{.tier = tier,
                .sweeps = heading->image.sweeps(),
                .start = heading->image.start,
                .end = heading->image.end};
    entry.topology = WEFT_TRY(add_layout(image.topology));
    entry.memberships = WEFT_TRY(add_layout(image.memberships));
    entry.row = WEFT_TRY(database_.query_integer("SELECT coalesce(max(id), 0) + 1 FROM images"));
    entry.chain = chain.value_or(entry.row);

    store::Statement insert = WEFT_TRY(query("INSERT OR REPLACE INTO blocks VALUES (?, ?)", {}));
    std::int64_t id = entry.row * block_ids_per_image;
    WEFT_TRY(insert.run({id, store::Blob{image.header}}));
    entry.bytes = image.header.size();
    for (const std::string& bytes : image.blocks) {
        WEFT_TRY(insert.run({++id, store::Blob{bytes}}));
        entry.bytes += bytes.size();
    }
    WEFT_TRY(run("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 {entry.row, entry.chain, static_cast<std::int64_t>(tier), stored(entry.sweeps.first),
                  stored(entry.sweeps.last), to_milliseconds(entry.start), to_milliseconds(entry.end),
                  entry.topology, entry.memberships, static_cast<std::int64_t>(entry.bytes)}));
    // One row that cannot be read back would make the whole file count as damaged.
    const std::string sql = fmt::format("{} WHERE id = ?", select_entries);
    if (!read_entries(WEFT_TRY(query(sql, {entry.row})))) return cannot_be_stored();
    WEFT_TRY(transaction.commit());
    return entry;
}

Result<> HistoryFile::remove_chain(std::int64_t chain) {
    store::Transaction transaction = WEFT_TRY(store::Transaction::begin(database_));
    const std::string sql = fmt::format("{} WHERE chain = ?", select_entries);
    for (const Entry& entry : WEFT_TRY(read_entries(WEFT_TRY(query(sql, {chain}))))) {
        WEFT_TRY(run("DELETE FROM blocks WHERE id >= ? AND id < ?",
                     {entry.row * block_ids_per_image, (entry.row + 1) * block_ids_per_image}));
    }
    WEFT_TRY(run("DELETE FROM images WHERE chain = ?", {chain}));
    WEFT_TRY(
        run("DELETE FROM layouts WHERE id NOT IN (SELECT topology FROM images UNION SELECT memberships FROM "
            "images)",
            {}));
    return transaction.commit();
}

Result<> HistoryFile::give_back_space() {
    // In steps, so that the log stays small when a limit is lowered by much.
    for (bool more = true; more;) {
        const std::int64_t before = WEFT_TRY(database_.query_integer("PRAGMA freelist_count"));
        WEFT_TRY(database_.execute("PRAGMA incremental_vacuum(16384)"));
        const std::int64_t after = WEFT_TRY(database_.query_integer("PRAGMA freelist_count"));
        more = after > 0 && after < before;
    }
    return database_.execute("PRAGMA wal_checkpoint(PASSIVE)");
}

Result<> HistoryFile::make_self_contained() {
    return database_.execute("PRAGMA journal_mode = DELETE");
}

}  // namespace weft::archive
