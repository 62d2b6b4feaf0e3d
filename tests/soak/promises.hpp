// The checker's own model of the policy: for each seat, all that was ever asked for, and which of it each
// manager may still act on. docs/failover.md states the same in words.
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
    bool is_removal = false;       // the manager that was asked granted more
};
using Wishes = std::vector<Wish>;

class Promises {
public:
    // For each seat, the number of the oldest wish that may still count.
    using Knowledge = std::vector<std::size_t>;

    // When a state folder was copied.
    struct Moment {
        Knowledge known;
        std::vector<std::optional<Level>>
            shown;  // by seat; nothing if the port was down, or its change had no reply
    };

    // For as long as a command has no reply.
    class UnderWay {
    public:
        UnderWay(Promises& promises, Wishes& wishes, const Machine& machine);
        UnderWay(const UnderWay&) = delete;
        UnderWay& operator=(const UnderWay&) = delete;
        ~UnderWay();

    private:
        Promises& promises_;
        const Wishes& wishes_;
    };

    explicit Promises(World& world);

    Wish ask(Seat seat, Level level);
    void refused(const Wishes& wishes);  // with the word that nothing was changed
    void acknowledged(const Wishes& wishes, const Machine& by, const policy::Outcome& outcome);
    // The administrator has told a manager to apply whatever policy it has.
    void overruled();
    // The fabric has come to rest, and every manager that runs agrees on this.
    void settled(Seat seat, Level level);

    Moment moment_of(const Machine& machine) const;
    void set_back(const Machine& machine, const Moment& old);
    void damaged(const Machine& machine);  // it can tell that it has lost something
    void wiped(const Machine& machine);    // only the ports can tell it

    void rewritten();  // the fabric, by a stranger
    void note_set(const Machine& sender, sim::NodeIndex node);
    void follow_hardware();

    Level most_from(const Machine& machine, Seat seat) const;  // that it may give the seat now
    Level most_by_all(Seat seat) const { return record_of(seat).since(record_of(seat).removed).second; }
    Level least(Seat seat) const { return record_of(seat).since(record_of(seat).everywhere).first; }

    bool are_ports_being_accepted = false;  // for as long as that command has no reply

private:
    struct Record {
        std::vector<std::optional<Level>> asked;  // nothing for one that was refused
        std::multiset<std::size_t> under_way;
        std::size_t answered = 0;    // the last wish that was acknowledged
        std::size_t removed = 0;     // the last removal that was acknowledged
        std::size_t everywhere = 0;  // the last wish that every manager was said to have
        std::size_t running = 0;     // the last removal that the port has shown since its link came up
        Level shown_since_removal = Level::none;

        std::pair<Level, Level> since(std::size_t oldest) const;  // the least and the most
    };
    // A switch that names a manager which has acknowledged changes since.
    struct Mark {
        const Machine* master = nullptr;
        Lid lid;
        Knowledge known;
    };

    static std::size_t index_of(Seat seat) { return (seat.host * tenants.size()) + seat.tenant; }
    Record& record_of(Seat seat) { return records_[index_of(seat)]; }
    const Record& record_of(Seat seat) const { return records_[index_of(seat)]; }
    const Knowledge& known_to(const Machine& machine) const { return known_[world_.index_of(machine)]; }
    void forget(const Machine& machine, const Knowledge& left);
    Lid master_sm_lid_of(sim::NodeIndex node) const;
    Knowledge known_to_all() const;
    std::vector<std::size_t> managers_that_have(const Machine& master, const policy::Outcome& outcome) const;
    void acknowledged_removal(const Wish& wish, const Machine& by, const policy::Outcome& outcome);

    World& world_;
    std::vector<Record> records_;
    std::vector<Knowledge> known_;  // by machine
    // By machine. It lacks these but has had a sign of that, so it may grant only what the ports confirm.
    std::vector<Knowledge> suspected_;
    std::map<const Machine*, Knowledge> wiped_;
    std::map<sim::NodeIndex, Mark> marks_;
};

}  // namespace weft::soak
