#include "archive/route_codec.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "archive/rows.hpp"
#include "base/varint.hpp"

namespace weft::archive {
namespace {

using fabric::ForwardingTable;
using history::Exit;
using history::Routes;
using history::SwitchRoutes;

constexpr std::size_t longest_table = last_unicast_lid.value() + 1U;
constexpr std::size_t most_entries = 256U << 20;  // of all tables together

struct StoredSwitch {
    Guid node;
    std::size_t size = 0;
    std::string exits;  // of a base, the table; otherwise those that differ from it
    std::string former_exits;
};

constexpr auto switch_fields = [](auto& stored, const auto& field) {
    field("guid", stored.node);
    field("size", stored.size);
    field("exits", stored.exits);
    field("former_exits", stored.former_exits);
};

// Each LID is given by its distance from the one before.
std::string pack_exits(std::span<const Exit> exits) {
    std::string bytes;
    Lid last;
    for (const Exit exit : exits) {
        put_varint(bytes, exit.lid.value() - std::exchange(last, exit.lid).value());
        put_varint(bytes, exit.port.value());
    }
    return bytes;
}

std::vector<Exit> unpack_exits(std::string_view bytes) {
    std::vector<Exit> exits;
    for (std::size_t lid = 0; !bytes.empty();) {
        lid += std::min<std::uint64_t>(take_varint(bytes).value_or(longest_table), longest_table);
        const std::optional<std::uint64_t> port = take_varint(bytes);
        if (!port || lid >= longest_table) break;
        exits.push_back({Lid{lid}, PortNumber{*port}});
    }
    return exits;
}

std::string encode_base(const Routes& routes) {
    std::vector<StoredSwitch> rows;
    rows.reserve(routes.switches.size());
    for (const SwitchRoutes& one : routes.switches) {
        std::string exits(one.table->size(), '\0');
        std::ranges::transform(*one.table, exits.begin(),
                               [](PortNumber port) { return static_cast<char>(port.value()); });
        rows.push_back({one.node, one.table->size(), std::move(exits)});
    }
    TableWriter table;
    write_rows(table, "switches", rows, switch_fields);
    return table.finish();
}

std::string encode_changes(const Routes& routes, const Routes& base) {
    const ForwardingTable none;
    std::vector<StoredSwitch> rows;
    rows.reserve(routes.switches.size());
    for (const SwitchRoutes& one : routes.switches) {
        const SwitchRoutes* before = base.find(one.node);
        std::vector<Exit> exits;
        for (const Lid lid : fabric::lids_that_differ(before != nullptr ? *before->table : none, *one.table))
            exits.push_back({lid, fabric::exit_for(*one.table, lid)});
        rows.push_back({one.node, one.table->size(), pack_exits(exits), pack_exits(one.former_exits)});
    }
    TableWriter table;
    write_rows(table, "switches", rows, switch_fields);
    table.add_number("is_partial", routes.is_complete ? 0 : 1);
    return table.finish();
}

// A small file from elsewhere can claim any number of tables, in any order.
std::vector<StoredSwitch> read_switches(const Table& table) {
    std::vector<StoredSwitch> rows = read_rows<StoredSwitch>(table, "switches", switch_fields, longest_table);
    std::size_t entries = 0;
    for (StoredSwitch& row : rows) {
        row.size = std::min({row.size, longest_table, most_entries - entries});
        entries += row.size;
    }
    std::ranges::sort(rows, {}, &StoredSwitch::node);
    return rows;
}

}  // namespace

// A new base is due once the changes have cost as much as it would.
EncodedRoutes RouteEncoder::encode(const history::RoutesPtr& routes) {
    if (!routes) return {};
    if (std::exchange(last_, routes) == routes) return encoded_;
    if (!base_ || spent_ > encoded_.base.size()) {
        base_ = routes;
        encoded_.base = encode_base(*routes);
        spent_ = 0;
    }
    std::string changes = encode_changes(*routes, *base_);
    if (changes != encoded_.changes) spent_ += changes.size();
    encoded_.changes = std::move(changes);
    return encoded_;
}

Routes decode_route_base(const Table& table) {
    Routes routes;
    for (const StoredSwitch& row : read_switches(table)) {
        ForwardingTable exits(std::min(row.size, row.exits.size()));
        std::ranges::transform(row.exits.substr(0, exits.size()), exits.begin(),
                               [](char port) { return PortNumber{static_cast<std::uint8_t>(port)}; });
        routes.switches.push_back({row.node, std::make_shared<const ForwardingTable>(std::move(exits))});
    }
    return routes;
}

Routes decode_routes(const Routes& base, const Table& changes) {
    Routes routes{.is_complete = changes.number("is_partial") == 0};
    for (const StoredSwitch& row : read_switches(changes)) {
        const SwitchRoutes* before = base.find(row.node);
        SwitchRoutes& one = routes.switches.emplace_back(SwitchRoutes{
            row.node, before != nullptr ? before->table : nullptr, unpack_exits(row.former_exits)});
        std::ranges::sort(one.former_exits);
        if (one.table && row.exits.empty() && row.size == one.table->size()) continue;

        ForwardingTable table = one.table ? *one.table : ForwardingTable{};
        table.resize(row.size, wire::no_route);
        for (const Exit exit : unpack_exits(row.exits)) {
            if (exit.lid.value() < table.size()) table[exit.lid.value()] = exit.port;
        }
        one.table = std::make_shared<const ForwardingTable>(std::move(table));
    }
    return routes;
}

}  // namespace weft::archive
