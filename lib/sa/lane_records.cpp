// SL-to-VL and VL arbitration records. The manager knows these tables only while it works them out itself,
// since reading them all would cost more than the rest of a sweep. Otherwise a request that names a LID, and
// few enough tables, has them read from the device.
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

using wire::Sl2VlRecord;
using wire::VlArbBlock;
using wire::VlArbRecord;

constexpr std::size_t most_tables_read = 256;   // for one request
constexpr std::size_t effort_of_reading = 100;  // an SMP, counted in records

// A table, and its record if the snapshot has it. If not, the record has only the fields that name it.
template <class Record>
struct LaneTable {
    PortIndex port;
    Record record;
    bool is_known = false;
};

template <class Record>
using LaneTables = std::vector<LaneTable<Record>>;

LaneTables<Sl2VlRecord> lane_maps_of(const View& view, PortIndex end_port) {
    const fabric::Fabric& fabric = view.fabric();
    const bool is_switch = fabric.node_of(end_port).is_switch();
    const auto number_of = [&](PortIndex port) { return is_switch ? fabric[port].number : PortNumber{0}; };
    LaneTables<Sl2VlRecord> tables;
    for (const PortIndex output : ports_behind(fabric, end_port)) {
        const std::optional<wire::Sl2VlTable>& map = (*view.snapshot->lane_maps)[output];
        for (const PortIndex input : ports_behind(fabric, end_port)) {
            tables.push_back({output,
                              {fabric[end_port].lid, number_of(input), number_of(output),
                               map.value_or(wire::Sl2VlTable{})},
                              map.has_value()});
        }
    }
    return tables;
}

LaneTables<VlArbRecord> arbitration_tables_of(const View& view, PortIndex end_port) {
    using enum VlArbBlock::Part;
    const fabric::Fabric& fabric = view.fabric();
    LaneTables<VlArbRecord> tables;
    for (const PortIndex port : ports_behind(fabric, end_port)) {
        const auto& [info, arbitration] = port_attributes(view, port);
        for (const VlArbBlock::Part part : {low_first, low_second, high_first, high_second}) {
            if (!info) continue;
            // Tools ask for all four blocks, so one that the port does not have is shown as empty.
            const bool is_known = arbitration != nullptr || capacity_of(*info, part) == 0;
            const VlArbBlock turns = arbitration && part == low_first ? *arbitration : VlArbBlock{};
            tables.push_back({port, {fabric[end_port].lid, fabric[port].number, part, turns}, is_known});
        }
    }
    return tables;
}

Task<bool> read_table(Subnet& subnet, fabric::PortId port, Sl2VlRecord& record) {
    const Result<wire::Sl2VlTable> map = co_await subnet.peek_sl2vl(port, record.input);
    if (map) record.map = *map;
    co_return map.has_value();
}

Task<bool> read_table(Subnet& subnet, fabric::PortId port, VlArbRecord& record) {
    const Result<VlArbBlock> turns = co_await subnet.peek_vlarb(port, record.block);
    if (turns) record.table = *turns;
    co_return turns.has_value();
}

template <class Record>
Task<> read_tables(Subnet& subnet, LaneTables<Record> unknown, const Request& request, Table& table) {
    for (LaneTable<Record>& entry : unknown) {
        table.add_effort(effort_of_reading);
        const fabric::PortId port = request.view.fabric().id_of(entry.port);
        const bool was_read = co_await read_table(subnet, port, entry.record);
        if (!was_read) co_return;
        table.offer(entry.record);
    }
}

template <class Record>
Answer find_lane_tables(Subnet& subnet, const Request& request,
                        LaneTables<Record> (&tables_of)(const View&, PortIndex)) {
    Answer answer =
        search_ports<Record>(request, [&tables_of](const Request& query, PortIndex port, Table& table) {
            for (const LaneTable<Record>& entry : tables_of(query.view, port)) {
                table.add_effort(entry.is_known ? 0 : 1);
                if (entry.is_known) table.offer(entry.record);
            }
        });
    const auto asked = request.record<Record>();
    const std::optional<PortIndex> port = request.view.fabric().find_end_port(asked.lid);
    if (!request.given.has(0) || !port || !request.sees(*port)) return answer;

    // In both records, the two components after the LID say which table it is.
    const Matcher names{asked,
                        wire::ComponentMask{request.given.value() & wire::ComponentMask::of(1, 2).value()}};
    LaneTables<Record> unknown = tables_of(request.view, *port);
    std::erase_if(unknown, [&](const LaneTable<Record>& entry) {
        return entry.is_known || !names.matches(bytes_of(entry.record));
    });
    if (unknown.size() > most_tables_read) return {wire::Status::no_resources};
    if (unknown.empty()) return answer;
    answer.ask_devices = [&subnet, unknown](const Request& query, Table& table) {
        return read_tables(subnet, unknown, query, table);
    };
    return answer;
}

}  // namespace

Answer find_lane_maps(Registry& registry, const Request& request) {
    return find_lane_tables(registry.subnet, without_adapter_ports<Sl2VlRecord>(request, 1, 2), lane_maps_of);
}

Answer find_arbitration_tables(Registry& registry, const Request& request) {
    return find_lane_tables(registry.subnet, without_adapter_ports<VlArbRecord>(request, 1),
                            arbitration_tables_of);
}

}  // namespace weft::sa
