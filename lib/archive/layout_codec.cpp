#include "archive/layout_codec.hpp"

#include "archive/rows.hpp"
#include "base/text.hpp"

namespace weft::archive {
namespace {

using fabric::PerPort;
using fabric::PortIndex;

constexpr std::size_t most_nodes = 1U << 17;
constexpr std::size_t most_keys = 1U << 25;  // of all ports together
constexpr std::size_t most_virtual_fabrics = 1U << 15;

// These fix where each port lies.
constexpr auto node_shape = [](auto& node, const auto& field) {
    field("guid", node.guid);
    field("type", node.type);
    field("port_count", node.port_count);
};

constexpr auto node_fields = [](auto& node, const auto& field) {
    node_shape(node, field);
    field("system_guid", node.system_guid);
    field("description", node.description);
    field("given_name", node.given_name);
    field("vendor_id", node.vendor_id);
    field("device_id", node.device_id);
    field("forwarding_capacity", node.forwarding_capacity);
    field("enhanced_port0", node.enhanced_port0);
    field("can_enforce_partitions", node.can_enforce_partitions);
};

constexpr auto rate_fields = [](auto& rate, const auto& field) {
    field("speed", rate.speed);
    field("lanes", rate.lanes);
};

constexpr auto port_fields = [](auto& port, const auto& field) {
    field("guid", port.guid);
    field("capabilities", port.capabilities.mask);
    field("capabilities2", port.capabilities.mask2);
    field("lid", port.lid);
    field("lmc", port.lmc);
    field("peer", port.peer);
    field("state", port.state);
    field("physical_state", port.physical_state);
    rate_fields(port.rate, field);
    field("widths_enabled", port.widths_enabled);
    field("mtu", port.mtu);
    field("data_lanes", port.data_lanes);
    field("pkey_capacity", port.pkey_capacity);
    field("enforces_partitions", port.enforces_partitions);
};

constexpr auto virtual_fabric_fields = [](auto& tenant, const auto& field) {
    field("name", tenant.name);
    field("pkey", tenant.pkey);
    field("service_level", tenant.service_level);
    field("bandwidth_percent", tenant.bandwidth_percent);
};

unsigned lowest_port(const fabric::Node& node) {
    return node.is_switch() ? 0 : 1;
}

void encode_keys(TableWriter& table, const fabric::PKeyTables& tables) {
    Numbers sizes;
    std::vector<PKey> keys;
    for (const fabric::PKeyTable& held : tables) {
        sizes.push_back(held.entries().size());
        keys.insert(keys.end(), held.entries().begin(), held.entries().end());
    }
    table.add_number("has_keys", 1);
    table.add_numbers("key_counts", sizes);
    write_rows(table, "keys", keys, whole_value);
}

fabric::PKeyTables decode_keys(const Table& table, std::size_t ports) {
    const std::vector<PKey> keys = read_rows<PKey>(table, "keys", whole_value, most_keys);
    std::span<const PKey> rest = keys;
    PerPort<fabric::PKeyTable> tables;
    for (const std::uint64_t count : table.numbers("key_counts", ports)) {
        const auto own = rest.first(std::min<std::size_t>(count, rest.size()));
        tables.emplace_back(std::vector<PKey>{own.begin(), own.end()});
        rest = rest.subspan(own.size());
    }
    return tables;
}

// A map is one number, with four bits for each level.
void encode_lane_maps(TableWriter& table, const fabric::LaneMaps& maps) {
    Numbers known;
    Numbers packed;
    for (const std::optional<wire::Sl2VlTable>& map : maps) {
        known.push_back(map ? 1 : 0);
        std::uint64_t& bits = packed.emplace_back();
        for (std::size_t level = 0; map && level < wire::service_level_count; ++level) {
            bits |= std::uint64_t{map->lanes.at(level).value() & 0xfU} << 4 * level;
        }
    }
    table.add_number("has_lane_maps", 1);
    table.add_numbers("lane_map_known", known);
    table.add_numbers("lane_map", packed);
}

fabric::LaneMaps decode_lane_maps(const Table& table, std::size_t ports) {
    const Numbers known = table.numbers("lane_map_known", ports);
    const Numbers packed = table.numbers("lane_map", ports);
    fabric::LaneMaps maps(ports);
    for (const PortIndex port : maps.indices()) {
        if (known[port.value()] == 0) continue;
        wire::Sl2VlTable& map = maps.edit(port).emplace();
        for (std::size_t level = 0; level < wire::service_level_count; ++level) {
            map.lanes.at(level) = wire::Lane{packed[port.value()] >> 4 * level & 0xfU};
        }
    }
    return maps;
}

}  // namespace

std::string encode_topology(const fabric::Fabric& fabric) {
    TableWriter table;
    write_rows(table, "nodes", fabric.nodes(), node_fields);
    write_rows(table, "ports", fabric.ports(), port_fields);
    table.add_number("manager_port", to_number(fabric.manager_port()));
    return table.finish();
}

std::shared_ptr<const fabric::Fabric> decode_topology(const Table& table) {
    fabric::PerNode<fabric::Node> nodes;
    PerPort<fabric::Port> ports;
    read_rows<fabric::Node>(table, "nodes", node_fields, most_nodes).swap(nodes);
    read_rows<fabric::Port>(table, "ports", port_fields).swap(ports);
    if (std::ranges::adjacent_find(nodes, std::greater_equal{}, &fabric::Node::guid) != nodes.end())
        return nullptr;

    std::size_t next = 0;
    for (const fabric::NodeIndex index : nodes.indices()) {
        fabric::Node& node = nodes[index];
        node.description = printable(node.description);
        node.given_name = printable(node.given_name);
        node.first_port = PortIndex{next};
        for (unsigned number = lowest_port(node); number <= node.port_count; ++number, ++next) {
            if (next == ports.size()) return nullptr;
            ports[PortIndex{next}].node = index;
            ports[PortIndex{next}].number = PortNumber{number};
        }
    }
    const auto is_stray = [&](std::optional<PortIndex> port) {
        return port && port->value() >= ports.size();
    };
    const auto manager = from_number<std::optional<PortIndex>>(table.number("manager_port"));
    if (next != ports.size() || is_stray(manager) ||
        std::ranges::any_of(ports, is_stray, &fabric::Port::peer))
        return nullptr;
    for (const PortIndex port : ports.indices()) {
        std::optional<PortIndex>& peer = ports[port].peer;
        if (peer && ports[*peer].peer != port) peer.reset();
    }
    return std::make_shared<const fabric::Fabric>(std::move(nodes), std::move(ports), manager);
}

std::optional<StoredPort> find_stored_port(const Table& topology, fabric::PortId id) {
    std::size_t first = 0;
    for (const fabric::Node& node : read_rows<fabric::Node>(topology, "nodes", node_shape, most_nodes)) {
        if (node.guid == id.node && id.number.value() >= lowest_port(node) &&
            id.number.value() <= node.port_count) {
            const std::size_t index = first + id.number.value() - lowest_port(node);
            const auto rates =
                read_rows<wire::LinkRate>(topology, "ports", rate_fields, std::min(index + 1, most_rows));
            if (index < rates.size()) return StoredPort{PortIndex{index}, rates[index]};
        }
        first += node.port_count + 1U - lowest_port(node);
    }
    return std::nullopt;
}

std::string encode_memberships(const history::Image& image) {
    TableWriter table;
    if (image.keys) encode_keys(table, *image.keys);
    if (image.lane_maps) encode_lane_maps(table, *image.lane_maps);
    if (image.virtual_fabrics) {
        table.add_number("has_virtual_fabrics", 1);
        write_rows(table, "virtual_fabrics", *image.virtual_fabrics, virtual_fabric_fields);
    }
    return table.finish();
}

void decode_memberships(const Table& table, history::Image& image) {
    const std::size_t ports = image.fabric->ports().size();
    const auto share = []<class T>(T value) { return std::make_shared<const T>(std::move(value)); };
    if (table.has("has_keys")) image.keys = share(decode_keys(table, ports));
    if (table.has("has_lane_maps")) image.lane_maps = share(decode_lane_maps(table, ports));
    if (!table.has("has_virtual_fabrics")) return;
    auto tenants = read_rows<fabric::VirtualFabric>(table, "virtual_fabrics", virtual_fabric_fields,
                                                    most_virtual_fabrics);
    for (fabric::VirtualFabric& tenant : tenants) {
        tenant.name = printable(tenant.name);
        tenant.service_level %= wire::service_level_count;
    }
    image.virtual_fabrics = share(std::move(tenants));
}

}  // namespace weft::archive
