#include "state/log_storage.hpp"

#include <algorithm>

#include "state/codec.hpp"
#include "state/schema_4.hpp"

namespace weft::state {
namespace {

using store::Blob;
using store::Statement;

std::int64_t as_column(auto id) {
    return static_cast<std::int64_t>(id.value());
}

// ErrorCode::invalid_argument for damage.
Result<> replay(store::StateStore& store, wire::LogWriter writer, StoredLog& log) {
    WEFT_TRY(read_schema_4(store, writer, log));
    WEFT_TRY(store.for_each_row("documents", "ORDER BY name DESC", [&](const Statement& row) -> Result<> {
        if (row.text(0) == "snapshot") {
            log.state = WEFT_TRY(decode<State>(row.blob(1).value_or("")));
        } else {
            log.known_files = WEFT_TRY(decode<KnownFiles>(row.blob(1).value_or("")));
        }
        return {};
    }));
    return store.for_each_row("log_commands", "ORDER BY log_index", [&](const Statement& row) -> Result<> {
        log.state = WEFT_TRY(after(log.state, WEFT_TRY(decode<Entry>(row.blob(1).value_or("")))));
        ++log.commands;
        return {};
    });
}

Result<> save_document(store::Database& database, std::string_view name, const std::string& body) {
    return WEFT_TRY(database.prepare("REPLACE INTO documents VALUES (?, ?)")).run({name, Blob{body}});
}

}  // namespace

Result<StoredLog> load_log(store::StateStore& store, wire::LogWriter writer) {
    StoredLog log;
    const Result<> replayed = replay(store, writer, log);
    if (!replayed && replayed.error().code != ErrorCode::invalid_argument) return fail(replayed.error());
    if (!replayed) store.note_damage();
    log.needs_snapshot = log.needs_snapshot || !replayed;
    return log;
}

Result<> save_log(store::StateStore& store, const LogWrite& write) {
    return store.write([&](store::Database& database) -> Result<> {
        Statement insert = WEFT_TRY(database.prepare("REPLACE INTO log_audit VALUES (?, ?, ?)"));
        for (const Audit& audit : write.trail) {
            WEFT_TRY(insert.run(
                {as_column(audit.position.index), as_column(audit.position.writer), Blob{encode(audit)}}));
        }
        if (write.known_files) WEFT_TRY(save_document(database, "known files", encode(*write.known_files)));
        if (write.snapshot) {
            WEFT_TRY(save_document(database, "snapshot", encode(*write.snapshot)));
            return database.execute(
                fmt::format("{}; DELETE FROM log_commands; DELETE FROM log_audit WHERE log_index <= "
                            "(SELECT log_index FROM log_audit ORDER BY log_index DESC LIMIT 1 OFFSET {})",
                            drop_schema_4, most_audit_records));
        }
        insert = WEFT_TRY(database.prepare("REPLACE INTO log_commands VALUES (?, ?)"));
        for (const Entry& entry : write.entries)
            WEFT_TRY(insert.run(
                {as_column(entry.position.index), Blob{encode(Entry{entry.position, entry.command})}}));
        return {};
    });
}

Result<std::vector<Audit>> load_trail(store::StateStore& store, const Included& known, std::size_t most) {
    std::vector<Audit> trail;
    const std::string latest =
        fmt::format("ORDER BY log_index DESC LIMIT {}", std::min(most, most_audit_records));
    WEFT_TRY(store.for_each_row("log_audit", latest, [&](const Statement& row) {
        const LogPosition position{wire::LogWriter{row.integer(1).value_or(0)},
                                   wire::LogIndex{row.integer(0).value_or(0)}};
        if (!includes(known, position)) {
            trail.push_back(decode<Audit>(row.blob(2).value_or(""))
                                .value_or(Audit{.position = position, .what = "(this record is damaged)"}));
        }
        return Result<>{};
    }));
    std::ranges::reverse(trail);
    return trail;
}

}  // namespace weft::state
