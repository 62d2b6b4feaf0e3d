#include "archive/history_file.hpp"

#include <algorithm>
#include <array>

#include "base/secret_key.hpp"
#include "store/salvage.hpp"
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
    R"(ALTER TABLE images ADD COLUMN route_base INTEGER NOT NULL DEFAULT 0;
       ALTER TABLE images ADD COLUMN route_changes INTEGER NOT NULL DEFAULT 0;
       ALTER TABLE images ADD COLUMN is_steady INTEGER NOT NULL DEFAULT 0;
       ALTER TABLE images ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0)",
});

// Small pages leave little unused behind each block.
constexpr store::Schema history_schema{
    .application_id = 0x57'66'74'48,  // "WftH"
    .migrations = history_migrations,
    .first_pragmas = "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL"};

// An image's header is at this times its row, and its blocks follow.
constexpr std::int64_t block_ids_per_image = 1 << 16;
constexpr std::int64_t last_row = 1LL << 40;

using Cells = std::array<std::int64_t, 13>;  // of a row of `images`, before its checksum

// Never 0, which is that of the rows of format 1.
std::int64_t checksum_of(const Cells& cells) {
    return static_cast<std::int64_t>(digest_of(fmt::format("{}", fmt::join(cells, " "))) >> 33) + 1;
}

