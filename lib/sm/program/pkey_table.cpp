#include "sm/program/pkey_table.hpp"

#include "base/task_group.hpp"
#include "partition/layout.hpp"

namespace weft::sm {
namespace {

using fabric::PKeyTable;
using fabric::PortIndex;

PKeyTable held_keys(const Writing& writing, PortIndex port) {
    return writing.device_of(port).keys_of(writing.fabric()[port].number);
}

// Its switch has been told of this master in vain, so another may still be writing there.
bool is_under_another_master(const Writing& writing, PortIndex port) {
    const fabric::Fabric& fabric = writing.fabric();
    const PortIndex near = fabric.node_of(port).is_switch() ? port : fabric[port].peer.value_or(port);
    const PortRecord& port0 = writing.record_of(fabric.end_port_of(near));
    return port0.info && !port0.is_locked() && !port0.acknowledged &&
           !writing.has(Workaround::address, fabric.end_port_of(near)) && is_unicast(port0.info->sm_lid) &&
           port0.info->sm_lid != fabric[*fabric.manager_port()].lid;
}

bool knows_keys(const Writing& writing, PortIndex port) {
    return writing.device_of(port).knows_keys_of(writing.fabric()[port].number);
}

// A table that cannot be read is written whole. That could move the keys of a running host to other indices.
bool can_write_keys(const Writing& writing, PortIndex port) {
    const bool may_write_unread = writing.has(Workaround::pkey_read, port) &&
                                  (writing.fabric().node_of(port).is_switch() ||
                                   writing.record_of(port).state() < wire::PortState::active);
    return writing.is_writable(port) && !is_under_another_master(writing, port) &&
           (knows_keys(writing, port) || may_write_unread);
}

// A full key admits all that its limited twin does.
PKeyTable without_limited_twins(const PKeyTable& table) {
    std::vector<PKey> entries(table.entries().begin(), table.entries().end());
    std::ranges::replace_if(
        entries, [&](PKey key) { return !key.is_full() && table.index_of(key.as_full()); }, PKey{});
    return PKeyTable{std::move(entries)};
}

PKeyTable planned_keys(const Writing& writing, PortIndex port) {
    const PKeyTable& table = *writing.plan.keys.tables[port];
    return writing.has(Workaround::pkey_pair, port) ? without_limited_twins(table) : table;
}

wire::PKeyBlock key_block_of(const PKeyTable& table, std::size_t block) {
    wire::PKeyBlock keys;
    for (std::size_t index = 0; index < wire::PKeyBlock::size; ++index) {
        keys.entries[index] = table.at(block * wire::PKeyBlock::size + index);
    }
    return keys;
}

// From the last block down, so that a key which makes way at index 0 is in its new place first.
Task<Result<>> write_pkey_table(Writing& writing, PortIndex port, PKeyTable wanted) {
    const PKeyTable held = held_keys(writing, port);
    const bool is_known = knows_keys(writing, port);
    const PortId id = writing.fabric().id_of(port);
    for (std::size_t block = writing.device_of(port).pkey_block_count(id.number); block-- > 0;) {
        const wire::PKeyBlock keys = key_block_of(wanted, block);
        if (is_known && keys == key_block_of(held, block)) continue;
        const Result<> written = co_await writing.access.write_pkey_block(id, block, keys);
        if (!written) co_return written;
    }
    if (held_keys(writing, port) == wanted) co_return Result<>{};
    co_return fail(ErrorCode::refused, "it did not keep the P_Keys that it was given");
}

// Only where isolation rests on the table is a refusal a failure.
void check_keys(Writing& writing, PortIndex port, const Result<>& written) {
    if (is_refusal(written) && !writing.plan.isolates) {
        writing.note(Workaround::pkey_table, port, written.error().message);
    } else {
        writing.check(port, written);
    }
}

// Linux's qib keeps only one key of a full and limited pair, and reports success.
Task<> add_keys(Writing& writing, PortIndex port) {
    const PKeyTable wanted = planned_keys(writing, port);
    Result<> written = co_await write_pkey_table(writing, port, wanted);
    if (is_refusal(written) && knows_keys(writing, port) && without_limited_twins(wanted) != wanted) {
        const std::string refusal = written.error().message;
        written = co_await write_pkey_table(writing, port, without_limited_twins(wanted));
        if (written) writing.note(Workaround::pkey_pair, port, refusal);
    }
    check_keys(writing, port, written);
}

// A port in Init carries no traffic, so it can go straight to its new table.
PKeyTable after_removals(const Writing& writing, PortIndex port) {
    const PKeyTable held = held_keys(writing, port);
    const bool carries_traffic = writing.record_of(port).state() > wire::PortState::init;
    return carries_traffic ? partition::without_revoked(held, planned_keys(writing, port)) : held;
}

Task<> remove_keys(Writing& writing, PortIndex port) {
    if (!knows_keys(writing, port)) co_return;
    const Result<> written = co_await write_pkey_table(writing, port, after_removals(writing, port));
    check_keys(writing, port, written);
}

// By the table that decides what the port can use.
bool has_yet_to_lose_keys(const Writing& writing, PortIndex end_port) {
    const std::optional<PortIndex> peer = writing.fabric()[end_port].peer;
    const PortIndex port = peer && writing.fabric()[*peer].enforces_partitions ? *peer : end_port;
    return writing.record_of(end_port).is_active() && writing.plan.keys.tables[port] &&
           (!knows_keys(writing, port) || after_removals(writing, port) != held_keys(writing, port));
}

// A host that moves must not have one card in its old tenant and another in its new one.
std::set<PortIndex> ports_that_wait_for_their_host(Writing& writing) {
    const fabric::Fabric& fabric = writing.fabric();
    std::set<Guid> lagging;
    for (const PortIndex port : writing.dirty_ports()) {
        if (fabric[port].is_end_port() && has_yet_to_lose_keys(writing, port))
            lagging.insert(fabric[port].guid);
    }
    if (lagging.empty()) return {};

    const partition::Intent& intent = *writing.plan.inputs.intent;
    std::set<PKey> exclusive;
    for (const config::Partition& partition : intent.policy.partitions) {
        if (partition.exclusive) exclusive.insert(partition.pkey);
    }
    const partition::KeyPlan& plan = writing.plan.keys;
    const auto gains_exclusive_key = [&](PortIndex port) {
        const PKeyTable held = held_keys(writing, port);
        return plan.tables[port] && std::ranges::any_of(plan.tables[port]->entries(), [&](PKey key) {
                   return exclusive.contains(key.base()) && !held.key_for(key);
               });
    };
    std::set<PortIndex> waiting;
    for (const auto& [name, guids] : intent.hosts) {
        const auto lags = std::ranges::find_if(guids, [&](Guid port) { return lagging.contains(port); });
        if (lags == guids.end()) continue;
        std::vector<Guid> others = guids;
        std::erase(others, *lags);
        std::ranges::copy_if(partition::links_of(others, fabric), std::inserter(waiting, waiting.end()),
                             gains_exclusive_key);
    }
    return waiting;
}

// A host loses groups with a key that it may never see go, and so would not know to join them again.
void note_missed_keys(Writing& writing) {
    for (const PortIndex port : due_ports(writing, pkey_table)) {
        if (!writing.fabric()[port].is_end_port()) continue;
        PortRecord& record = writing.edit(port);
        const bool misses_keys = record.is_active() && !has_planned_keys(writing, port);
        if (record.missed_keys && !misses_keys) record.must_reregister = true;
        record.missed_keys = misses_keys;
    }
}

bool is_pkey_table_due(const Writing& writing, PortIndex port) {
    return !holds_planned_keys(writing, port) || writing.record_of(port).missed_keys;
}

Task<> write_pkey_tables(Writing& writing, fabric::PortList due) {
    std::vector<PortIndex> ports;
    for (const PortIndex port : due) {
        if (!holds_planned_keys(writing, port) && can_write_keys(writing, port) &&
            (writing.plan.isolates || !writing.has(Workaround::pkey_table, port)))
            ports.push_back(port);
        if (writing.fabric()[port].is_end_port() && writing.has(Workaround::pkey_read, port) &&
            !has_planned_keys(writing, port) && !can_write_keys(writing, port))
            writing.check(port,
                          fail(ErrorCode::refused,
                               "its P_Keys cannot be read, so they are not changed until its link restarts"));
    }
    ports = writing.spread(ports);

    const auto remove = [&](PortIndex port) { return remove_keys(writing, port); };
    co_await for_each_concurrently(ports, task_width, remove);

    const std::set<PortIndex> waiting =
        ports.empty() ? std::set<PortIndex>{} : ports_that_wait_for_their_host(writing);
    std::erase_if(ports, [&](PortIndex port) {
        // Until its switch port has been read, nothing shows that the policy is the latest for a running
        // host.
        const std::optional<PortIndex> peer = writing.fabric()[port].peer;
        const bool is_unchecked = peer && writing.record_of(port).is_active() &&
                                  !writing.device_of(*peer).knows_keys_of(writing.fabric()[*peer].number) &&
                                  partition::is_enforcing_port(writing.fabric(), *peer);
        return is_unchecked || waiting.contains(port) || !can_write_keys(writing, port) ||
               after_removals(writing, port) != held_keys(writing, port);
    });
    const auto add = [&](PortIndex port) { return add_keys(writing, port); };
    co_await for_each_concurrently(ports, task_width, add);
    note_missed_keys(writing);
}

}  // namespace

bool holds_planned_keys(const Writing& writing, PortIndex port) {
    const std::optional<PKeyTable>& wanted = writing.plan.keys.tables[port];
    const Device& device = writing.device_of(port);
    const PortNumber number = writing.fabric()[port].number;
    return !wanted || device.holds_keys(number, *wanted) ||
           (writing.has(Workaround::pkey_pair, port) &&
            device.holds_keys(number, without_limited_twins(*wanted)));
}

bool has_planned_keys(const Writing& writing, PortIndex port) {
    return holds_planned_keys(writing, port) ||
           (!writing.plan.isolates &&
            (writing.has(Workaround::pkey_table, port) ||
             (writing.has(Workaround::pkey_read, port) && !knows_keys(writing, port))));
}

const Reconciler pkey_table{is_pkey_table_due, write_pkey_tables, has_planned_keys};

}  // namespace weft::sm
