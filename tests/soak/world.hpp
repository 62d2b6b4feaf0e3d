// What one seed runs on: a small fabric of a random shape, its tenants, and up to three managers.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "soak/rig/machine.hpp"
#include "soak/rig/trail.hpp"
#include "soak/rig/uneven_loop.hpp"
#include "wire/smp.hpp"

namespace weft::soak {

enum class Level : std::uint8_t { none, limited, full };
std::string_view to_string(Level level);

struct Tenant {
    enum class Kept : std::uint8_t {
        in_files,    // a host is in at most one of these at a time
        amended,     // it is changed both in the files and through the API
        through_api  // it is created and deleted there too
    };

    std::string_view name;
    PKey key;
    Kept kept;

    bool is_in_files() const { return kept == Kept::in_files; }
};

constexpr std::array tenants{Tenant{"red", PKey{0x10}, Tenant::Kept::in_files},
                             Tenant{"blue", PKey{0x20}, Tenant::Kept::in_files},
                             Tenant{"green", PKey{0x30}, Tenant::Kept::amended},
                             Tenant{"gold", PKey{0x40}, Tenant::Kept::through_api}};

// How the managers know of each other.
enum class Enrolment : std::uint8_t { none, listed, secret };

struct Host {
    std::string name;
    sim::PortIndex port;
    Guid guid;
    config::Selector selector;  // how the operator calls it
    std::set<sim::PortIndex> former_cables;
};

// One host's place in one tenant, by their indices.
struct Seat {
    std::size_t host = 0;
    std::size_t tenant = 0;
};

Level level_in(std::span<const PKey> table, PKey key);

// What has happened since the fabric was last at rest.
struct Storm {
    bool has_ordered_handover = false;
    bool has_lost_state = false;
    bool has_filled_disk = false;
    bool has_stranger_written = false;
};

struct World {
    World(std::uint64_t seed, Detail detail);

    const sim::Hardware& hardware() const { return network.hardware(); }
    sim::PortName name_of(sim::PortIndex port) const;
    std::string name_of(Seat seat) const;
    std::size_t index_of(const Machine& machine) const;
    sim::PortIndex port_of(const Machine& machine) const;
    bool is_replicated() const { return enrolment == Enrolment::secret && machines.size() > 1; }
    bool has_unenrolled_standbys() const { return enrolment == Enrolment::none && machines.size() > 1; }
    // By cables, the way out of each switch that can be reached from that port.
    std::map<sim::NodeIndex, wire::DirectedRoute> routes_from(sim::PortIndex port) const;

    const sim::Port& port_of(std::size_t host) const { return hardware()[hosts[host].port]; }
    // Its link carries traffic, at least one way.
    bool is_running(std::size_t host) const;
    // What the host's own table says.
    Level held(std::size_t host, PKey key) const { return level_in(port_of(host).pkeys, key); }
    // What its switch port lets through, and so what root on the host could use. It must have a cable.
    Level admitted(std::size_t host, PKey key) const;
    // The more of the two, or nothing while its link carries no traffic.
    Level usable(std::size_t host, PKey key) const;
    // What the policy in force on that machine says. Nothing if there is none yet.
    std::optional<Level> granted(const Machine& machine, Seat seat) const;

    // Further partitions that hold every host and never change. They spread the tenants' keys over two
    // blocks, so that a move takes more than one Set.
    unsigned bystanders;
    sim::Random random;
    UnevenLoop loop;
    Trail trail;
    Disks disks;
    sim::Network network;
    std::vector<Host> hosts;
    std::vector<Seat> seats;
    std::vector<std::string> switches;
    Enrolment enrolment{};
    std::vector<unsigned> priorities;  // by machine
    Storm storm;
    std::deque<Machine> machines;
};

}  // namespace weft::soak
