// The records that describe the fabric, straight from a snapshot.
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

Lid lid_of(const Request& request, PortIndex port) {
    return request.view.fabric().lid_of(port);
}

void offer_node(const Request& request, PortIndex port, Table& table) {
    const fabric::NodeAttributes& node = request.view.attributes(port);
    wire::NodeRecord record{lid_of(request, port), node.info, node.description};
    record.info.port_guid = request.view.fabric()[port].guid;
    record.info.arrival_port = request.view.fabric()[port].number;
    table.offer(record);
}

void offer_ports(const Request& request, PortIndex end_port, Table& table) {
    const fabric::Fabric& fabric = request.view.fabric();
    for (const PortIndex port : ports_behind(fabric, end_port)) {
        const std::optional<wire::PortInfo>& info = port_attributes(request.view, port).info;
        if (!info) continue;
        table.offer(wire::PortInfoRecord{lid_of(request, port), fabric[port].number, *info});
    }
}

void offer_switch(const Request& request, PortIndex port, Table& table) {
    if (const auto& info = request.view.attributes(port).switch_info)
        table.offer(wire::SwitchInfoRecord{lid_of(request, port), *info});
}

void offer_links(const Request& request, PortIndex end_port, Table& table) {
    const fabric::Fabric& fabric = request.view.fabric();
    for (const PortIndex port : ports_behind(fabric, end_port)) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (!peer || !request.sees(fabric.end_port_of(*peer))) continue;
        table.offer(wire::LinkRecord{fabric.lid_of(port), fabric[port].number, fabric[*peer].number,
                                     fabric.lid_of(*peer)});
    }
}

void offer_pkey_tables(const Request& request, PortIndex end_port, Table& table) {
    using wire::PKeyBlock;
    const fabric::Fabric& fabric = request.view.fabric();
    for (const PortIndex port : ports_behind(fabric, end_port)) {
        const fabric::PKeyTable& keys = request.view.keys(port);
        // The tables between switches are not used, and not read.
        if (keys.entries().empty()) continue;
        wire::PKeyTableRecord record{.lid = fabric.lid_of(port), .port = fabric[port].number};
        for (std::size_t block = 0; block < blocks_for(fabric[port].pkey_capacity, PKeyBlock::size);
             ++block) {
            record.block = static_cast<std::uint16_t>(block);
            for (std::size_t place = 0; place < PKeyBlock::size; ++place)
                record.keys.entries[place] = keys.at(block * PKeyBlock::size + place);
            table.offer(record);
        }
    }
}

void offer_forwarding_table(const Request& request, PortIndex port, Table& table) {
    const auto& routes = (*request.view.snapshot->routes)[request.view.fabric()[port].node];
    if (!routes) return;
    for (std::size_t block = 0; block < fabric::lft_block_count(routes->size()); ++block) {
        table.offer(wire::LftRecord{lid_of(request, port), static_cast<std::uint16_t>(block),
                                    fabric::lft_block_of(*routes, block)});
    }
}

void offer_multicast_table(const Request& request, PortIndex port, Table& table) {
    const auto& exits = (*request.view.snapshot->multicast)[request.view.fabric()[port].node];
    if (!exits) return;
    for (std::size_t block = 0; block < exits->block_count(); ++block) {
        for (std::size_t position = 0; position < exits->positions; ++position)
            table.offer(wire::MftRecord{lid_of(request, port), static_cast<std::uint8_t>(position),
                                        static_cast<std::uint16_t>(block), exits->at(block, position)});
    }
}

template <class... Bit>
constexpr auto all_of(Bit... bits) {
    return (static_cast<std::uint32_t>(bits) | ...);
}

}  // namespace

Answer describe_administrator(Registry& /*registry*/, const Request& /*request*/) {
    using enum wire::AdministrationCapability;
    using enum wire::AdministrationCapability2;
    constexpr std::uint8_t quarter_second = 16;
    return Answer::of(wire::AdministratorInfo{
        {.class_version = wire::administration_version,
         .capabilities = all_of(multicast, capability_mask_match),
         .capabilities2 = all_of(multicast_fdb_top, alias_guids, full_port_info_records, extended_speeds,
                                 capability_mask2_match, send_only_full_members, width_2x, hdr, ndr),
         .response_time = quarter_second,
         .redirect_queue_pair = 1,
         .redirect_qkey = mad::general_services_qkey}});
}

Answer find_nodes(Registry& /*registry*/, const Request& request) {
    using wire::NodeRecord;
    if (!request.given.has(NodeRecord::Part::port_guid)) return search_ports<NodeRecord>(request, offer_node);
    const auto port = request.view.fabric().find_end_port(request.record<NodeRecord>().info.port_guid);
    // The caller's own port stands in for one that does not exist, and does not match.
    return search_ports<NodeRecord>(request, offer_node, port.value_or(request.caller));
}

Answer find_ports(Registry& /*registry*/, const Request& request) {
    return search_ports<wire::PortInfoRecord>(request, offer_ports);
}

Answer find_switches(Registry& /*registry*/, const Request& request) {
    return search_ports<wire::SwitchInfoRecord>(request, offer_switch);
}

Answer find_links(Registry& /*registry*/, const Request& request) {
    return search_ports<wire::LinkRecord>(request, offer_links);
}

Answer find_managers(Registry& registry, const Request& request) {
    const auto offer = [managers = registry.subnet.managers()](const Request& query, PortIndex port,
                                                               Table& table) {
        for (wire::SmInfo info : managers) {
            info.key = 0;  // the key that makes a caller trusted is no secret, and this one is
            if (info.guid == query.view.fabric()[port].guid)
                table.offer(wire::SmInfoRecord{lid_of(query, port), info});
        }
    };
    return search_ports<wire::SmInfoRecord>(request, offer);
}

Answer find_guids(Registry& registry, const Request& request) {
    const auto offer = [&aliases = registry.aliases](const Request& query, PortIndex port, Table& table) {
        const Guid guid = query.view.fabric()[port].guid;
        for (std::size_t block = 0;
             block < blocks_for(guid_capacity(query.view, port), wire::GuidBlock::size); ++block)
            table.offer(wire::GuidInfoRecord{lid_of(query, port), static_cast<std::uint8_t>(block),
                                             aliases.block_of(guid, block)});
    };
    return search_ports<wire::GuidInfoRecord>(request, offer);
}

Answer find_pkey_tables(Registry& /*registry*/, const Request& request) {
    if (!request.is_trusted) return {wire::Status::invalid_request};
    using wire::PKeyTableRecord;
    return search_ports<PKeyTableRecord>(without_adapter_ports<PKeyTableRecord>(request, 2),
                                         offer_pkey_tables);
}

Answer find_forwarding_tables(Registry& /*registry*/, const Request& request) {
    return search_ports<wire::LftRecord>(request, offer_forwarding_table);
}

Answer find_multicast_tables(Registry& /*registry*/, const Request& request) {
    return search_ports<wire::MftRecord>(request, offer_multicast_table);
}

}  // namespace weft::sa
