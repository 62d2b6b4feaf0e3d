#include "multicast/draft.hpp"

#include "fabric/cables.hpp"

namespace weft::multicast {
namespace {

using fabric::MulticastTable;
using wire::MftBlock;

std::uint32_t trees_through(const MulticastTable& table, PortNumber number) {
    const std::size_t position = number.value() / MftBlock::ports_per_position;
    const std::size_t bit = number.value() % MftBlock::ports_per_position;
    std::uint32_t trees = 0;
    for (std::size_t block = 0; block < table.block_count(); ++block) {
        for (const std::uint16_t mask : table.at(block, position).masks) trees += (mask >> bit) & 1U;
    }
    return trees;
}

// Zero if the table is empty.
std::size_t blocks_in_use(const MulticastTable& table) {
    std::size_t end = table.blocks.size();
    while (end > 0 && table.blocks[end - 1] == MftBlock{}) --end;
    return (end + table.positions - 1) / table.positions;
}

}  // namespace

Loads loads_of(const fabric::Fabric& fabric, const fabric::MulticastTables& tables) {
    Loads loads{fabric::PerPort<std::uint32_t>(fabric.ports().size()),
                fabric::PerNode<std::uint32_t>(fabric.nodes().size())};
    for (const fabric::NodeIndex node : fabric.switches()) {
        if (!tables[node]) continue;
        for (const fabric::PortIndex port : fabric.ports_of(node)) {
            if (joins_switches(fabric, port))
                loads.of_ports[port] = trees_through(*tables[node], fabric[port].number);
            loads.of_switches[node] += loads.of_ports[port];
        }
    }
    return loads;
}

Draft::Draft(const fabric::Fabric& fabric, fabric::MulticastTables tables, Loads loads)
    : fabric_(fabric), tables_(std::move(tables)), copies_(tables_.size()), loads_(std::move(loads)) {}

MulticastTable& Draft::edit(fabric::NodeIndex node) {
    if (copies_[node] == nullptr) {
        const MulticastTable empty{.positions = fabric::positions_for(fabric_[node].port_count)};
        auto copy = std::make_shared<MulticastTable>(tables_[node] ? *tables_[node] : empty);
        copies_[node] = copy.get();
        tables_[node] = std::move(copy);
    }
    return *copies_[node];
}

void Draft::set_exits(fabric::NodeIndex node, Lid mlid, const fabric::PortSet& exits) {
    const fabric::PortSet changed = exits ^ this->exits(node, mlid);
    if (changed.none()) return;
    for (const fabric::PortIndex port : fabric_.ports_of(node)) {
        const std::size_t number = fabric_[port].number.value();
        if (!changed[number] || !joins_switches(fabric_, port)) continue;
        for (std::uint32_t* load : {&loads_.of_ports[port], &loads_.of_switches[node]})
            *load = exits[number] ? *load + 1 : *load - 1;
    }

    MulticastTable& table = edit(node);
    const std::size_t first = fabric::block_of(mlid) * table.positions;
    if (table.blocks.size() <= first) table.blocks.resize(first + table.positions);
    for (std::size_t position = 0; position < table.positions; ++position) {
        const fabric::PortSet mask =
            (exits >> (position * MftBlock::ports_per_position)) & fabric::PortSet{0xffff};
        table.blocks[first + position].masks[fabric::entry_of(mlid) % MftBlock::size] =
            static_cast<std::uint16_t>(mask.to_ulong());
    }
}

fabric::MulticastTables Draft::take_tables() {
    for (const fabric::NodeIndex node : fabric_.switches()) {
        if (!tables_[node]) continue;
        const std::size_t blocks = blocks_in_use(*tables_[node]);
        if (blocks == 0) {
            tables_[node].reset();
        } else if (blocks < tables_[node]->block_count()) {
            edit(node).blocks.resize(blocks * tables_[node]->positions);
        }
    }
    return std::move(tables_);
}

}  // namespace weft::multicast
