#include "base/task_group.hpp"
#include "partition/layout.hpp"
#include "sm/writing.hpp"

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
    return port0.info && !port0.is_locked() && !port0.acknowledged && is_unicast(port0.info->sm_lid) &&
           port0.info->sm_lid != fabric[*fabric.manager_port()].lid;
}

bool can_write_keys(const Writing& writing, PortIndex port) {
    return writing.is_writable(port) && !is_under_another_master(writing, port) &&
           writing.device_of(port).knows_keys_of(writing.fabric()[port].number);
}

wire::PKeyBlock key_block_of(const PKeyTable& table, std::size_t block) {
    wire::PKeyBlock keys;
    for (std::size_t index = 0; index < wire::PKeyBlock::size; ++index) {
        keys.entries[index] = table.at(block * wire::PKeyBlock::size + index);
    }
    return keys;
}

// From the last block down, so that a key which makes way at index 0 is in its new place first.
Task<> write_table(Writing& writing, PortIndex port, PKeyTable wanted) {
    const PKeyTable held = held_keys(writing, port);
    const PortId id = writing.fabric().id_of(port);
    for (std::size_t block = writing.device_of(port).pkey_block_count(id.number); block-- > 0;) {
        const wire::PKeyBlock keys = key_block_of(wanted, block);
        if (keys.entries == key_block_of(held, block).entries) continue;
        const Result<> written = co_await writing.access.write_key_block(id, block, keys);
        if (!writing.check(port, written)) co_return;
    }
    if (held_keys(writing, port) != wanted) {
        writing.check(port, fail(ErrorCode::refused, "it did not keep the P_Keys that it was given"));
    }
}

// A port in Init carries no traffic, so it can go straight to its new table.
PKeyTable after_removals(const Writing& writing, PortIndex port) {
    const PKeyTable held = held_keys(writing, port);
    const bool carries_traffic = writing.record_of(port).state() > wire::PortState::init;
    return carries_traffic ? partition::without_revoked(held, *writing.plan.keys.tables[port]) : held;
}

// A host loses groups with a key that it may never see go, and so would not know to join them again.
void note_missed_keys(Writing& writing) {
    for (const PortIndex port : writing.fabric().end_ports()) {
        PortRecord& record = writing.record_of(port);
        const bool misses_keys = record.is_active() && !has_planned_keys(writing, port);
        if (record.missed_keys && !misses_keys) record.must_reregister = true;
        record.missed_keys = misses_keys;
    }
}

}  // namespace

bool has_planned_keys(const Writing& writing, PortIndex port) {
    const std::optional<PKeyTable>& wanted = writing.plan.keys.tables[port];
    return !wanted || writing.device_of(port).holds_keys(writing.fabric()[port].number, *wanted);
}

Task<> write_keys(Writing& writing) {
    std::vector<PortIndex> ports;
    for (const PortIndex port : writing.fabric().ports().indices()) {
        if (!has_planned_keys(writing, port) && can_write_keys(writing, port)) ports.push_back(port);
    }
    ports = writing.spread(ports);

    const auto remove = [&](PortIndex port) {
        return write_table(writing, port, after_removals(writing, port));
    };
    co_await for_each_concurrently(ports, task_width, remove);

    std::erase_if(ports, [&](PortIndex port) {
        // Until its switch port has been read, nothing shows that the policy is the latest for a running
        // host.
        const std::optional<PortIndex> peer = writing.fabric()[port].peer;
        const bool is_unchecked = peer && writing.record_of(port).is_active() &&
                                  !writing.device_of(*peer).knows_keys_of(writing.fabric()[*peer].number) &&
                                  partition::is_guard(writing.fabric(), *peer);
        return is_unchecked || !can_write_keys(writing, port) ||
               after_removals(writing, port) != held_keys(writing, port);
    });
    const auto add = [&](PortIndex port) {
        return write_table(writing, port, *writing.plan.keys.tables[port]);
    };
    co_await for_each_concurrently(ports, task_width, add);
    note_missed_keys(writing);
}

}  // namespace weft::sm
