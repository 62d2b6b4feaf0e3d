#include "state/schema_4.hpp"

#include "base/text.hpp"
#include "config/policy_file.hpp"

namespace weft::state {
namespace {

using policy::Origin;
using store::Statement;

std::string text_in(const Statement& row, int column) {
    return std::string{row.text(column).value_or("")};
}

Failure fail_as_damaged() {
    return fail(ErrorCode::invalid_argument, "a row makes no sense");
}

Result<config::Policy> policy_in(const Statement& row, int column) {
    Result<config::Policy> policy = config::parse_policy(text_in(row, column), "");
    return policy ? std::move(policy) : fail_as_damaged();
}

// It also notes what the files said at that revision.
Result<policy::Revision> revision_in(const Statement& row, KnownFiles& files) {
    policy::Revision revision{.number = static_cast<std::uint64_t>(row.integer(0).value_or(0))};
    for (const Origin origin : {Origin::adopted, Origin::files, Origin::api}) {
        if (row.text(1) == to_string(origin)) revision.origin = origin;
    }
    if (row.text(1) != to_string(revision.origin)) return fail_as_damaged();
    revision.base = WEFT_TRY(policy_in(row, 2));
    revision.edits.created = WEFT_TRY(policy_in(row, 3));
    revision.edits.amended = WEFT_TRY(policy_in(row, 4));
    revision.edits.deleted = WEFT_TRY(policy_in(row, 5));
    const bool was_undone = !text_in(row, 6).empty();
    files = {};
    if (was_undone || revision.origin == Origin::files)
        files.policy = WEFT_TRY(policy_in(row, was_undone ? 6 : 2));
    files.digest = files.policy ? policy::policy_digest(*files.policy) : 0;
    if (was_undone) revision.overruled_files = files.digest;
    return revision;
}

// A hold has a row for its own port, and then one for each far end.
Result<fabric::LinkHolds> read_holds(store::StateStore& store) {
    fabric::LinkHolds holds;
    std::optional<std::int64_t> last_hold;
    WEFT_TRY(store.for_each_row("link_holds", "ORDER BY sequence", [&](const Statement& row) -> Result<> {
        const std::optional<fabric::HoldKind> kind = fabric::stored_hold_kind(text_in(row, 2));
        if (!kind || !row.integer(1) || row.guid(5) == Guid{} || !row.integer(6)) return fail_as_damaged();
        const fabric::HeldPort port{
            {row.guid(5), PortNumber{*row.integer(6)}}, row.guid(7), text_in(row, 8), row.integer(9) != 0};
        if (std::exchange(last_hold, row.integer(1)) == row.integer(1)) {
            holds.back().far_ends.push_back(port);
        } else {
            holds.push_back(
                {*kind, port, {}, text_in(row, 3), WallTime{Duration{row.integer(4).value_or(0)}}});
        }
        return {};
    }));
    return holds;
}

}  // namespace

Result<> read_schema_4(store::StateStore& store, wire::LogWriter writer, StoredLog& log) {
    const auto append = [&](Command command) -> Result<> {
        log.state = WEFT_TRY(after(
            log.state, {{writer, wire::LogIndex{log.state.head.index.value() + 1}}, std::move(command)}));
        log.needs_snapshot = true;
        return {};
    };
    WEFT_TRY(store.for_each_row("audit_trail", "ORDER BY sequence", [&](const Statement& row) -> Result<> {
        WEFT_TRY(append({}));
        log.unsaved_trail.push_back(
            {log.state.head, WallTime{Duration{row.integer(1).value_or(0)}}, text_in(row, 2), text_in(row, 3),
             static_cast<std::uint64_t>(row.integer(4).value_or(0)), text_in(row, 5)});
        return {};
    }));

    Command rest;
    rest.holds = WEFT_TRY(read_holds(store));
    WEFT_TRY(store.for_each_row("name_pins", "", [&](const Statement& row) {
        // Nothing tells whether the port has been in a tenant, so any name that it has shown sticks.
        const std::string name = text_in(row, 1);
        if (row.guid(0) == Guid{} || name.empty()) return Result<>{};
        rest.cards.push_back(
            row.integer(2) == 1
                ? policy::Card{.port = row.guid(0), .host = name, .pin = policy::Pin::by_name}
                : policy::Card{.port = row.guid(0), .pin = policy::Pin::by_card, .claim = name});
        return Result<>{};
    }));
    if (!rest.holds->empty() || !rest.cards.empty()) WEFT_TRY(append(std::move(rest)));

    WEFT_TRY(store.for_each_row("policy_revisions", "ORDER BY number", [&](const Statement& row) -> Result<> {
        const policy::Revision revision = WEFT_TRY(revision_in(row, log.known_files));
        WEFT_TRY(append({.revision = patch_between(*log.state.revision, revision), .reads_files = true}));
        log.known_files.read_at = log.state.head;
        return {};
    }));
    // Of files that a master's policy had replaced, only the digest was kept.
    return store.for_each_row("provenance", "", [&](const Statement& row) {
        const std::uint64_t digest = parse_unsigned(text_in(row, 2)).value_or(log.known_files.digest);
        if (digest == 0) log.known_files.policy.reset();
        log.known_files.digest = digest;
        return Result<>{};
    });
}

}  // namespace weft::state
