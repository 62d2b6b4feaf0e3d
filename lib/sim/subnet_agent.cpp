#include "sim/subnet_agent.hpp"

#include <algorithm>

#include "sim/port_rules.hpp"
#include "sim/vendor_agent.hpp"
#include "wire/lanes.hpp"
#include "wire/smp.hpp"

namespace weft::sim {
namespace {

using wire::Status;

void drop_second_keys(std::vector<PKey>& table) {
    std::set<PKey> partitions;
    for (PKey& key : table) {
        if (key.is_valid() && !partitions.insert(key.base()).second) key = {};
    }
}

class SubnetRequest {
public:
    SubnetRequest(Hardware& hardware, PortIndex arrival, const wire::Header& header, wire::Mad& mad)
        : hardware_(hardware),
          arrival_(arrival),
          node_(hardware.node_of(arrival)),
          header_(header),
          mad_(mad) {}

    Status run() {
        using enum wire::AttributeId;
        switch (header_.attribute) {
            case node_description: return read_only(wire::NodeDescription::of(node_.description));
            case node_info: return read_only(own_node_info());
            case switch_info: return on_switch_info();
            case guid_info: return on_guid_info();
            case port_info: return on_port_info();
            case mellanox_port_info: return on_mellanox_port_info();
            case pkey_table: return on_pkey_table();
            case linear_forwarding_table: return on_forwarding_table();
            case multicast_forwarding_table: return on_multicast_table();
            case sl_to_vl_table: return on_sl_to_vl_table();
            case vl_arbitration_table: return on_arbitration_table();
            default: return run_vendor_agent(hardware_, arrival_, header_, mad_);
        }
    }

private:
    bool is_set() const { return header_.method == wire::Method::set; }
    bool has(Quirk quirk) const { return node_.model.has(quirk); }
    Node& edit_node() { return hardware_.edit(hardware_[arrival_].node); }
    wire::Bytes payload() { return wire::Bytes{mad_.bytes}.subspan(wire::payload_offset<LaneTable>, 64); }

    template <class Attribute>
    Status answer(const Attribute& attribute, bool valid = true) {
        std::ranges::fill(payload(), 0);
        mad_.set_payload(attribute);
        return valid ? Status::ok : Status::invalid_field;
    }

    template <class Attribute>
    Status read_only(const Attribute& attribute) {
        return is_set() ? Status::unsupported_attribute : answer(attribute);
    }

    // To a host, 0 means the port that the request came in by, and that is the only one it may set.
    std::optional<PortIndex> port_numbered(std::uint32_t number) const {
        if (!node_.is_switch() && number == 0) return arrival_;
        if (!node_.has_port(number)) return std::nullopt;
        const PortIndex port = node_.port(PortNumber{number});
        if (is_set() && !node_.is_switch() && port != arrival_) return std::nullopt;
        return port;
    }

    // For the tables whose modifier names a port only on a switch.
    std::optional<PortIndex> table_port(std::uint32_t number) const {
        return port_numbered(node_.is_switch() ? number : 0);
    }

    wire::NodeInfo own_node_info() const {
        return {.type = node_.type,
                .port_count = static_cast<std::uint8_t>(node_.port_count()),
                .system_guid = node_.system_guid,
                .node_guid = node_.guid,
                .port_guid = node_.ports[hardware_[hardware_.end_port_of(arrival_)].number.value()].guid,
                .pkey_capacity = node_.model.pkey_capacity,
                .device_id = node_.model.device_id,
                .arrival_port = hardware_[arrival_].number,
                .vendor_id = node_.model.vendor_id};
    }

    Status on_switch_info() {
        if (!node_.is_switch()) return Status::unsupported_attribute;
        if (!is_set()) return answer(node_.switch_info);
        const auto wanted = mad_.payload<wire::SwitchInfo>();
        wire::SwitchInfo& info = edit_node().switch_info;
        if (has(Quirk::refuses_mft_top) && wanted.multicast_fdb_top != info.multicast_fdb_top)
            return answer(info, false);
        const bool top_fits = wanted.linear_fdb_top.value() < info.linear_fdb_cap;
        if (top_fits) info.linear_fdb_top = wanted.linear_fdb_top;
        if (wanted.port_state_change) info.port_state_change = false;
        info.default_port = wanted.default_port;
        info.default_multicast_primary_port = wanted.default_multicast_primary_port;
        info.default_multicast_other_port = wanted.default_multicast_other_port;
        if (node_.model.has_multicast_fdb_top) info.multicast_fdb_top = wanted.multicast_fdb_top;
        info.packet_life = wanted.packet_life;
        return answer(info, top_fits);
    }

