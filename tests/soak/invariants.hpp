// What must hold at every moment, whatever the faults. It is read from the simulated hardware alone.
#pragma once

#include <map>

#include "soak/promises.hpp"

namespace weft::soak {

class Invariants {
public:
    Invariants(World& world, Promises& promises)
        : world_(world), promises_(promises), running_tables_(world.hosts.size()) {}

    // After every Set, fault and reply. What it finds goes to the trail.
    void check();
    // A fault that no promise covers suspends them until the fabric has come to rest, which it still must.
    void excuse(std::string_view reason);
    void end_excuse() { is_excused_ = false; }
    // A pass that a new cable surprises may write to what another master runs.
    void note_new_cable();
    void note_write(const Machine& machine);

private:
    struct Address {
        Lid lid;
        bool was_shared = false;  // as after a split, in which both sides gave it out
    };

    bool has_rival(const Machine& machine) const;
    void note_overtaken_passes();
    void check_isolation(std::size_t host);
    void check_default_partition(std::size_t host);
    void check_key_indices(std::size_t host);
    void check_lids();

    World& world_;
    Promises& promises_;
    bool is_excused_ = false;
    std::map<const Machine*, std::uint64_t> surprised_passes_;
    std::map<const Machine*, std::uint64_t> overtaken_passes_;  // another led while their own cable was out
    std::vector<std::vector<PKey>> running_tables_;  // by host, as last seen; empty while its link is not
    std::map<sim::PortIndex, Address> running_addresses_;
};

}  // namespace weft::soak
