#include "support/fabrics.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "base/text.hpp"

namespace weft::test {
namespace {

// A node's GUID leaves room for those of its ports.
constexpr std::uint64_t first_node_guid = 0x0002'c903'0000'0100;
constexpr std::uint64_t guids_per_node = 0x100;

std::size_t position_of(fabric::PortId port) {
    return (port.node.value() - first_node_guid) / guids_per_node;
}

wire::NodeType type_by_name(std::string_view name) {
    if (std::isupper(static_cast<unsigned char>(name.front())) != 0) return wire::NodeType::switch_node;
    return name.starts_with("router") ? wire::NodeType::router : wire::NodeType::host;
}

fabric::Port active_port() {
    return {.state = wire::PortState::active,
            .physical_state = wire::PhysicalState::link_up,
            .rate = {wire::Speed::edr, 4},
            .mtu = wire::Mtu::bytes_4096,
            .data_lanes = wire::DataLanes::eight,
            .pkey_capacity = 128};
}

std::string grid_name(std::string_view kind, unsigned major, unsigned minor) {
    return fmt::format("{}{}.{}", kind, major, minor);
}

void add_pod(Cabling& cabling, unsigned pod, unsigned size) {
    for (unsigned leaf = 0; leaf < size; ++leaf) {
        cabling.add_hosts(grid_name("Leaf", pod, leaf), size);
        for (unsigned spine = 0; spine < size; ++spine) {
            cabling.connect(grid_name("Leaf", pod, leaf), grid_name("Spine", pod, spine));
        }
    }
}

}  // namespace

Cabling::Cabling(std::string_view literal) {
    for (const std::string_view word : split(literal, ' ')) {
        const std::size_t dash = word.find('-');
        if (dash != std::string_view::npos) {
            connect(word.substr(0, dash), word.substr(dash + 1));
        } else if (!word.empty()) {
            add_or_find(word);
        }
    }
}

fabric::Node& Cabling::add_or_find(std::string_view name) {
    const auto [entry, is_new] = positions_.emplace(name, nodes_.size());
    if (is_new) {
        const Guid guid{first_node_guid + (nodes_.size() * guids_per_node)};
        fabric::Node& node = nodes_.emplace_back(fabric::Node{
            .guid = guid, .system_guid = guid, .type = type_by_name(name), .description = entry->first});
        if (node.is_switch()) node.forwarding_capacity = last_unicast_lid.value() + 1;
    }
    return nodes_[entry->second];
}

Cabling::Cable Cabling::connect(std::string_view one, std::string_view other) {
    const auto next_port = [&](std::string_view name) {
        fabric::Node& node = add_or_find(name);
        return fabric::PortId{node.guid, PortNumber{++node.port_count}};
    };
    const fabric::PortId first = next_port(one);
    return cables_.emplace_back(first, next_port(other));
}

void Cabling::add_hosts(std::string_view switch_name, unsigned count) {
    for (unsigned added = 0; added < count; ++added)
        connect(switch_name, fmt::format("host{}", hosts_added_++));
}

void Cabling::unplug(std::string_view one, std::string_view other) {
    const Guid near = port(one, 0).node;
    const Guid far = port(other, 0).node;
    const auto found = std::ranges::find_if(cables_, [&](const Cable& cable) {
        return std::minmax(cable.first.node, cable.second.node) == std::minmax(near, far);
    });
    if (found == cables_.end())
        throw std::invalid_argument(fmt::format("no cable joins {} and {}", one, other));
    cables_.erase(found);
}

void Cabling::unplug(const Cable& cable) {
    std::erase(cables_, cable);
}

bool Cabling::unplug_at_random(std::mt19937& random) {
    std::vector<Cable> trunks = cables_;
    std::erase_if(trunks, [&](const Cable& cable) { return !joins_switches(cable); });
    if (trunks.empty()) return false;
    Cabling without = *this;
    without.unplug(trunks[random() % trunks.size()]);
    if (without.discoverable() != discoverable()) return false;
    *this = std::move(without);
    return true;
}

fabric::PortId Cabling::port(std::string_view name, unsigned number) const {
    return {nodes_[positions_.at(std::string{name})].guid, PortNumber{number}};
}

bool Cabling::joins_switches(const Cable& cable) const {
    return nodes_[position_of(cable.first)].is_switch() && nodes_[position_of(cable.second)].is_switch();
}

std::vector<bool> Cabling::discoverable() const {
    const auto first_switch = std::ranges::find_if(nodes_, &fabric::Node::is_switch);
    std::vector<bool> found(nodes_.size(), first_switch == nodes_.end());
    if (first_switch == nodes_.end()) return found;

    std::vector<std::vector<std::size_t>> neighbours(nodes_.size());
    for (const auto& [one, other] : cables_) {
        neighbours[position_of(one)].push_back(position_of(other));
        neighbours[position_of(other)].push_back(position_of(one));
    }
    std::vector<std::size_t> pending{static_cast<std::size_t>(first_switch - nodes_.begin())};
    while (!pending.empty()) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (found[at]) continue;
        found[at] = true;
        if (nodes_[at].is_switch())
            pending.insert(pending.end(), neighbours[at].begin(), neighbours[at].end());
    }
    return found;
}