    // The first entry is the port's own GUID, and cannot be written.
    Status on_guid_info() {
        if (is_set() && !node_.model.takes_aliases) return Status::unsupported_attribute;
        const PortIndex port = hardware_.end_port_of(arrival_);
        const std::size_t first = header_.modifier * wire::GuidBlock::size;
        if (first >= hardware_[port].aliases.size()) return Status::invalid_field;

        const std::size_t count = std::min(wire::GuidBlock::size, hardware_[port].aliases.size() - first);
        if (is_set()) {
            std::vector<Guid>& aliases = hardware_.edit(port).aliases;
            std::copy_n(mad_.payload<wire::GuidBlock>().entries.data(), count, &aliases[first]);
            aliases.front() = {};
        }
        wire::GuidBlock block;
        std::copy_n(&hardware_[port].aliases[first], count, block.entries.data());
        if (first == 0) block.entries.front() = node_.ports[hardware_[port].number.value()].guid;
        return answer(block);
    }

    Status on_port_info() {
        constexpr std::uint32_t flag = wire::PortInfo::knows_extended_speeds;
        const bool knows_flag = node_.model.has_extended_speeds && !has(Quirk::refuses_bit_31);
        const bool flagged = (header_.modifier & flag) != 0;
        const auto port = port_numbered(knows_flag ? header_.modifier & ~flag : header_.modifier);
        if (!port) return Status::invalid_field;

        const auto wanted = mad_.payload<wire::PortInfo>();
        const bool lacks_speeds = has(Quirk::needs_enabled_speeds) && flagged && wanted.speeds_enabled == 0;
        const bool valid = !is_set() || (!lacks_speeds && set_port_info(hardware_, *port, wanted));
        wire::PortInfo info = hardware_[*port].info;
        info.arrival_port = hardware_[arrival_].number;
        if (info.m_key_protection == 1 && !is_set() && mad_.payload<wire::SmpEnvelope>().m_key != info.m_key)
            info.m_key = 0;
        if (!node_.model.has_extended_speeds || (has(Quirk::hides_extended_speeds) && !flagged)) {
            info.extended_speed_active = info.extended_speeds_supported = info.extended_speeds_enabled = 0;
            info.extended2_speed_active = info.extended2_speeds_supported = info.extended2_speeds_enabled = 0;
        }
        return answer(info, valid);
    }

    Status on_mellanox_port_info() {
        if (node_.model.vendor_id != wire::MellanoxPortInfo::vendor) return Status::unsupported_attribute;
        const auto port = port_numbered(header_.modifier);
        if (!port) return Status::invalid_field;
        const bool fdr10 = hardware_[*port].rate.speed == wire::Speed::fdr10;
        return answer(
            wire::MellanoxPortInfo{fdr10, fdr10, fdr10 && hardware_[*port].is_up(), has(Quirk::sharp)});
    }

    Status on_pkey_table() {
        const auto port = table_port(header_.modifier >> 16);
        const std::size_t first = (header_.modifier & 0xffffU) * wire::PKeyBlock::size;
        if (!port || first >= hardware_[*port].pkeys.size()) return Status::invalid_field;

        const std::size_t count = std::min(wire::PKeyBlock::size, hardware_[*port].pkeys.size() - first);
        if (is_set()) {
            const auto wanted = mad_.payload<wire::PKeyBlock>();
            std::copy_n(wanted.entries.data(), count, &hardware_.edit(*port).pkeys[first]);
            if (has(Quirk::keeps_one_key_of_a_pair)) drop_second_keys(hardware_.edit(*port).pkeys);
        }
        wire::PKeyBlock block;
        std::copy_n(&hardware_[*port].pkeys[first], count, block.entries.data());
        return answer(block);
    }

    Status on_forwarding_table() {
        constexpr std::size_t size = wire::LftBlock::size;
        if (!node_.is_switch()) return Status::unsupported_attribute;
        const std::size_t first = header_.modifier * size;
        if (first >= node_.switch_info.linear_fdb_cap) return Status::invalid_field;

        const std::size_t live = node_.switch_info.linear_fdb_top.value() + 1U;
        if (is_set() && first >= live && has(Quirk::refuses_above_top)) return Status::invalid_field;

        if (is_set()) {
            std::vector<PortNumber>& table = edit_node().forwarding;
            if (table.size() <= first) table.resize(first + size, wire::no_route);
            const std::size_t kept =
                has(Quirk::drops_above_top) ? std::clamp(live, first, first + size) - first : size;
            std::copy_n(mad_.payload<wire::LftBlock>().entries.begin(), kept, &table[first]);
        }
        wire::LftBlock block;
        block.entries.fill(wire::no_route);
        if (first < node_.forwarding.size())
            std::copy_n(&node_.forwarding[first], size, block.entries.data());
        return answer(block);
    }

