// What this manager, or its master, has given each link to a host. It tells a table that an earlier term left
// behind from one that a lost change wrote.
//
// The table that counts is that of the enforcing switch port, since a host's owner can write the host's own.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/clock.hpp"
#include "fabric/snapshot.hpp"
#include "partition/key_plan.hpp"

namespace weft::partition {

// It is stored before the Sets go out, so the link shows `confirmed`, `planned` or something in between.
struct KeyRecord {
    Guid host;                    // zero if it could not be identified
    std::vector<PKey> confirmed;  // both in order
    std::vector<PKey> planned;
    WallTime time;  // of two managers' records, the later counts

    bool is_settled() const { return confirmed == planned; }
    bool operator==(const KeyRecord&) const = default;
};

// By the switch's port, or by the host's if it is cabled to no switch.
using KeyRecords = PagedMap<fabric::PortId, KeyRecord>;

// Those that are new, change, or are not settled. On hold, a running link's record is left as it is.
KeyRecords records_for_plan(const fabric::Snapshot& seen, const KeyPlan& plan, const KeyRecords& records,
                            bool is_on_hold, const fabric::PortList& scope);

KeyRecords records_as_shown(const fabric::Snapshot& seen);  // of the running links

struct Mismatch {
    fabric::PortIndex port;  // the host's, or the switch's if the host cannot be identified
    std::vector<PKey> extra;
    std::vector<PKey> missing;
};

// The running links that show neither what the intent grants nor what their records allow. Memberships that
// move with the mastership are left out for `managers`.
std::vector<Mismatch> find_mismatches(const fabric::Snapshot& seen, const Intent& intent,
                                      const KeyRecords& records, const std::set<Guid>& managers);

// Whether any running link shows such a key.
bool shows_key(const fabric::Snapshot& seen, bool (*is_one)(PKey key));

}  // namespace weft::partition
