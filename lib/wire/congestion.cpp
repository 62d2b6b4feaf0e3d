#include "wire/congestion.hpp"

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

// One number of 256 bits, so port 0 comes last.
void mask_layout(auto& field, std::size_t offset, PortMask& mask) {
    const PortMask lowest_word{UINT64_MAX};
    PortMask whole;
    for (std::size_t word = 0; word < mask.size(); word += 64) {
        std::uint64_t bits = (mask >> word & lowest_word).to_ullong();
        field(offset + mask.size() - 64 - word, 64, bits);
        whole |= PortMask{bits} << word;
    }
    mask = whole;
}

void delay_layout(auto& field, std::size_t offset, InjectionDelay& delay) {
    field(offset, 2, delay.shift);
    field(offset + 2, 14, delay.multiplier);
}

}  // namespace

Mad congestion_request(Method method, AttributeId attribute, std::uint32_t modifier) {
    Mad mad;
    mad.set_header({.mad_class = MadClass::congestion_control,
                    .class_version = congestion_class_version,
                    .method = method,
                    .attribute = attribute,
                    .modifier = modifier});
    return mad;
}

void layout(auto& field, CongestionEnvelope& envelope) {
    field(0, 64, envelope.key);
}
template struct Codec<CongestionEnvelope>;

void layout(auto& field, CongestionInfo& info) {
    field(0, 16, info.capabilities);
    field(16, 8, info.table_blocks);
}
template struct Codec<CongestionInfo>;

void layout(auto& field, CongestionKeyInfo& info) {
    field(0, 64, info.key);
    field(64, 1, info.is_protected);
    field(80, 16, info.lease_seconds);
    field(96, 16, info.violations);
}
template struct Codec<CongestionKeyInfo>;

void layout(auto& field, SwitchCongestionLog& log) {
    field(0, 8, log.type);
    field(8, 8, log.flags);
    field(16, 16, log.events);
    field(32, 32, log.time);
    mask_layout(field, 64, log.ports);
    std::size_t at = 320;
    for (SwitchCongestionLog::Entry& entry : log.entries) {
        field(at, 16, entry.source);
        field(at + 16, 16, entry.destination);
        field(at + 32, 4, entry.service_level);
        field(at + 64, 32, entry.time);
        at += 96;
    }
}
template struct Codec<SwitchCongestionLog>;

void layout(auto& field, HostCongestionLog& log) {
    field(0, 8, log.type);
    field(8, 8, log.flags);
    field(16, 16, log.events);
    field(32, 16, log.service_levels);
    field(64, 32, log.time);
    std::size_t at = 96;
    for (HostCongestionLog::Entry& entry : log.entries) {
        field(at, 24, entry.local_queue_pair);
        field(at + 24, 4, entry.service_level);
        field(at + 28, 4, entry.service_type);
        field(at + 32, 24, entry.remote_queue_pair);
        field(at + 64, 16, entry.local);
        field(at + 80, 16, entry.remote);
        field(at + 96, 32, entry.time);
        at += 128;
    }
}
template struct Codec<HostCongestionLog>;

void layout(auto& field, SwitchCongestionSetting& setting) {
    field(0, 32, setting.control_map);
    mask_layout(field, 32, setting.victim_ports);
    mask_layout(field, 288, setting.credit_ports);
    field(544, 4, setting.threshold);
    field(552, 8, setting.packet_size);
    field(560, 4, setting.starvation_threshold);
    delay_layout(field, 576, setting.starvation_delay);
    field(592, 16, setting.marking_rate);
}
template struct Codec<SwitchCongestionSetting>;

void layout(auto& field, SwitchPortCongestionBlock& block) {
    std::size_t at = 0;
    for (SwitchPortCongestionBlock::Element& element : block.elements) {
        field(at, 1, element.is_valid);
        field(at + 1, 1, element.is_about_starvation);
        field(at + 4, 4, element.threshold);
        field(at + 8, 8, element.packet_size);
        field(at + 16, 16, element.parameter);
        at += 32;
    }
}
template struct Codec<SwitchPortCongestionBlock>;

void layout(auto& field, HostCongestionSetting& setting) {
    field(0, 16, setting.port_control);
    field(16, 16, setting.control_map);
    std::size_t at = 32;
    for (HostCongestionSetting::Level& level : setting.levels) {
        field(at, 16, level.timer);
        field(at + 16, 8, level.increase);
        field(at + 24, 8, level.trigger_threshold);
        field(at + 32, 8, level.minimum);
        at += 64;
    }
}
template struct Codec<HostCongestionSetting>;

void layout(auto& field, CongestionTableBlock& block) {
    field(0, 16, block.limit);
    for (std::size_t index = 0; index < block.entries.size(); ++index)
        delay_layout(field, 32 + (16 * index), block.entries[index]);
}
template struct Codec<CongestionTableBlock>;

void layout(auto& field, CongestionTimestamp& stamp) {
    field(0, 32, stamp.time);
}
template struct Codec<CongestionTimestamp>;

}  // namespace weft::wire