    // The modifier's top four bits choose sixteen ports. The bits of ports that do not exist stay zero.
    Status on_multicast_table() {
        if (!node_.is_switch()) return Status::unsupported_attribute;
        const std::pair<std::size_t, std::size_t> place{header_.modifier & 0x0fff'ffffU,
                                                        header_.modifier >> 28};
        const std::size_t first_port = place.second * wire::MftBlock::ports_per_position;
        if (place.first * wire::MftBlock::size >= node_.switch_info.multicast_fdb_cap ||
            first_port > node_.port_count()) {
            return Status::invalid_field;
        }
        const bool is_above_top = node_.model.has_multicast_fdb_top &&
                                  first_multicast_lid.value() + (place.first * wire::MftBlock::size) >
                                      node_.switch_info.multicast_fdb_top.value();
        if (is_set() && is_above_top && has(Quirk::refuses_above_top)) return Status::invalid_field;
        if (is_set() && !(is_above_top && has(Quirk::drops_above_top))) {
            const unsigned existing = (2U << std::min<std::size_t>(node_.port_count() - first_port, 15)) - 1;
            auto block = mad_.payload<wire::MftBlock>();
            for (std::uint16_t& mask : block.masks) mask &= static_cast<std::uint16_t>(existing);
            edit_node().multicast_blocks[place] = block;
        }
        const auto found = node_.multicast_blocks.find(place);
        return answer(found != node_.multicast_blocks.end() ? found->second : wire::MftBlock{});
    }

    Status set_many_sl_to_vl_tables() {
        const auto covers = [this](std::uint32_t wildcard, std::uint32_t named, PortNumber number) {
            return (header_.modifier & wildcard) != 0 || (named & 0xffU) == number.value();
        };
        for (const PortIndex output : node_.all_ports()) {
            for (const PortIndex input : node_.all_ports()) {
                if (covers(wire::Sl2VlTable::all_outputs, header_.modifier, hardware_[output].number) &&
                    covers(wire::Sl2VlTable::all_inputs, header_.modifier >> 8, hardware_[input].number))
                    on_lane_table(output, hardware_[input].number.value(), 8);
            }
        }
        return Status::ok;
    }

    Status on_sl_to_vl_table() {
        if (is_set() && has_wildcards(header_) && has(Quirk::slow_wildcards))
            return set_many_sl_to_vl_tables();
        const auto output = table_port(header_.modifier & 0xffU);
        const std::uint32_t input = node_.is_switch() ? header_.modifier >> 8 : 0;
        if (!output || input > node_.port_count()) return Status::invalid_field;
        return on_lane_table(*output, input, 8);
    }

    // Blocks 1 and 3 start the low and the high table, and neither is long enough to need a second.
    Status on_arbitration_table() {
        const auto port = table_port(header_.modifier & 0xffffU);
        const std::uint32_t block = header_.modifier >> 16;
        if (!port || (block != 1 && block != 3)) return Status::invalid_field;
        return on_lane_table(*port, block, std::size_t{2} * hardware_[*port].info.low_arbitration_capacity);
    }

    Status on_lane_table(PortIndex port, std::uint32_t part, std::size_t length) {
        const LaneTableKey key{header_.attribute, hardware_[port].number, static_cast<std::uint8_t>(part)};
        if (is_set()) std::ranges::copy(payload().first(length), edit_node().lane_tables[key].begin());
        const auto found = node_.lane_tables.find(key);
        std::ranges::copy(found == node_.lane_tables.end() ? LaneTable{} : found->second, payload().begin());
        return Status::ok;
    }

    Hardware& hardware_;
    PortIndex arrival_;
    const Node& node_;
    const wire::Header& header_;
    wire::Mad& mad_;
};

}  // namespace

bool has_wildcards(const wire::Header& header) {
    return header.is_smp() && header.attribute == wire::Sl2VlTable::id &&
           (header.modifier & (wire::Sl2VlTable::all_inputs | wire::Sl2VlTable::all_outputs)) != 0;
}

wire::Status run_subnet_agent(Hardware& hardware, PortIndex arrival, const wire::Header& header,
                              wire::Mad& mad) {
    return SubnetRequest{hardware, arrival, header, mad}.run();
}

}  // namespace weft::sim
