// The section congestion_control of weft.yaml, and the kinds of value that only it has.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "wire/congestion.hpp"

namespace weft::config {

// The same ports of every switch.
struct SwitchPorts {
    bool toward_hosts = false;
    wire::PortMask numbers;

    bool operator==(const SwitchPorts&) const = default;
};

using ServiceLevels = std::bitset<16>;
using PerServiceLevel = std::array<unsigned, 16>;
using DelayTable = std::vector<wire::InjectionDelay>;

constexpr PerServiceLevel for_every_level(unsigned value) {
    PerServiceLevel values{};
    values.fill(value);
    return values;
}

enum class Throttle : std::uint8_t { queue_pair, service_level };

// But for the table, the defaults are those that Gran et al. found to work on hardware (IPDPS 2010).
struct CongestionSettings {
    bool enabled = false;
    Duration log_interval = 10s;
    unsigned ports_per_block = 48;

    unsigned threshold = 15;
    unsigned packet_size = 8;
    unsigned marking_rate = 1;
    SwitchPorts victim_ports{.toward_hosts = true};
    SwitchPorts starvation_ports;
    unsigned starvation_threshold = 0;
    wire::InjectionDelay starvation_delay;

    Throttle throttle = Throttle::queue_pair;
    ServiceLevels service_levels = ServiceLevels{}.set();
    PerServiceLevel ccti_timer = for_every_level(150);
    PerServiceLevel ccti_increase = for_every_level(1);
    PerServiceLevel ccti_min = for_every_level(0);
    PerServiceLevel trigger_threshold = for_every_level(2);
    DelayTable table;  // empty: Weft's own

    bool operator==(const CongestionSettings&) const = default;
};

// All are lists with commas. What each `show` gives, its `parse` takes.
Result<SwitchPorts> parse_switch_ports(std::string_view text);      // none, all, hosts, 1-20, 33
Result<ServiceLevels> parse_service_levels(std::string_view text);  // none, all, 0-3, 8
Result<PerServiceLevel> parse_per_service_level(std::string_view text, unsigned most);  // one, or sixteen
Result<wire::InjectionDelay> parse_delay(std::string_view text);                        // shift:multiplier
Result<DelayTable> parse_delay_table(std::string_view text);

std::string show_switch_ports(const SwitchPorts& ports);
std::string show_service_levels(const ServiceLevels& levels);
std::string show_per_service_level(const PerServiceLevel& values);
std::string show_delay(const wire::InjectionDelay& delay);
std::string show_delay_table(const DelayTable& table);

}  // namespace weft::config
