// weft.yaml as plain structs. Every setting has a default, so the daemon needs no file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/gid.hpp"
#include "base/ids.hpp"
#include "base/log.hpp"
#include "base/units.hpp"
#include "config/congestion.hpp"
#include "config/listen_address.hpp"
#include "config/port_groups.hpp"

namespace weft::config {

struct PortSettings {
    std::string device;   // empty: the first InfiniBand device with a port that is up
    unsigned number = 0;  // 0: that device's first such port

    bool operator==(const PortSettings&) const = default;
};

struct SmSettings {
    unsigned priority = 0;
    std::uint64_t subnet_prefix = link_local_prefix;
    unsigned lmc = 0;
    Duration flap_half_life = 5min;
    Duration poll_interval = 5s;
    unsigned smp_window = 16;
    unsigned smp_window_per_switch = 2;
    Duration smp_timeout = 200ms;
    unsigned smp_retries = 3;
    Duration verify_interval = 10min;
    bool fail_back = true;
    std::vector<Guid> managers;  // in order; empty: any port may be one
    Duration master_timeout = 5s;
    Duration foreign_master_timeout = 30s;

    bool operator==(const SmSettings&) const = default;
};

// The quotas are for each port.
struct SaSettings {
    unsigned groups_per_port = 256;
    unsigned services_per_port = 128;
    unsigned subscriptions_per_port = 32;
    unsigned requests_per_second = 100'000;
    std::optional<BitRate> max_rate;

    bool operator==(const SaSettings&) const = default;
};

constexpr Duration longest_m_key_lease = 18h;  // PortInfo has 16 bits for its seconds

struct ProtectionSettings {
    std::optional<bool> m_keys;  // nothing: with tenants, if every enrolled manager can hold them
    unsigned m_key_level = 1;
    Duration m_key_lease = 5min;  // 0: for ever

    bool operator==(const ProtectionSettings&) const = default;
};

struct NameSettings {
    std::string map_file;  // a node-name map; empty: none

    bool operator==(const NameSettings&) const = default;
};

struct TopologySettings {
    std::string plan_file;  // empty: none

    bool operator==(const TopologySettings&) const = default;
};

struct LinkSettings {
    bool auto_drain = true;
    double error_rate = 1e-12;  // a BER
    Duration clean_period = 30min;
    unsigned keep_percent = 50;
    unsigned most_drained_percent = 5;
    bool read_modules = true;

    bool operator==(const LinkSettings&) const = default;
};

struct CounterSettings {
    bool enabled = true;
    Duration interval = 10s;
    unsigned images = 10;
    unsigned frozen_images = 5;
    Duration freeze_lease = 60s;
    bool clear_when_observing = false;

    bool operator==(const CounterSettings&) const = default;
};

struct HistorySettings {
    bool enabled = true;
    Duration fine_interval = 30s;
    Duration fine_keep = 24h;
    Duration coarse_interval = 5min;
    Duration coarse_keep = 30 * 24h;
    std::uint64_t max_size = 24ULL << 30;  // bytes
    std::uint64_t reserve = 256ULL << 20;

    bool operator==(const HistorySettings&) const = default;
};

// Root and the daemon's own user may always read and change.
struct AdminSettings {
    std::string read_group = "weft";
    std::string change_group;

    bool operator==(const AdminSettings&) const = default;
};

struct ApiSettings {
    std::optional<ListenAddress> listen;
    std::string certificate_file;
    std::string key_file;
    std::string client_ca_file;

    bool operator==(const ApiSettings&) const = default;
};

struct MetricsSettings {
    std::optional<ListenAddress> listen;

    bool operator==(const MetricsSettings&) const = default;
};

struct LogSettings {
    LogLevel level = LogLevel::info;

    bool operator==(const LogSettings&) const = default;
};

// Points for each event in ten seconds.
struct WeightSettings {
    unsigned symbol_error = 10;
    unsigned link_error_recovery = 100;
    unsigned link_down = 25;
    unsigned rcv_error = 100;
    unsigned local_link_integrity_error = 100;
    unsigned excessive_buffer_overrun = 100;
    unsigned xmit_discard = 100;
    unsigned vl15_drop = 100;
    // Points for each lane that a link is short of, or for each percent of time or of packets.
    unsigned lane_down = 100;
    unsigned stalled_percent = 100;
    unsigned congested_percent = 250;
    unsigned marked_percent = 50;

    bool operator==(const WeightSettings&) const = default;
};

// The score of each error category from which a port is in trouble. 0: never.
struct ThresholdSettings {
    unsigned integrity = 100;
    unsigned congestion = 100;
    unsigned sma_congestion = 100;
    unsigned security = 10;
    unsigned routing = 100;

    bool operator==(const ThresholdSettings&) const = default;
};

struct Settings {
    PortSettings port;
    SmSettings sm;
    NameSettings names;
    CounterSettings counters;
    AdminSettings admin;
    LogSettings log;
    WeightSettings weights;
    ThresholdSettings thresholds;
    std::vector<PortGroup> groups;
    ApiSettings api;
    MetricsSettings metrics;
    HistorySettings history;
    SaSettings sa;
    ProtectionSettings protection;
    CongestionSettings congestion;
    TopologySettings topology;
    LinkSettings links;

    bool operator==(const Settings&) const = default;
};

}  // namespace weft::config
