#include "cc/plan.hpp"

#include <algorithm>

#include "base/secret_key.hpp"

namespace weft::cc {
namespace {

using wire::CongestionTableBlock;
using wire::HostCongestionSetting;
using wire::SwitchCongestionSetting;

// Each step adds a quarter of a packet time, so the last leaves a flow 3% of its link.
config::DelayTable linear_table() {
    config::DelayTable table(128);
    for (std::size_t index = 0; index < table.size(); ++index)
        table[index] = {.shift = 2, .multiplier = static_cast<std::uint16_t>(index)};
    return table;
}

template <class Attribute>
Item item_of(const Attribute& attribute, std::size_t modifier = 0) {
    Item item{
        wire::congestion_request(wire::Method::set, Attribute::id, static_cast<std::uint32_t>(modifier))};
    item.set.set_payload(attribute);
    item.meaning = meaning_of(item.set);
    return item;
}

wire::PortMask mask_of(const config::SwitchPorts& ports, const fabric::Fabric& fabric,
                       fabric::NodeIndex node) {
    wire::PortMask mask;
    for (const fabric::PortIndex index : fabric.ports_of(node)) {
        const fabric::Port& port = fabric[index];
        const bool faces_host = port.peer && !fabric.node_of(*port.peer).is_switch();
        const bool exists = port.number != PortNumber{0} || fabric[node].enhanced_port0;
        mask[port.number.value()] =
            (exists && ports.numbers[port.number.value()]) || (ports.toward_hosts && faces_host);
    }
    return mask;
}

HostCongestionSetting host_setting(const config::CongestionSettings& settings, std::size_t last_index) {
    HostCongestionSetting setting{.control_map = UINT16_MAX};
    if (settings.throttle == config::Throttle::service_level)
        setting.port_control = HostCongestionSetting::by_service_level;
    for (std::size_t level = 0; level < setting.levels.size(); ++level) {
        if (!settings.service_levels[level]) continue;
        setting.levels[level] = {
            .timer = static_cast<std::uint16_t>(settings.ccti_timer[level]),
            .increase = static_cast<std::uint8_t>(settings.ccti_increase[level]),
            .trigger_threshold = static_cast<std::uint8_t>(settings.trigger_threshold[level]),
            .minimum =
                static_cast<std::uint8_t>(std::min<std::size_t>(settings.ccti_min[level], last_index))};
    }
    return setting;
}

}  // namespace

std::uint64_t meaning_of(const wire::Mad& setting_or_block) {
    const wire::Header header = setting_or_block.header();
    wire::Mad values;
    if (header.attribute == SwitchCongestionSetting::id) {
        auto setting = setting_or_block.payload<SwitchCongestionSetting>();
        setting.control_map = 0;
        values.set_payload(setting);
    } else if (header.attribute == HostCongestionSetting::id) {
        auto setting = setting_or_block.payload<HostCongestionSetting>();
        setting.control_map = 0;
        values.set_payload(setting);
    } else {
        auto block = setting_or_block.payload<CongestionTableBlock>();
        for (std::size_t index = 0; index < block.entries.size(); ++index) {
            if ((header.modifier * block.entries.size()) + index > block.limit) block.entries[index] = {};
        }
        values.set_payload(block);
    }
    return digest_of(std::string{values.bytes.begin(), values.bytes.end()});
}

Items plan_switch(const config::CongestionSettings& settings, const fabric::Fabric& fabric,
                  fabric::NodeIndex node, const wire::CongestionInfo& abilities) {
    using enum SwitchCongestionSetting::Part;
    SwitchCongestionSetting setting{.control_map = victims | marking | rate,
                                    .victim_ports = mask_of(settings.victim_ports, fabric, node),
                                    .threshold = static_cast<std::uint8_t>(settings.threshold),
                                    .packet_size = static_cast<std::uint8_t>(settings.packet_size),
                                    .marking_rate = static_cast<std::uint16_t>(settings.marking_rate)};
    if ((abilities.capabilities & wire::CongestionInfo::supports_credit_starvation) != 0) {
        setting.control_map |= credits | starvation;
        setting.credit_ports = mask_of(settings.starvation_ports, fabric, node);
        setting.starvation_threshold = static_cast<std::uint8_t>(settings.starvation_threshold);
        setting.starvation_delay = settings.starvation_delay;
    }
    return {item_of(setting)};
}

Items plan_host(const config::CongestionSettings& settings, std::size_t table_blocks) {
    config::DelayTable table = settings.table.empty() ? linear_table() : settings.table;
    table.resize(std::min(table.size(), table_blocks * CongestionTableBlock::size));
    Items items{item_of(host_setting(settings, table.empty() ? 0 : table.size() - 1))};
    for (std::size_t first = 0; first < table.size(); first += CongestionTableBlock::size) {
        CongestionTableBlock block{.limit = static_cast<std::uint16_t>(table.size() - 1)};
        std::copy_n(&table[first], std::min(block.entries.size(), table.size() - first),
                    block.entries.begin());
        items.push_back(item_of(block, first / CongestionTableBlock::size));
    }
    return items;
}

}  // namespace weft::cc
