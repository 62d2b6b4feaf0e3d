// What the manager knows of one device: only what the device itself said, and what is in doubt.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/boxed.hpp"
#include "base/clock.hpp"
#include "fabric/fabric.hpp"
#include "fabric/pkey_table.hpp"
#include "mad/pace.hpp"
#include "sm/discover/confirmed_lft.hpp"
#include "sm/discover/confirmed_mft.hpp"
#include "sm/discover/port_lanes.hpp"
#include "sm/program/port_settings.hpp"
#include "sm/smp/workarounds.hpp"
#include "wire/smp.hpp"

namespace weft::sm {

using fabric::PortId;

// Counts sweeps, light ones too, to tell what was read just now from what was read some time ago.
using SweepNumber = Id<struct SweepTag, std::uint64_t>;

// So many rounds of requests, each with all its retries, go unanswered before a node counts as silent.
constexpr std::uint8_t misses_until_silent = 2;

// A table as its device confirmed it. A block is unknown until it is read, and again after a failed Set.
template <class Block>
using ConfirmedBlocks = std::vector<std::optional<Block>>;

enum class Probe : std::uint8_t {
    not_needed,
    from_either_end,
    from_this_end,  // the GUID at this end may have a twin, so what other ports saw proves nothing
};

// Why a link that is up leads nowhere.
enum class DeadEnd : std::uint8_t { none, silent, duplicate, nonsense, out_of_range };

struct FarEnd {
    std::optional<PortId> peer;
    bool is_switch = false;  // the peer, if there is one
    Probe probe = Probe::not_needed;
    SweepNumber probed_in;
    std::uint8_t misses = 0;
    // A link in Init that drops and returns looks the same, though the cable may have moved. So it stays
    // unproven until its switch has been seen to report no change.
    bool unproven = false;
    bool disputed = false;  // it showed a GUID that is elsewhere, and that place is being checked
    DeadEnd dead_end = DeadEnd::none;
    Guid duplicate;
};

struct ConfirmedGuids {
    ConfirmedBlocks<wire::GuidBlock> blocks;
    std::map<std::size_t, wire::GuidBlock> refused;  // by block, what it would not take
};

struct PortRecord {
    Guid guid;  // end ports only
    std::optional<wire::PortInfo> info;
    SweepNumber read_in;
    bool runs_fdr10 = false;
    FarEnd far;

    bool stale = false;  // a host's port that must be read again
    std::uint8_t read_misses = 0;
    std::uint8_t restarts = 0;  // of the host's link, since it was last Active

    ConfirmedBlocks<wire::PKeyBlock> keys;
    SweepNumber keys_refused_in;
    std::optional<AcknowledgedSettings> acknowledged;
    Boxed<ConfirmedLanes> lanes;
    Boxed<ConfirmedGuids> guids;
    bool missed_keys = false;           // it must register again, but only once it holds its planned keys
    bool must_reregister = false;       // it is running, and the manager may not know what it has registered
    std::optional<MKey> planned_m_key;  // nothing until the port is trusted to own its GUID
    // Of a switch port: the M_Key that was last given to its host, until that is known not to have been
    // swapped.
    std::uint64_t m_key_in_doubt = 0;
    TimePoint next_lease_start;  // while its M_Key is unknown

    wire::PortState state() const;  // down if it has not been read; ActiveDefer counts as Active
    bool is_up() const { return state() > wire::PortState::down; }
    bool is_active() const { return state() == wire::PortState::active; }
    bool is_silent() const { return read_misses >= misses_until_silent; }
    bool hides_running_node() const { return is_active() && far.dead_end == DeadEnd::silent; }
    std::uint64_t shown_m_key() const { return info ? info->m_key : 0; }
    // An end port that has an M_Key and has not shown it. It can be read, but would ignore a Set.
    bool is_locked() const { return info && info->m_key == 0 && info->m_key_protection == hidden_m_key; }
    void forget_configuration();
    void note_proven() {
        far.unproven = false;
        m_key_in_doubt = 0;
    }
};

// The directed route to a device that relays SMPs: a switch, or the manager's own node.
struct DrPath {
    wire::DirectedRoute route;
    std::optional<Guid> previous;  // the relay before it
};

using RequestKind = std::tuple<wire::AttributeId, wire::Method, PortNumber>;

struct Device {
    wire::NodeInfo info;
    wire::NodeDescription raw_description;
    std::string description;        // the same, as text
    std::vector<PortRecord> ports;  // by number; entry 0 is unused except on a switch

    mad::Pace pace;
    std::set<RequestKind> ignored_requests;  // it drops these, and answers others
    Workarounds workarounds;
    bool is_edited = false;  // it is in the inventory's list

    // For relays only.
    std::optional<DrPath> dr_path;
    bool stale = false;
    std::uint8_t misses = 0;
    std::optional<wire::SwitchInfo> switch_info;
    ConfirmedLft lft;
    ConfirmedMft mft;

    Guid guid() const { return info.node_guid; }
    bool is_switch() const { return info.type == wire::NodeType::switch_node; }
    IdRange<PortNumber> port_numbers() const { return {is_switch() ? 0U : 1U, ports.size()}; }
    IdRange<PortNumber> cabled_port_numbers() const { return {1, ports.size()}; }
    PortRecord& operator[](PortNumber number) { return ports[number.value()]; }
    const PortRecord& operator[](PortNumber number) const { return ports[number.value()]; }
    const PortRecord& end_port_of(PortNumber number) const { return ports[is_switch() ? 0 : number.value()]; }

    bool is_slow() const { return pace.delay() > Duration::zero(); }
    bool has_port_that(const auto& test) const {
        return std::ranges::any_of(ports, [&](const PortRecord& port) { return std::invoke(test, port); });
    }
    void describe(const wire::NodeDescription& shown) {
        raw_description = shown;
        description = shown.text();
    }
    wire::Capabilities capabilities_of(PortNumber number) const;
    std::uint16_t pkey_capacity_of(PortNumber number) const;
    std::size_t pkey_block_count(PortNumber number) const;
    bool knows_keys_of(PortNumber number) const;
    fabric::PKeyTable keys_of(PortNumber number) const;                        // unknown blocks show as empty
    bool holds_keys(PortNumber number, const fabric::PKeyTable& table) const;  // and all of them are known

    // A switch that some manager has set up since it booted. Any other has an empty multicast table.
    bool has_routes() const {
        return switch_info && (switch_info->linear_fdb_top != Lid{} || workarounds.has(Workaround::lft_top));
    }
    // An enhanced one, which has its address and has yet to become Active.
    bool has_idle_port0() const;
    std::size_t multicast_positions() const { return fabric::positions_for(info.port_count); }
    bool has_multicast_fdb_top() const;
    bool uses_multicast_fdb_top() const;  // a top of 0 limits nothing
    Lid multicast_fdb_top_for(std::size_t blocks) const;
    std::size_t live_multicast_blocks() const;  // those that it forwards by

    // After a reboot, or after someone else has written to it.
    void forget_configuration();
    // The same, but what was empty still is.
    void suspect_reboot();
};

}  // namespace weft::sm