std::optional<Entry> entry_in(const store::Statement& row) {
    Cells cells{};
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells.at(column) = row.integer(static_cast<int>(column)).value_or(-1);
    }
    const std::optional<std::int64_t> checksum = row.integer(std::tuple_size_v<Cells>);
    if (std::ranges::min(cells) < 0 || (checksum != 0 && checksum != checksum_of(cells))) return std::nullopt;
    const auto [id, chain, tier, first, last, start_ms, end_ms, topology, memberships, bytes, route_base,
                route_changes, is_steady] = cells;
    const std::optional<WallTime> start = time_from_milliseconds(start_ms);
    const std::optional<WallTime> end = time_from_milliseconds(end_ms);
    if (id > last_row || tier == 0 || tier > std::ssize(stored_tiers) || first > last || !start || !end ||
        *end <= *start)
        return std::nullopt;
    return Entry{.tier = static_cast<Tier>(tier),
                 .sweeps = {history::ImageId{first}, history::ImageId{last}},
                 .start = *start,
                 .end = *end,
                 .is_steady = is_steady != 0 && checksum != 0,
                 .row = id,
                 .chain = chain,
                 .layouts = {topology, memberships, route_base, route_changes},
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
    Result<std::size_t> version = store::migrations_done(database, history_schema);
    const bool is_cut_short = !version && store::is_damage(version.error());
    if (is_cut_short) {
        // SQLite then takes a file that is shorter than its header says.
        WEFT_TRY(database.execute("PRAGMA writable_schema = ON"));
        version = store::migrations_done(database, history_schema);
    }
    if (version ? *version == 0 : version.error().code == ErrorCode::invalid_argument) {
        return fail(ErrorCode::invalid_argument, "{} is not a history of Weft's", path.native());
    }
    if (!version) return fail(version.error());
    HistoryFile file{std::move(database)};
    file.has_format_1_ = *version == 1;
    file.is_cut_short_ = is_cut_short;
    return file;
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

Result<store::Statement> HistoryFile::rows_from(std::int64_t first, std::int64_t last) {
    return query(fmt::format("SELECT id, chain, tier, first_sweep, last_sweep, start_ms, end_ms, topology, "
                             "memberships, bytes, {} FROM images WHERE id BETWEEN ? AND ? ORDER BY id",
                             has_format_1_ ? "0, 0, 0, 0" : "route_base, route_changes, is_steady, checksum"),
                 {first, last});
}

// A row of format 1 has no checksum, but its header has.
bool HistoryFile::is_believable(const Entry& entry) {
    if (entry.is_steady) return true;
    const std::optional<Header> found = decode_header(header(entry).value_or(""));
    return found && found->image.sweeps() == entry.sweeps && found->image.start == entry.start &&
           found->image.end == entry.end;
}

Result<Listing> HistoryFile::list_rows(std::int64_t first, std::int64_t last) {
    constexpr std::size_t most_losses = 1024;
    Listing listing;
    history::ImageId last_sweep;
    store::Statement rows = WEFT_TRY(rows_from(first, last));
    for (std::int64_t next = first; listing.unlisted_after.size() < most_losses;) {
        const Result<bool> has_row = rows.next_row();
        if (has_row == false) break;
        if (!has_row && !store::is_damage(has_row.error())) return fail(has_row.error());
        if (const auto entry = has_row ? entry_in(rows) : std::nullopt;
            entry && entry->row >= next && is_believable(*entry)) {
            next = entry->row + 1;
            last_sweep = std::max(last_sweep, entry->sweeps.last);
            listing.entries.push_back(*entry);
            continue;
        }
        listing.unlisted_after.push_back(last_sweep);
        if (has_row) continue;
        const auto readable = store::first_readable_row(next, last, [&](std::int64_t row) {
            Result<store::Statement> rest = rows_from(row, last);
            return rest && rest->next_row();
        });
        if (!readable) break;
        rows = WEFT_TRY(rows_from(next = *readable, last));
    }
    return listing;
}

Result<> HistoryFile::list_losses(std::vector<history::ImageId>& losses) {
    if (WEFT_TRY(database_.query_integer("SELECT count(*) FROM sqlite_schema WHERE name = 'losses'")) == 0)
        return {};
    store::Statement rows = WEFT_TRY(query("SELECT after_sweep FROM losses", {}));
    while (WEFT_TRY(rows.next_row())) losses.emplace_back(rows.integer(0).value_or(0));
    return {};
}

Result<Listing> HistoryFile::list() {
    Listing listing = WEFT_TRY(list_rows(0, last_row));
    const Result<> outcome = list_losses(listing.unlisted_after);
    if (!outcome && !store::is_damage(outcome.error())) return fail(outcome.error());
    if (!outcome) listing.unlisted_after.emplace_back();
    return listing;
}

Result<Listing> HistoryFile::chain_to(const Entry& entry) {
    Listing chain = WEFT_TRY(list_rows(entry.chain, entry.row));
    std::erase_if(chain.entries, [&](const Entry& other) { return other.chain != entry.chain; });
    if (!chain.entries.empty() && chain.entries.back().sweeps == entry.sweeps) return chain;
    return chain.unlisted_after.empty() && entry.chain <= entry.row ? no_longer_kept(entry) : damaged();
}

Result<std::string> HistoryFile::layout(std::int64_t id) {
    return only_blob(WEFT_TRY(query("SELECT data FROM layouts WHERE id = ?", {id})), damaged());
}

// The checksum comes from the index, since the row may be what is damaged.
Result<std::string> HistoryFile::copy_of_layout(std::int64_t id) {
    constexpr std::string_view sql =
        "SELECT data FROM layouts WHERE id != ?1 AND checksum = "
        "(SELECT checksum FROM layouts INDEXED BY layouts_by_checksum WHERE +id = ?1)";
    return only_blob(WEFT_TRY(query(sql, {id})), damaged());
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

Result<std::uint64_t> HistoryFile::bytes_in_use() {
    const std::int64_t pages = WEFT_TRY(database_.query_integer("PRAGMA page_count"));
    const std::int64_t unused = WEFT_TRY(database_.query_integer("PRAGMA freelist_count"));
    return (pages - unused) * WEFT_TRY(database_.query_integer("PRAGMA page_size"));
}

// A month of images may rest on one layout, so one that is used again gets a copy.
Result<std::int64_t> HistoryFile::add_layout(std::string_view bytes) {
    if (bytes.empty()) return 0;
    std::int64_t checksum = 0;  // a zstd frame ends in one
    for (const char byte : bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 4))) {
        checksum = checksum << 8 | static_cast<std::uint8_t>(byte);
    }
    const store::Blob data{bytes};
    store::Statement same = WEFT_TRY(
        query("SELECT min(id), count(*) FROM layouts WHERE checksum = ? AND data = ?", {checksum, data}));
    WEFT_TRY(same.next_row());
    if (same.integer(1) < 2)
        WEFT_TRY(run("INSERT INTO layouts (checksum, data) VALUES (?, ?)", {checksum, data}));
    if (const std::optional<std::int64_t> id = same.integer(0)) return *id;
    return database_.query_integer("SELECT last_insert_rowid()");
}

