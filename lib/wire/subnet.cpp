#include "wire/subnet.hpp"

#include "base/text.hpp"
#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, NodeDescription& description) {
    array_layout(field, 0, 8, description.bytes);
}
template struct Codec<NodeDescription>;

void layout(auto& field, NodeInfo& info) {
    field(0, 8, info.base_version);
    field(8, 8, info.class_version);
    field(16, 8, info.type);
    field(24, 8, info.port_count);
    field(32, 64, info.system_guid);
    field(96, 64, info.node_guid);
    field(160, 64, info.port_guid);
    field(224, 16, info.pkey_capacity);
    field(240, 16, info.device_id);
    field(256, 32, info.revision);
    field(288, 8, info.arrival_port);
    field(296, 24, info.vendor_id);
}
template struct Codec<NodeInfo>;

void layout(auto& field, SwitchInfo& info) {
    field(0, 16, info.linear_fdb_cap);
    field(16, 16, info.random_capacity);
    field(32, 16, info.multicast_fdb_cap);
    field(48, 16, info.linear_fdb_top);
    field(64, 8, info.default_port);
    field(72, 8, info.default_multicast_primary_port);
    field(80, 8, info.default_multicast_other_port);
    field(88, 5, info.packet_life);
    field(93, 1, info.port_state_change);
    field(94, 2, info.optimized_sl_to_vl);
    field(96, 16, info.lids_per_port);
    field(112, 16, info.pkey_capacity);
    field(128, 1, info.can_enforce_inbound);
    field(129, 1, info.can_enforce_outbound);
    field(130, 1, info.can_filter_raw_inbound);
    field(131, 1, info.can_filter_raw_outbound);
    field(132, 1, info.enhanced_port0);
    field(144, 16, info.multicast_fdb_top);
}
template struct Codec<SwitchInfo>;

void layout(auto& field, PKeyBlock& block) {
    array_layout(field, 0, 16, block.entries);
}
template struct Codec<PKeyBlock>;

void layout(auto& field, LftBlock& block) {
    array_layout(field, 0, 8, block.entries);
}
template struct Codec<LftBlock>;

void layout(auto& field, MftBlock& block) {
    array_layout(field, 0, 16, block.masks);
}
template struct Codec<MftBlock>;

void layout(auto& field, GuidBlock& block) {
    array_layout(field, 0, 64, block.entries);
}
template struct Codec<GuidBlock>;

void layout(auto& field, SmInfo& info) {
    field(0, 64, info.guid);
    field(64, 64, info.key);
    field(128, 32, info.activity);
    field(160, 4, info.priority);
    field(164, 4, info.state);
}
template struct Codec<SmInfo>;

std::string_view to_string(NodeType type) {
    switch (type) {
        case NodeType::host: return "host";
        case NodeType::switch_node: return "switch";
        case NodeType::router: return "router";
    }
    return "unknown";
}

NodeDescription NodeDescription::of(std::string_view text) {
    NodeDescription description;
    text.copy(description.bytes.data(), description.bytes.size());
    return description;
}

std::string NodeDescription::text() const {
    const std::string_view all{bytes.data(), bytes.size()};
    const std::string_view words = trim(all.substr(0, all.find('\0')));
    // A host that has no name yet shows " mlx5_0". Without the blank, the device would pass for the name.
    const bool lacks_name =
        all.starts_with(' ') && !words.empty() && words.find(' ') == std::string_view::npos;
    return (lacks_name ? " " : "") + printable(words);
}

}  // namespace weft::wire
