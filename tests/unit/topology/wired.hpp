// Fabrics from a few words, for cases that turn on port numbers, GUIDs or names.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/text.hpp"
#include "fabric/builder.hpp"

namespace weft::test {

using Descriptions = std::map<std::string, std::string, std::less<>>;

// "Leaf:1-alice:1 Leaf:7-Spine:1@1xHDR": a word is a cable. An id with a capital first is a switch. A node's
// GUID follows from its id, and its description is the id unless another is given.
inline fabric::Fabric wired(std::string_view cables, const Descriptions& descriptions = {}) {
    fabric::FabricBuilder builder;
    std::map<std::string_view, Guid> guids;
    const auto plug = [&](std::string_view end, wire::LinkRate rate) {
        const std::string_view id = split(end, ':').front();
        const bool is_switch = id.front() <= 'Z';
        const auto [entry, is_new] = guids.emplace(id, Guid{std::hash<std::string_view>{}(id) << 8});
        const Guid guid = entry->second;
        const auto description = descriptions.find(id);
        if (is_new) {
            builder.add_node(
                {.guid = guid,
                 .system_guid = guid,
                 .type = is_switch ? wire::NodeType::switch_node : wire::NodeType::host,
                 .description = description == descriptions.end() ? std::string{id} : description->second,
                 .port_count = static_cast<std::uint8_t>(is_switch ? 8 : 2)});
        }
        const PortNumber number{parse_digits(split(end, ':').back(), 10).value()};
        const PortNumber addressed = is_switch ? PortNumber{0} : number;
        builder.port({guid, addressed}).guid = Guid{guid.value() + addressed.value()};
        builder.port({guid, number}).state = wire::PortState::active;
        builder.port({guid, number}).rate = rate;
        return fabric::PortId{guid, number};
    };
    for (const std::string_view word : split(cables, ' ')) {
        const auto parts = split(word, '@');
        const auto ends = split(parts.front(), '-');
        const wire::LinkRate rate =
            wire::parse_link_rate(parts.size() > 1 ? parts.back() : "4xHDR").value_or(wire::LinkRate{});
        const fabric::PortId one = plug(ends.front(), rate);
        builder.connect(one, plug(ends.back(), rate));
    }
    return builder.build();
}

// The same fabric, after a change to the node of that description.
inline fabric::Fabric with_node(const fabric::Fabric& fabric, std::string_view description,
                                const std::function<void(fabric::Node&)>& change) {
    fabric::Nodes nodes = fabric.nodes();
    for (const fabric::NodeIndex node : nodes.indices()) {
        if (nodes[node].description == description) change(nodes.edit(node));
    }
    return {nodes, fabric.ports(), fabric.manager_port()};
}

}  // namespace weft::test
