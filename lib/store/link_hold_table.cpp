// A row for each port of a hold: its own first, and then its far ends.
#include "store/state_store.hpp"

namespace weft::store {
namespace {

using fabric::HoldKind;

std::optional<fabric::HeldPort> held_port_in_row(const Statement& row) {
    const Result<Guid> node = parse_guid(row.text(4).value_or(""));
    const std::int64_t number = row.integer(5).value_or(-1);
    if (!node || number < 0 || number >= wire::no_route.value()) return std::nullopt;
    return fabric::HeldPort{.id = {*node, PortNumber{number}},
                            .guid = parse_guid(row.text(6).value_or("")).value_or(Guid{}),
                            .name = std::string{row.text(7).value_or("")},
                            .is_switch = row.integer(8) != 0};
}

}  // namespace

Result<fabric::LinkHolds> StateStore::load_link_holds() {
    Statement rows = WEFT_TRY(database_.prepare(
        "SELECT hold, kind, who, unix_nanoseconds, node_guid, port_number, port_guid, name, is_switch "
        "FROM link_holds ORDER BY sequence"));
    fabric::LinkHolds holds;
    std::optional<std::int64_t> last_hold;
    while (WEFT_TRY(rows.next_row())) {
        const std::optional<HoldKind> kind = fabric::stored_hold_kind(rows.text(1).value_or(""));
        const std::optional<fabric::HeldPort> port = held_port_in_row(rows);
        // To pass over the row could let a host back in that was fenced.
        if (!kind || !port || !rows.integer(0)) return damaged(database_.file_name());
        if (std::exchange(last_hold, rows.integer(0)) == rows.integer(0)) {
            holds.back().far_ends.push_back(*port);
        } else {
            holds.push_back({.kind = *kind,
                             .port = *port,
                             .requested_by = std::string{rows.text(2).value_or("")},
                             .since = WallTime{Duration{rows.integer(3).value_or(0)}}});
        }
    }
    return holds;
}

Result<> StateStore::save_link_holds(const fabric::LinkHolds& holds) {
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    WEFT_TRY(database_.execute("DELETE FROM link_holds"));
    Statement save =
        WEFT_TRY(database_.prepare("INSERT INTO link_holds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"));
    std::int64_t number = 0;
    for (const fabric::LinkHold& hold : holds) {
        ++number;
        const auto save_port = [&](const fabric::HeldPort& port) {
            return save.run({number, to_string(hold.kind), hold.requested_by,
                             hold.since.time_since_epoch().count(), to_string(port.id.node),
                             port.id.number.value(), to_string(port.guid), port.name,
                             port.is_switch ? 1 : 0});
        };
        WEFT_TRY(save_port(hold.port));
        for (const fabric::HeldPort& far_end : hold.far_ends) WEFT_TRY(save_port(far_end));
    }
    return transaction.commit();
}

}  // namespace weft::store
