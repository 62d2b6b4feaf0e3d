// LID assignment: a pure function of the fabric and of the LIDs that were given out before.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/problem.hpp"
#include "fabric/fabric.hpp"
#include "fabric/lid_lease.hpp"

namespace weft::lids {

struct Assignment {
    fabric::PerPort<Lid> lids;  // 0 for a port that is not an end port, or for which none is left
    fabric::PerPort<std::uint8_t> lmcs;
    std::vector<fabric::LidLease> new_leases;  // each replaces any other of its port or its LID
    std::vector<Problem> problems;
};

// A port keeps the valid LID that it has. Of two that have the same, the one that is Active keeps it, then
// the one that it was given to, then the lower GUID. A port without one gets its old one back, or else the
// lowest that was never given out. The LIDs of absent ports are taken last, the oldest lease first.
//
// With an LMC above 0, a host or router gets an aligned range, and its lease is the first LID of that. It
// keeps a LID that can start a range, unless a switch is in the way. Where ranges run out, it gets a single
// LID.
Assignment assign_lids(const fabric::Fabric& fabric, std::span<const fabric::LidLease> oldest_first,
                       std::uint8_t lmc = 0);

// The ports with the LIDs that assign_lids would give, where that only means that ports get their leases
// back. `assigned` is the outcome of the last assignment, which left no port wanting and had the same LMC.
std::optional<fabric::Ports> with_leased_lids(const fabric::Fabric& fabric, const fabric::Fabric& assigned,
                                              std::span<const fabric::LidLease> leases, std::uint8_t lmc);

// The leases after an assignment, again oldest first.
void renew(std::vector<fabric::LidLease>& leases, std::span<const fabric::LidLease> new_leases);

}  // namespace weft::lids
