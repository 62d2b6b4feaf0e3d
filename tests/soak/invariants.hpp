// What no Set of a manager may do, whatever the faults. It is read from the simulated hardware alone.
#pragma once

#include <map>

#include "soak/promises.hpp"

namespace weft::soak {

class Invariants {
public:
    Invariants(World& world, Promises& promises)
        : world_(world), promises_(promises), hosts_(world.hosts.size()) {}

    void note_sending(const Machine& machine, const wire::Header& set);
    void note_new_cable() { last_cabled_ = world_.loop.now(); }
    // What these find goes to the trail.
    void check(const sim::AppliedSet& set);
    void follow_hardware() { compare(nullptr); }  // after a fault or a reply

    // How often a Set was excused, because it was on the wire as a cable was moved or another master wrote.
    unsigned excuses() const { return excuses_; }

private:
    using SetId = std::tuple<std::uint32_t, wire::AttributeId, std::uint32_t>;
    struct Sending {
        const Machine* machine = nullptr;
        TimePoint time;
    };
    // As last seen.
    struct Link {
        std::array<Level, tenants.size()> usable{};
        bool is_open = false;     // a full member of the default partition, which can talk to everyone
        bool was_opened = false;  // by a stranger
        std::vector<PKey> table;  // empty while it is not running
        std::vector<PKey> guard;  // its switch port's
    };
    struct Address {
        Lid lid;
        bool was_shared = false;  // as after a split, in which both sides gave it out
    };

    static SetId id_of(const wire::Header& set) {
        return {static_cast<std::uint32_t>(set.transaction), set.attribute, set.modifier};
    }
    std::vector<std::string> compare(const Machine* sender);
    void compare_keys(std::size_t host, const Machine* sender, std::vector<std::string>& faults);
    bool is_held_down_by_cable(Seat seat, const Machine* sender) const;
    void compare_indices(std::size_t host, const Machine* sender, std::vector<std::string>& faults);
    void compare_lids(std::vector<std::string>& faults);

    World& world_;
    Promises& promises_;
    std::map<SetId, Sending> sendings_;
    TimePoint last_cabled_;
    std::map<const Machine*, TimePoint> last_written_;
    unsigned excuses_ = 0;
    std::vector<Link> hosts_;
    std::map<sim::PortIndex, Address> running_addresses_;
};

}  // namespace weft::soak