fabric::FabricBuilder Cabling::builder() const {
    const std::vector<bool> found = discoverable();
    fabric::FabricBuilder builder;
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
        if (!found[at]) continue;
        builder.add_node(nodes_[at]);
        if (nodes_[at].is_switch()) builder.port({nodes_[at].guid, PortNumber{0}}) = active_port();
    }
    for (const auto& [one, other] : cables_) {
        if (!found[position_of(one)] || !found[position_of(other)]) continue;
        builder.connect(one, other);
        builder.port(one) = builder.port(other) = active_port();
    }

    std::vector<fabric::PortId> end_ports;
    unsigned next_lid = 1;
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
        const fabric::Node& node = nodes_[at];
        const std::uint8_t lmc = node.is_switch() ? 0 : lmc_;
        const unsigned range = 1U << lmc;
        for (const PortNumber number :
             node.is_switch() ? IdRange<PortNumber>{0, 1} : IdRange<PortNumber>{1, node.port_count + 1U}) {
            const Lid lid{(next_lid + range - 1) / range * range};
            next_lid = lid.value() + range;
            if (!found[at] || !builder.port({node.guid, number}).is_up()) continue;
            fabric::Port& port = builder.port(end_ports.emplace_back(fabric::PortId{node.guid, number}));
            port.guid = Guid{node.guid.value() + number.value()};
            port.lid = lid;
            port.lmc = lmc;
        }
    }
    const auto is_on_switch = [](fabric::PortId id) { return id.number == PortNumber{0}; };
    if (!end_ports.empty()) builder.set_manager_port(*std::ranges::min_element(end_ports, {}, is_on_switch));
    return builder;
}

std::shared_ptr<const fabric::Fabric> Cabling::build() const {
    return share(builder());
}

std::shared_ptr<const fabric::Fabric> share(const fabric::FabricBuilder& builder) {
    return std::make_shared<const fabric::Fabric>(builder.build());
}

Cabling two_level_fat_tree(unsigned leaves, unsigned spines) {
    Cabling cabling;
    for (unsigned leaf = 0; leaf < leaves; ++leaf) {
        const std::string name = fmt::format("Leaf{}", leaf);
        cabling.add_hosts(name, spines);
        for (unsigned spine = 0; spine < spines; ++spine)
            cabling.connect(name, fmt::format("Spine{}", spine));
    }
    return cabling;
}

Cabling three_level_fat_tree(unsigned radix) {
    const unsigned half = radix / 2;
    Cabling cabling;
    for (unsigned pod = 0; pod < radix; ++pod) {
        add_pod(cabling, pod, half);
        for (unsigned core = 0; core < half * half; ++core) {
            cabling.connect(grid_name("Spine", pod, core / half),
                            grid_name("Core", core / half, core % half));
        }
    }
    return cabling;
}

Cabling ring(unsigned switches, unsigned hosts_each) {
    Cabling cabling;
    for (unsigned at = 0; at < switches; ++at) {
        cabling.add_hosts(fmt::format("S{}", at), hosts_each);
        cabling.connect(fmt::format("S{}", at), fmt::format("S{}", (at + 1) % switches));
    }
    return cabling;
}

Cabling torus(unsigned width, unsigned height, unsigned hosts_each) {
    Cabling cabling;
    for (unsigned x = 0; x < width; ++x) {
        for (unsigned y = 0; y < height; ++y) {
            const std::string name = grid_name("S", x, y);
            cabling.add_hosts(name, hosts_each);
            cabling.connect(name, grid_name("S", (x + 1) % width, y));
            cabling.connect(name, grid_name("S", x, (y + 1) % height));
        }
    }
    return cabling;
}

Cabling dragonfly(unsigned groups, unsigned size) {
    Cabling cabling;
    for (unsigned group = 0; group < groups; ++group) {
        add_pod(cabling, group, size);
        for (unsigned other = 0; other < group; ++other) {
            for (unsigned spine = 0; spine < size; ++spine) {
                cabling.connect(grid_name("Spine", group, spine), grid_name("Spine", other, spine));
            }
        }
    }
    return cabling;
}

Cabling random_cabling(std::mt19937& random, unsigned switches, unsigned extra_cables) {
    const auto one_of = [&](unsigned count) { return fmt::format("S{}", random() % count); };
    Cabling cabling{"S0"};
    for (unsigned added = 1; added < switches; ++added)
        cabling.connect(one_of(added), fmt::format("S{}", added));
    for (unsigned added = 0; added < extra_cables; ++added) {
        const std::string one = one_of(switches);
        cabling.connect(one, one_of(switches));
    }
    for (unsigned at = 0; at < switches; ++at) cabling.add_hosts(fmt::format("S{}", at), random() % 4);
    for (const std::string_view name : {"dual", "dual", "router", "router"})
        cabling.connect(one_of(switches), name);
    return cabling;
}

}  // namespace weft::test
