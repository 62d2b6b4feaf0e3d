// What one seed runs on: a small fabric of a random shape, its tenants, and up to three managers.
#pragma once

#include <array>
#include <deque>

#include "soak/rig/machine.hpp"
#include "soak/rig/trail.hpp"
#include "soak/rig/uneven_loop.hpp"

namespace weft::soak {

enum class Level : std::uint8_t { none, limited, full };
std::string_view to_string(Level level);

struct Tenant {
    enum class Kept : std::uint8_t {
        in_files,    // a host is in at most one of these at a time
        amended,     // it starts in the files, and is then changed through the API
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

struct Host {
    std::string name;
    sim::PortIndex port;
    Guid guid;
    config::Selector selector;  // how the operator calls it
};

// One host's place in one tenant, by their indices.
struct Seat {
    std::size_t host = 0;
    std::size_t tenant = 0;
};

Level level_in(std::span<const PKey> table, PKey key);

struct World {
    World(std::uint64_t seed, Detail detail);

    const sim::Hardware& hardware() const { return network.hardware(); }
    sim::PortName name_of(sim::PortIndex port) const;
    std::string name_of(Seat seat) const;
    std::size_t index_of(const Machine& machine) const;
    sim::PortIndex port_of(const Machine& machine) const;
    bool is_replicated() const { return has_secret && machines.size() > 1; }

    const sim::Port& port_of(std::size_t host) const { return hardware()[hosts[host].port]; }
    // Its link carries traffic, at least one way.
    bool is_running(std::size_t host) const;
    // What the host's own table says.
    Level held(std::size_t host, PKey key) const { return level_in(port_of(host).pkeys, key); }
    // What its switch port lets through, and so what root on the host could use. It must have a cable.
    Level admitted(std::size_t host, PKey key) const;
    // What the policy in force on that machine says. Nothing if there is none yet.
    std::optional<Level> granted(const Machine& machine, Seat seat) const;

    // Further partitions that hold every host and never change. They spread the tenants' keys over two
    // blocks, so that a move takes more than one Set.
    unsigned bystanders;
    sim::Chance chance;
    UnevenLoop loop;
    Trail trail;
    Disks disks;
    sim::Network network;
    std::vector<Host> hosts;
    std::vector<Seat> seats;
    std::vector<std::string> switches;
    bool has_secret = false;
    std::vector<unsigned> priorities;  // by machine
    bool ranks_are_overruled = false;  // by an order to hand over
    bool sets_may_have_strayed = false;
    std::deque<Machine> machines;
};

}  // namespace weft::soak