Result<Entry> HistoryFile::add(Tier tier, const EncodedImage& image, std::optional<std::int64_t> chain) {
    const std::optional<Header> heading = decode_header(image.header);
    if (!heading || std::ssize(image.blocks) >= block_ids_per_image) return cannot_be_stored();
    store::Transaction transaction = WEFT_TRY(store::Transaction::begin(database_));
    Entry entry{.tier = tier,
                .sweeps = heading->image.sweeps(),
                .start = heading->image.start,
                .end = heading->image.end,
                .is_steady = image.is_steady};
    Layouts& layouts = entry.layouts;
    layouts.topology = WEFT_TRY(add_layout(image.topology));
    layouts.memberships = WEFT_TRY(add_layout(image.memberships));
    layouts.route_base = WEFT_TRY(add_layout(image.routes.base));
    layouts.route_changes = WEFT_TRY(add_layout(image.routes.changes));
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
    const Cells cells{entry.row,
                      entry.chain,
                      static_cast<std::int64_t>(tier),
                      stored(entry.sweeps.first),
                      stored(entry.sweeps.last),
                      to_milliseconds(entry.start),
                      to_milliseconds(entry.end),
                      layouts.topology,
                      layouts.memberships,
                      static_cast<std::int64_t>(entry.bytes),
                      layouts.route_base,
                      layouts.route_changes,
                      entry.is_steady ? 1 : 0};
    WEFT_TRY(std::apply(
        [&](auto... cell) {
            return run("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {cell..., checksum_of(cells)});
        },
        cells));
    // One row that cannot be read back would make the whole file count as damaged.
    if (WEFT_TRY(list_rows(entry.row, entry.row)).entries.empty()) return cannot_be_stored();
    WEFT_TRY(transaction.commit());
    return entry;
}

// No other file has the table, since a longer schema is one more page without which nothing can be read.
Result<> HistoryFile::add_loss(history::ImageId after) {
    WEFT_TRY(database_.execute("CREATE TABLE IF NOT EXISTS losses (after_sweep INTEGER NOT NULL)"));
    return run("INSERT INTO losses VALUES (?)", {stored(after)});
}

Result<> HistoryFile::remove_chain(std::int64_t chain) {
    store::Transaction transaction = WEFT_TRY(store::Transaction::begin(database_));
    store::Statement rows =
        WEFT_TRY(query("SELECT id FROM images WHERE chain = ? AND id BETWEEN 0 AND ?", {chain, last_row}));
    while (WEFT_TRY(rows.next_row())) {
        const std::int64_t first = rows.integer(0).value_or(0) * block_ids_per_image;
        WEFT_TRY(run("DELETE FROM blocks WHERE id >= ? AND id < ?", {first, first + block_ids_per_image}));
    }
    WEFT_TRY(run("DELETE FROM images WHERE chain = ?", {chain}));
    WEFT_TRY(run(R"(DELETE FROM layouts WHERE checksum NOT IN (SELECT checksum FROM layouts WHERE id IN (
                        SELECT topology FROM images UNION SELECT memberships FROM images UNION
                        SELECT route_base FROM images UNION SELECT route_changes FROM images)))",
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
