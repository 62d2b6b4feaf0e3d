// What answers each method of each attribute.
#pragma once

#include "sa/registry.hpp"
#include "sa/request.hpp"

namespace weft::sa {

using Handler = Answer(Registry& registry, const Request& request);

// fabric_records.cpp
Handler describe_administrator, find_nodes, find_ports, find_switches, find_links, find_managers, find_guids,
    find_pkey_tables, find_forwarding_tables, find_multicast_tables;
// lane_records.cpp
Handler find_lane_maps, find_arbitration_tables;
// paths.cpp
Handler find_paths;
// membership.cpp
Handler find_members, join_group, leave_group;
// registrations.cpp
Handler find_services, register_service, remove_service, find_subscriptions, subscribe, set_aliases,
    remove_aliases;

// An answer that has `offer(request, port, table)` offer the records of each end port that the caller may
// see, or of the one that it names. Switches come first.
template <wire::Record Record>
Answer search_ports(const Request& request, auto offer, std::optional<PortIndex> only = {}) {
    constexpr unsigned lid_part = 0;
    const fabric::Fabric& fabric = request.view.fabric();
    const auto asked = request.record<Record>();
    // Any LID of a port's range names it, though its records bear the first.
    Answer answer{.table = Table{request, asked, request.given.without(lid_part)}};
    if (request.given.has(lid_part)) {
        only = fabric.find_end_port(asked.lid);
        if (!only) return answer;
    }
    answer.steps = only ? 1 : fabric.switches().size() + fabric.end_ports().size();
    answer.take_step = [only, offer = std::move(offer), &fabric](const Request& query, std::size_t step,
                                                                 Table& table) {
        const std::size_t switches = fabric.switches().size();
        PortIndex port = only.value_or(PortIndex{});
        if (!only) {
            port = step < switches ? fabric[fabric.switches()[step]].first_port
                                   : fabric.end_ports()[step - switches];
            if (step >= switches && fabric.node_of(port).is_switch()) return;
        }
        if (fabric[port].lid != Lid{} && query.sees(port)) offer(query, port, table);
    };
    return answer;
}

// The same over a registry's map, with `offer(request, value, table)` and perhaps the key. The map may change
// between steps, so each takes the entry after the last.
template <wire::Record Record, class Key, class Value, class Offer>
Answer search_entries(const Request& request, const Record& asked, const std::map<Key, Value>& entries,
                      Offer offer, std::optional<Key> only = {}) {
    Answer answer{.table = Table{request, asked, request.given}, .steps = only ? 1 : entries.size()};
    answer.take_step = [&entries, offer, only, last = std::optional<Key>{}](const Request& query, std::size_t,
                                                                            Table& table) mutable {
        auto entry = last ? entries.upper_bound(*last) : entries.begin();
        if (only) entry = entries.find(*only);
        if (entry == entries.end()) return;
        last = entry->first;
        if constexpr (std::is_invocable_v<Offer, const Request&, const Value&, Table&>) {
            offer(query, entry->second, table);
        } else {
            offer(query, entry->second, table, entry->first);
        }
    };
    return answer;
}

// These components are port numbers, which are reserved where the LID is not a switch's.
template <wire::Record Record>
Request without_adapter_ports(Request request, auto... parts) {
    const fabric::Fabric& fabric = request.view.fabric();
    const std::optional<PortIndex> port = fabric.find_end_port(request.record<Record>().lid);
    if (request.given.has(0) && port && !fabric.node_of(*port).is_switch())
        ((request.given = request.given.without(parts)), ...);
    return request;
}

// The ports for which an end port answers: itself, or all those of its switch.
inline IdRange<PortIndex> ports_behind(const fabric::Fabric& fabric, PortIndex end_port) {
    if (fabric.node_of(end_port).is_switch()) return fabric.ports_of(fabric[end_port].node);
    return {end_port.value(), end_port.value() + 1U};
}

inline const fabric::PortAttributes& port_attributes(const View& view, PortIndex port) {
    return view.attributes(port).ports[view.fabric()[port].number.value()];
}

inline std::size_t guid_capacity(const View& view, PortIndex port) {
    const std::optional<wire::PortInfo>& info = port_attributes(view, port).info;
    return info ? info->guid_capacity : 0;
}

constexpr std::size_t blocks_for(std::size_t entries, std::size_t block_size) {
    return (entries + block_size - 1) / block_size;
}

}  // namespace weft::sa
