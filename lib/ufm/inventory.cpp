#include "ufm/inventory.hpp"

#include <map>

#include "admin/describe.hpp"
#include "admin/health.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"
#include "fabric/packing.hpp"
#include "topology/levels.hpp"
#include "topology/order.hpp"

namespace weft::ufm {
namespace {

using api::Count;
using fabric::PortIndex;

constexpr const char* not_applicable = "N/A";

struct PortEntry {
    WEFT_FIELDS((std::string, guid),
                (std::string, systemID),
                (std::string, name),
                (std::string, dname),
                (std::string, label),
                (std::string, system_name),
                (std::string, path),
                (std::string, module),
                (Lid, lid),
                (api::Word, logical_state),
                (api::Word, physical_state),
                (PortNumber, number),
                (PortNumber, external_number),
                (Count, tier),
                (Count, mtu),
                (api::Word, description),
                (std::string, node_description),
                (api::Word, active_speed),
                (std::string, active_width),
                (api::Words, enabled_speed, "Weft knows only the one in use"),
                (std::string, peer),
                (std::string, peer_node_name),
                (std::string, peer_port_dname),
                (std::string, peer_node_description))
};

struct LinkEntry {
    WEFT_FIELDS((std::string, name),
                (std::string, source_guid),
                (std::string, source_port),
                (std::string, source_port_name),
                (std::string, source_port_dname),
                (std::string, source_port_node_description),
                (std::string, destination_guid),
                (std::string, destination_port),
                (std::string, destination_port_name),
                (std::string, destination_port_dname),
                (std::string, destination_port_node_description),
                (std::string, width))
};

struct LinkPage {
    WEFT_FIELDS((Count, total_resources),
                (Count, num_of_pages),
                (std::vector<LinkEntry>, data))
};

struct SystemEntry {
    WEFT_FIELDS((std::string, guid),
                (std::string, name),
                (std::string, system_name),
                (api::Word, type),
                (api::Word, role),
                (api::Word, state),
                (api::Word, ip, "Weft knows none"),
                (std::string, fw_version),
                (api::Strings, ports))
};

std::string_view logical_state_of(const fabric::Port& port) {
    if (port.is_active()) return "Active";
    if (port.state == wire::PortState::armed) return "Armed";
    return port.is_up() ? "Initialize" : "Down";
}

// Made off the loop.
class Inventory {
public:
    Inventory(const fabric::Snapshot& snapshot, policy::HostsPtr hosts)
        : owner_(packed(snapshot.fabric)), hosts_(std::move(hosts)) {}

    const fabric::Fabric& fabric() const { return fabric_; }

    std::string system_id(const fabric::Node& node) const {
        return spelling_of(node.system_guid != Guid{} ? node.system_guid : node.guid);
    }
    std::string system_name(const fabric::Node& node) const {
        const std::string_view name = host_name_of(node, hosts_->names_by_node());
        return name.empty() ? spelling_of(node.guid) : std::string{name};
    }
    std::string name(PortIndex port) const {
        return fmt::format("{}_{}", spelling_of(fabric_[fabric_.end_port_of(port)].guid),
                           fabric_[port].number);
    }
    std::string dname(PortIndex port) const {
        const fabric::Node& node = fabric_.node_of(port);
        if (node.is_switch()) return fmt::format("{}", fabric_[port].number);
        const std::string device = fabric::ShownName::of(node).device;
        return fmt::format("{}/{}", !device.empty() && fabric::is_device_name(device) ? device : "HCA-1",
                           fabric_[port].number);
    }
    std::string description(PortIndex port) const {
        const fabric::Node& node = fabric_.node_of(port);
        return node.is_switch() ? port_label(fabric_, port) : node.description;
    }
    unsigned level(fabric::NodeIndex node) const { return levels_.of(node); }

    PortEntry describe_port(PortIndex index) const {
        const fabric::Port& port = fabric_[index];
        const fabric::Node& node = fabric_.node_of(index);
        const auto of_peer = [&](const auto& say) { return port.peer ? say(*port.peer) : not_applicable; };
        return {.guid = spelling_of(fabric_[fabric_.end_port_of(index)].guid),
                .systemID = system_id(node),
                .name = name(index),
                .dname = dname(index),
                .label = dname(index),
                .system_name = system_name(node),
                .path = fmt::format("default / {}: {} / {}", node.is_switch() ? "Switch" : "Computer",
                                    system_name(node), dname(index)),
                .module = not_applicable,
                .lid = fabric_.lid_of(index),
                .logical_state = logical_state_of(port),
                .physical_state = port.is_up() ? "Link Up" : "Disabled",
                .number = port.number,
                .external_number = port.number,
                .tier = level(port.node) + 1,
                .mtu = byte_count(port.mtu),
                .description = node.is_switch() ? "Switch IB Port" : "Computer IB Port",
                .node_description = description(index),
                .active_speed = to_string(port.rate.speed),
                .active_width = fmt::format("{}x", port.rate.lanes),
                .enabled_speed = {to_string(port.rate.speed)},
                .peer = of_peer([&](PortIndex peer) { return name(peer); }),
                .peer_node_name = of_peer([&](PortIndex peer) { return system_name(fabric_.node_of(peer)); }),
                .peer_port_dname = of_peer([&](PortIndex peer) { return dname(peer); }),
                .peer_node_description = of_peer([&](PortIndex peer) { return description(peer); })};
    }

