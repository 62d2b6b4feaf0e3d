#include "sm/program/mft_adoption.hpp"

#include <algorithm>
#include <map>

#include "base/task_group.hpp"

namespace weft::sm {
namespace {

using fabric::MftBlockSet;
using wire::MftBlock;

std::vector<Guid> switches_with_routes(const Inventory& inventory) {
    std::vector<Guid> switches;
    for (const auto& [guid, device] : inventory.devices()) {
        if (device.has_routes()) switches.push_back(guid);
    }
    return switches;
}

// As indices into its record.
std::vector<std::size_t> unknown_among(const Device& device, const MftBlockSet& blocks) {
    std::vector<std::size_t> unknown;
    const std::size_t positions = device.multicast_positions();
    const std::size_t count = device.has_routes() ? device.live_multicast_blocks()
                                                  : fabric::blocks_for(device.switch_info->multicast_fdb_cap);
    for (std::size_t index = 0; index < std::min(count, blocks.size()) * positions; ++index) {
        if (blocks[index / positions] && !device.mft.at(index)) unknown.push_back(index);
    }
    return unknown;
}

Task<> read_blocks(DeviceAccess& access, Guid node, std::vector<std::size_t> indices, bool& found) {
    ConfirmedMft& record = access.inventory().mft_of(node);
    for (const std::size_t index : indices) {
        const Result<> read = co_await access.exchange_mft_block(node, index, std::nullopt);
        if (!read) break;
        if (record.at(index) == MftBlock{}) continue;
        record.in_place.reset();
        found = true;
    }
}

// Whether any switch holds something in those blocks.
Task<bool> read_everywhere(DeviceAccess& access, std::map<Guid, std::vector<std::size_t>> indices) {
    bool found = false;
    const auto step = [&](const auto& entry) {
        return read_blocks(access, entry.first, entry.second, found);
    };
    co_await for_each_concurrently(indices, task_width, step);
    co_return found;
}

// The first MLIDs go to the broadcast groups, which every IPoIB host is in.
MftBlockSet blocks_to_adopt(const Device& device, MftBlockSet demanded) {
    return device.uses_multicast_fdb_top() ? demanded.set() : demanded.set(0);
}

// The MLIDs whose packets leave by this port of the switch, in order.
std::vector<Lid> groups_sent_to(const Device& device, PortNumber number) {
    const std::size_t position = number.value() / MftBlock::ports_per_position;
    const unsigned bit = 1U << (number.value() % MftBlock::ports_per_position);
    std::vector<Lid> mlids;
    for (std::size_t block = 0; block < device.live_multicast_blocks(); ++block) {
        const std::optional<MftBlock> held = device.mft.at((block * device.multicast_positions()) + position);
        for (std::size_t entry = 0; held && entry < MftBlock::size; ++entry) {
            if ((held->masks[entry] & bit) != 0)
                mlids.push_back(fabric::mlid_at((block * MftBlock::size) + entry));
        }
    }
    return mlids;
}

std::map<Guid, std::vector<Lid>> groups_by_receiver(const fabric::MulticastDemand& demand) {
    std::map<Guid, std::vector<Lid>> groups;
    for (const auto& [mlid, members] : demand) {
        for (const fabric::MulticastMember& member : *members) {
            if (member.receives) groups[member.port].push_back(mlid);
        }
    }
    return groups;
}

// `outlet` is the port that delivers to the end port.
bool table_agrees(const Inventory& inventory, PortId outlet, std::vector<Lid> demanded) {
    const Device& device = inventory[outlet.node];
    if (!device.has_routes()) return demanded.empty();
    std::erase_if(demanded,
                  [&](Lid mlid) { return fabric::entry_of(mlid) >= device.switch_info->multicast_fdb_cap; });
    const bool was_read = unknown_among(device, blocks_to_adopt(device, {})).empty();
    return was_read && groups_sent_to(device, outlet.number) == demanded;
}

}  // namespace

Task<> read_mfts_to_adopt(DeviceAccess& access, MftBlockSet demanded) {
    std::map<Guid, std::vector<std::size_t>> indices;
    for (const auto& [node, device] : access.inventory().devices()) {
        if (!device.switch_info) continue;
        // The last master may have written to a switch that had just rebooted.
        indices[node] =
            unknown_among(device, device.has_routes() ? blocks_to_adopt(device, demanded) : demanded);
    }
    co_await read_everywhere(access, std::move(indices));
}

fabric::MulticastTables confirmed_mfts(const Inventory& inventory, const fabric::Fabric& fabric) {
    fabric::MulticastTables tables(fabric.nodes().size());
    for (const fabric::NodeIndex node : fabric.switches()) {
        const Device& device = inventory[fabric[node].guid];
        fabric::MulticastTable table{.positions = device.multicast_positions()};
        const std::size_t known = (device.mft.blocks.size() + table.positions - 1) / table.positions;
        table.blocks.resize(std::min(known, device.live_multicast_blocks()) * table.positions);
        for (std::size_t index = 0; index < table.blocks.size(); ++index)
            table.blocks[index] = device.mft.at(index).value_or(MftBlock{});
        tables[node] = std::make_shared<const fabric::MulticastTable>(std::move(table));
    }
    return tables;
}

void doubt_registrations(Inventory& inventory, const fabric::MulticastDemand& demand) {
    std::map<Guid, std::vector<Lid>> demanded = groups_by_receiver(demand);
    std::vector<PortRecord*> running;
    for (const auto& [guid, device] : inventory.devices()) {
        for (const PortNumber number : device.port_numbers()) {
            PortRecord& port = inventory.edit({guid, number});
            const std::optional<PortId> outlet = device.is_switch() ? PortId{guid, number} : port.far.peer;
            if (port.guid == Guid{} || !port.is_active() || !outlet) continue;
            running.push_back(&port);
            // Hosts that are cabled back to back have no table to compare with.
            port.must_reregister = inventory[outlet->node].is_switch()
                                       ? !table_agrees(inventory, *outlet, demanded[port.guid])
                                       : demand.empty();
        }
    }
    // If all was lost, so was what leaves no trace in a table: senders' joins, services and subscriptions.
    if (demand.empty() && std::ranges::any_of(running, &PortRecord::must_reregister)) {
        for (PortRecord* port : running) port->must_reregister = true;
    }
}

Task<bool> StaleMftSearch::read_next_share(DeviceAccess& access, std::size_t shares_in_a_round) {
    std::vector<Guid> switches = switches_with_routes(access.inventory());
    std::ranges::rotate(switches, std::ranges::upper_bound(switches, last_switch_));
    const std::size_t share = (switches.size() + shares_in_a_round - 1) / shares_in_a_round;

    std::map<Guid, std::vector<std::size_t>> indices;
    for (const Guid node : switches) {
        if (indices.size() == share) break;
        std::vector<std::size_t> unknown = unknown_among(access.inventory()[node], MftBlockSet{}.set());
        if (unknown.empty()) continue;
        indices[node] = std::move(unknown);
        last_switch_ = node;
    }
    return read_everywhere(access, std::move(indices));
}

}  // namespace weft::sm
