// What is remembered of each cable that has ever been found bad. A record stays with the serial numbers of
// the cable's modules where those are known, and otherwise with its ports.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fabric/link_hold.hpp"
#include "health/cable_ends.hpp"
#include "health/cable_judge.hpp"

namespace weft::health {

struct CableNote {
    WallTime time;
    std::string text;
};

struct CableRecord {
    struct Verdict {
        CableFault fault;
        WallTime since;
        bool is_for_its_rate = false;  // then it ends with that, and needs no clean period
        Duration clean_for{};
    };

    fabric::HeldPort one;  // where it is, or last was
    fabric::HeldPort other;
    std::set<std::string> serials;      // as switches read them
    std::set<fabric::PortId> siblings;  // the ports of other links on a module of several
    unsigned offences = 0;
    std::optional<Verdict> verdict;  // while it counts as bad
    std::vector<CableNote> notes;    // the latest, oldest first

    CableEnds ends() const { return {one.id, other.id}; }
    void place(const fabric::Fabric& fabric, fabric::PortIndex first_end);
    void note(WallTime time, std::string text);
    Duration clean_period(Duration first) const;
    fabric::LinkHold as_hold() const;
};

struct CableRecords {
    static constexpr std::size_t most_settled = 2048;  // of those that are not in place and bad

    std::map<CableEnds, CableRecord> placed;
    std::vector<CableRecord> removed;

    void trim();
};

std::string encode(const CableRecords& records);
CableRecords decode_cable_records(std::string_view bytes);  // none if they are damaged

}  // namespace weft::health