    LinkEntry describe_link(PortIndex from) const {
        const PortIndex to = *fabric_[from].peer;
        return {.name = fmt::format("{}:{}", name(from), name(to)),
                .source_guid = system_id(fabric_.node_of(from)),
                .source_port = fmt::format("{}", fabric_[from].number),
                .source_port_name = name(from),
                .source_port_dname = dname(from),
                .source_port_node_description = description(from),
                .destination_guid = system_id(fabric_.node_of(to)),
                .destination_port = fmt::format("{}", fabric_[to].number),
                .destination_port_name = name(to),
                .destination_port_dname = dname(to),
                .destination_port_node_description = description(to),
                .width = fmt::format("IB_{}x", fabric_[from].rate.lanes)};
    }

    SystemEntry describe_system(fabric::NodeIndex index, const health::PhyReadings& readings) const {
        const fabric::Node& node = fabric_[index];
        const health::DevicePhy* device = readings.find(node.guid);
        const char* const switch_role = level(index) > 1 ? "core" : "tor";
        return {.guid = system_id(node),
                .name = system_id(node),
                .system_name = system_name(node),
                .type = to_string(node.type),
                .role = node.is_switch() ? switch_role : "endpoint",
                .state = "active",
                .ip = "0.0.0.0",
                .fw_version =
                    device != nullptr && device->general ? device->general->firmware() : not_applicable};
    }

private:
    std::shared_ptr<const fabric::Fabric> owner_;
    policy::HostsPtr hosts_;
    const fabric::Fabric& fabric_ = *owner_;
    topology::Levels levels_{fabric_};
};

// Runs `list` off the loop.
Query from_inventory(const Call& call, std::function<api::Json(const Inventory&)> list) {
    return [snapshot = call.control.snapshot(), hosts = call.control.policy()->hosts,
            list = std::move(list)] { return list(Inventory{*snapshot, hosts}); };
}

}  // namespace

Query list_ports(const Call& call) {
    return from_inventory(
        call, [type = to_lower(call.in_query("sys_type").value_or("")),
               system = to_lower(call.in_query("system").value_or("")), only_active = call.is_set("active"),
               with_disabled = call.is_set("show_disabled")](const Inventory& inventory) {
            const fabric::Fabric& fabric = inventory.fabric();
            api::Json ports = api::Json::array();
            for (const PortIndex index : fabric.ports().indices()) {
                const fabric::Port& port = fabric[index];
                const fabric::Node& node = fabric.node_of(index);
                const bool is_disabled = port.physical_state == wire::PhysicalState::disabled;
                const bool is_shown = only_active ? port.is_active() : port.is_up();
                if (port.number == PortNumber{0} || !(is_disabled ? with_disabled : is_shown)) continue;
                if (!type.empty() && type != (node.is_switch() ? "switch" : "computer")) continue;
                if (system.empty() || system == inventory.system_id(node) ||
                    system == to_lower(inventory.system_name(node)))
                    ports.push(api::to_json(inventory.describe_port(index)));
            }
            return ports;
        });
}

Query list_links(const Call& call) {
    const auto number = [&](std::string_view name) {
        return parse_digits(call.in_query(name).value_or(""), 10).value_or(0);
    };
    return from_inventory(
        call, [page = number("page_number"), size = number("rpp")](const Inventory& inventory) {
            std::vector<PortIndex> links = topology::every_link(inventory.fabric());
            std::erase_if(links, [&](PortIndex from) { return !inventory.fabric()[from].peer; });
            const auto describe = [&](PortIndex from) { return inventory.describe_link(from); };
            if (page == 0 || size == 0) return api::to_json(api::list_of(links, describe));
            const Count pages = links.empty() ? 0 : ((links.size() - 1) / size) + 1;
            const api::Page wanted{.limit = size, .offset = page <= pages ? (page - 1) * size : links.size()};
            return api::to_json(
                LinkPage{links.size(), pages, api::list_of(admin::on_page(links, wanted), describe)});
        });
}

Query list_systems(const Call& call) {
    health::PhyReadings readings = WEFT_TRY(WEFT_TRY(call.control.health())->cable_report()).facts.readings;
    return from_inventory(
        call, [readings = std::move(readings),
               type = to_lower(call.in_query("type").value_or(""))](const Inventory& inventory) {
            const fabric::Fabric& fabric = inventory.fabric();
            std::map<std::string, SystemEntry> systems;
            for (const fabric::NodeIndex node : topology::in_reading_order(fabric)) {
                if (!type.empty() && type != to_string(fabric[node].type)) continue;
                SystemEntry& system = systems
                                          .try_emplace(inventory.system_id(fabric[node]),
                                                       inventory.describe_system(node, readings))
                                          .first->second;
                for (const PortIndex port : fabric.ports_of(node)) {
                    if (fabric[port].is_up() && fabric[port].number != PortNumber{0})
                        system.ports.push_back(inventory.name(port));
                }
            }
            return api::Json::array(systems, [](const auto& entry) { return api::to_json(entry.second); });
        });
}

}  // namespace weft::ufm
