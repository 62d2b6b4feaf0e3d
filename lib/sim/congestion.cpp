#include "sim/congestion.hpp"

#include <algorithm>

#include "sim/traffic.hpp"

namespace weft::sim {
namespace {

constexpr unsigned credit_bytes = 64;
// A log is soon overwritten, so only the last few marks of each stream are made up.
constexpr int entries_of_a_stream = 3;
constexpr Duration shortest_logged_time = 1ms;

template <class Log>
void append(Log& log, const typename Log::Entry& entry, std::uint64_t events) {
    std::shift_right(log.entries.begin(), log.entries.end(), 1);
    log.entries.front() = entry;
    log.events = static_cast<std::uint16_t>(std::min<std::uint64_t>(log.events + events, UINT16_MAX));
}

std::uint32_t queue_pair_toward(Lid peer) {
    return 0x100U + peer.value();
}

}  // namespace

wire::SwitchPortCongestionBlock::Element CongestionState::setting_of(PortNumber port) const {
    const auto own = port_settings.find(port);
    if (own != port_settings.end()) return own->second;
    return {.is_valid = true,
            .threshold = switch_setting.threshold,
            .packet_size = switch_setting.packet_size,
            .parameter = switch_setting.marking_rate};
}

// No two devices' clocks agree.
std::uint32_t Congestion::clock_at(PortIndex end_port, TimePoint time) const {
    const Duration tick = std::chrono::duration_cast<Duration>(wire::CongestionTicks{1});
    return static_cast<std::uint32_t>(time.time_since_epoch() / tick) + (end_port.value() * 0x9e37'79b9U);
}

Reaction Congestion::reaction_to(const Bottleneck& bottleneck) const {
    const auto at_switch = states_.find(hardware_.end_port_of(bottleneck.exit));
    if (!hardware_.node_of(bottleneck.exit).is_switch() || at_switch == states_.end()) return {};
    const PortNumber number = hardware_[bottleneck.exit].number;
    const auto setting = at_switch->second.setting_of(number);
    if (setting.is_about_starvation || setting.threshold == 0 ||
        setting.packet_size * credit_bytes > packet_bytes ||
        !(bottleneck.is_root || at_switch->second.switch_setting.victim_ports[number.value()]))
        return {};
    const auto at_source = states_.find(bottleneck.source);
    return {.marks_per_second =
                std::max<std::uint64_t>(bottleneck.packets_per_second / (setting.parameter + 1U), 1),
            .slows_source = at_source != states_.end() && at_source->second.table_limit > 0 &&
                            at_source->second.host_setting.levels.at(bottleneck.service_level).increase > 0};
}

void Congestion::stop_jams(TimePoint when) {
    write_logs_until(when);
    marked_.clear();
    logged_until_ = when;
}

Reaction Congestion::add_bottleneck(const Bottleneck& bottleneck) {
    const Reaction reaction = reaction_to(bottleneck);
    if (reaction.marks_per_second > 0) marked_.emplace_back(bottleneck, reaction);
    return reaction;
}

void Congestion::write_logs_until(TimePoint end) {
    if (marked_.empty() || end - logged_until_ < shortest_logged_time) return;
    const Duration step = (end - logged_until_) / entries_of_a_stream;
    for (int entry = 1; entry <= entries_of_a_stream; ++entry) {
        for (const auto& [bottleneck, reaction] : marked_)
            log(bottleneck, reaction, logged_until_ + entry * step, step);
    }
    // So that the same streams do not always have the last word.
    std::ranges::rotate(marked_, marked_.begin() + 1);
    logged_until_ = end;
}

void Congestion::log(const Bottleneck& bottleneck, const Reaction& reaction, TimePoint time,
                     Duration since_last) {
    const Lid from = hardware_[bottleneck.source].info.lid;
    const Lid to = hardware_[bottleneck.destination].info.lid;
    const PortIndex port0 = hardware_.end_port_of(bottleneck.exit);
    wire::SwitchCongestionLog& at_switch = states_[port0].switch_log;
    append(at_switch, {from, to, bottleneck.service_level, clock_at(port0, time)},
           std::max<std::uint64_t>(share_of(reaction.marks_per_second, to_seconds(since_last)), 1));
    at_switch.ports.set(hardware_[bottleneck.exit].number.value());

    if (!reaction.slows_source) return;
    CongestionState& source = states_[bottleneck.source];
    const unsigned trigger = source.host_setting.levels.at(bottleneck.service_level).trigger_threshold;
    if (trigger == 0 || trigger > source.table_limit) return;
    append(source.host_log,
           {.local_queue_pair = queue_pair_toward(to),
            .service_level = bottleneck.service_level,
            .remote_queue_pair = queue_pair_toward(from),
            .local = from,
            .remote = to,
            .time = clock_at(bottleneck.source, time)},
           1);
    source.host_log.service_levels |= static_cast<std::uint16_t>(1U << bottleneck.service_level);
}

}  // namespace weft::sim
