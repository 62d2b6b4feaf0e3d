// The checker's own model of the policy: for each seat, all that was ever asked for, and how far back the
// managers and the hardware may still be. docs/faults.md states the same in words.
#pragma once

#include <set>

#include "soak/world.hpp"

namespace weft::soak {

// One seat's part of a command.
struct Wish {
    Seat seat;
    Level level{};
    std::size_t number = 0;        // among the seat's wishes
    std::size_t oldest_rival = 0;  // commands that overlap may take effect in any order
    bool is_news = false;          // the command is about this seat, so its reply speaks for the hardware
};
using Wishes = std::vector<Wish>;

struct Bounds {
    Level least = Level::full;
    Level most = Level::none;
};

class Promises {
public:
    // For as long as a command has no reply.
    class UnderWay {
    public:
        UnderWay(Promises& promises, Wishes& wishes);
        UnderWay(const UnderWay&) = delete;
        UnderWay& operator=(const UnderWay&) = delete;
        ~UnderWay();

    private:
        Promises& promises_;
        const Wishes& wishes_;
    };

    explicit Promises(World& world) : world_(world), records_(world.seats.size()) {}

    Wish ask(Seat seat, Level level);
    void refused(const Wishes& wishes);  // with the word that nothing was changed
    void acknowledged(const Wishes& wishes, const Machine& by, const policy::Outcome& outcome);

    void started(const Machine& machine);
    // A manager that was never promised to have an acknowledged change can lose it for the fabric.
    void acts_as_master(const Machine& machine);
    // What a port has once been brought up to, it must not fall behind again.
    void follow_hardware(Seat seat);
    // The fabric has come to rest, and every manager that runs agrees on this.
    void settled(Seat seat, Level level);

    Bounds for_hardware(Seat seat) const;  // while the port runs
    bool policy_may_say(Seat seat, Level level) const;

private:
    struct Record {
        std::vector<std::optional<Level>> asked;  // nothing for one that was refused
        std::multiset<std::size_t> under_way;
        // Each is the number of the oldest wish that may still count there.
        std::size_t in_policy = 0;
        std::size_t in_hardware = 0;
        std::array<std::size_t, 3> on_machine{};
        std::array<Level, 3> known_as_held{};  // by machine; it withholds nothing that it has not seen given
        Level most_held = Level::none;
        // The ports have shown less than it once held or was promised, so a takeover may withhold it.
        bool has_lapsed = false;

        Bounds since(std::size_t oldest) const;
        bool was_asked_since(std::size_t oldest, Level level) const;
    };

    Record& record_of(Seat seat) { return records_[seat.host * tenants.size() + seat.tenant]; }
    const Record& record_of(Seat seat) const { return records_[seat.host * tenants.size() + seat.tenant]; }
    bool may_be_withheld(const Record& record) const;
    void note_what_is_held(std::size_t machine, const Machine& master);
    std::vector<std::size_t> standbys_that_have(const Machine& master, const policy::Outcome& outcome) const;

    World& world_;
    std::vector<Record> records_;
};

}  // namespace weft::soak
