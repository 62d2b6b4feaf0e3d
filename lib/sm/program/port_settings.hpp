// What the manager wants in a port's PortInfo.
#pragma once

#include <cstdint>

#include "base/ids.hpp"
#include "sm/program/m_key.hpp"
#include "wire/port_info.hpp"

namespace weft::sm {

// The fields for whose sake a port is written.
struct PortSettings {
    std::uint64_t subnet_prefix = 0;
    Lid lid;
    Lid sm_lid;
    std::uint8_t lmc = 0;
    std::uint8_t sm_service_level = 0;
    wire::Mtu mtu{};
    wire::DataLanes data_lanes{};
    std::uint8_t high_priority_limit = 0;
    bool enforce_inbound = false;
    bool enforce_outbound = false;
    MKey m_key;

    static PortSettings of(const wire::PortInfo& info);
    void put_in(wire::PortInfo& info) const;
    bool operator==(const PortSettings&) const = default;
};

// Some agents accept a field and go on showing its old value. Writing until it reads back would never end, so
// a port that still shows what it answered to a Set counts as set.
struct AcknowledgedSettings {
    PortSettings written;
    PortSettings answered;
};

enum class PortKind : std::uint8_t {
    base_port0,
    enhanced_port0,
    host,
    router,
    switch_to_host,
    switch_to_switch
};

// Lifetimes and error thresholds. They ride along with the Sets that bring a port up, and are never by
// themselves a reason to write to a port that is running.
void put_tuning_in(wire::PortInfo& info, PortKind kind);

// How long a packet may stay in a switch: 4.096 us * 2^18, about a second.
constexpr std::uint8_t switch_life_time_value = 18;

}  // namespace weft::sm
