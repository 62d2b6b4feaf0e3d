// An image: the fabric and every port's counters over one span of time. It is shared as a pointer to const,
// so any thread may read it and a freeze frame is just that pointer.
//
// Images merge by simple rules, which is why they are laid out so: deltas and their periods add up, flags
// combine, and the totals are the last image's.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "fabric/snapshot.hpp"
#include "history/column.hpp"
#include "history/counter.hpp"
#include "history/ids.hpp"
#include "history/routes.hpp"

namespace weft::history {

enum class ReadingStatus : std::uint8_t {
    not_polled,   // the port is not active, or has no counters
    ok,           //
    no_response,  // stale: the totals are the last known, and the next reading's deltas cover the gap
    withheld,     // only in a tenant's excerpt: the link carries others' traffic too
};

std::string_view to_string(ReadingStatus status);  // permanent, as spelt above

// How one port's numbers came about.
struct Reading {
    WallTime time;         // of the totals, so older than the image if they are stale
    Duration period{};     // that the deltas cover, on the steady clock; zero if there are none
    CounterSet supported;  // empty if the port was never read
    CounterSet saturated;  // stuck at the top, so these are lower bounds
    ReadingStatus status = ReadingStatus::not_polled;
    bool is_first = false;          // there was nothing to subtract from
    bool unexpected_clear = false;  // by someone else or a reboot; what was counted just before it is lost
    bool clear_failed = false;      // our own clear was not confirmed
    SplitSet splits;                // those that the device keeps, of the ones that the image has parts of
    // What the port could have sent in one tick of xmit_wait. The default is that of NVIDIA's Quantum
    // switches, and stands where the device does not say.
    std::uint16_t bytes_per_wait_tick = 8;
    bool partly_stale = false;  // in a merged image: it was read in some of the sweeps, but not in all

    bool changed_tenant = false;     // in a merged image: its deltas have traffic from under other keys
    bool totals_incomplete = false;  // they lack what a damaged stored image had counted

    bool has_totals() const { return !supported.empty(); }
    bool has_deltas() const { return period > Duration::zero(); }
};

// Those that apply, of "stale", "partly_stale", "first_reading", "saturated", "unexpected_clear",
// "clear_failed" and "totals_incomplete".
std::vector<std::string_view> flag_names(const Reading& reading);

// Means something for the ports whose reading has the part's split.
struct PartColumns {
    Part part;
    Column totals;
    Column deltas;
    Column saturated;  // 1 where the delta is a lower bound
};

struct SubnetManagerInfo {
    Guid guid;  // of its port
    std::uint8_t priority = 0;
    wire::SmState state{};

    bool operator==(const SubnetManagerInfo&) const = default;
};

struct Managers {
    SubnetManagerInfo self;  // not active, if it only observes
    std::vector<SubnetManagerInfo> others;

    bool only_observes() const { return self.guid != Guid{} && self.state != wire::SmState::master; }
    bool operator==(const Managers&) const = default;
};

// What an image of several sweeps was made of. Its own id is that of the last.
struct Merged {
    ImageId first;
    std::uint64_t sweeps = 0;
    Duration covered{};     // less than its span if no images were taken for some of it
    Duration resolution{};  // how closely its ends could be chosen

    bool operator==(const Merged&) const = default;
};

// The times of images may be this far from the time of day, and follow it only beyond that.
constexpr Duration smallest_clock_step = 500ms;

// While a daemon runs, ids count the steady clock's microseconds.
constexpr ImageId id_after(ImageId last, Duration span) {
    return ImageId{last.value() + (span / 1us)};
}

struct Image {
    ImageId id;
    // The deltas describe the time after `start` up to `end`, when the sweep finished. Both are whole
    // milliseconds, and the steady clock's time apart. Images that follow one another leave no gap, unless
    // the time of day was set.
    WallTime start;
    WallTime end;
    Duration interval{};  // as configured at the time
    Duration sweep_duration{};

    std::shared_ptr<const fabric::Fabric> fabric;  // indexes everything below
    fabric::PerPort<Reading> readings;
    PerCounter<Column> totals;  // start at the first reading's value and never fall
    PerCounter<Column> deltas;
    // In order, and only for the service levels and lanes that virtual fabrics use. There are none while all
    // share one level: then the counters of the whole port are theirs.
    std::vector<PartColumns> parts;

    // Shared with the snapshot that the sweep went by. Null means that nothing is known.
    std::shared_ptr<const fabric::PKeyTables> keys;
    std::shared_ptr<const fabric::VirtualFabrics> virtual_fabrics;
    std::shared_ptr<const fabric::LaneMaps> lane_maps;
    // A bit for each service level that others have used too: a virtual fabric that has gone, or a QoS rule.
    std::uint16_t former_levels = 0;
    RoutesPtr routes;
    Managers managers;
    std::optional<Merged> merged;
    std::size_t damaged = 0;  // stored images that should be in it, and could not be read whole

    // A single sweep is described as if it were merged from itself alone.
    Merged composition() const { return merged.value_or(Merged{id, 1, end - start, end - start}); }
    Sweeps sweeps() const { return {composition().first, id}; }  // its name in the API
    const PartColumns* find(Part part) const;                    // or null
    // The lane on which a service level leaves a port. Nothing where the tables are left to the hardware.
    std::optional<wire::Lane> lane_of(fabric::PortIndex port, std::uint8_t service_level) const;
};

using ImagePtr = std::shared_ptr<const Image>;

ImagePtr moved_in_time(ImagePtr image, Duration shift);
// Its fabric, keys, lanes and last routes.
fabric::Snapshot snapshot_of(const Image& image);

}  // namespace weft::history
