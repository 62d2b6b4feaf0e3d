// Who is to be master (IBA 14.4.1): a table of rules over what the managers have said.
#pragma once

#include <set>
#include <span>

#include "election/sm_record.hpp"

namespace weft::election {

struct Verdict {
    enum class Action : std::uint8_t {
        lead,
        follow,
        make_way,        // for another master, at once
        await_handover,  // from another master
        fail_back,       // lead, but pass the fabric to a better standby
    };

    Action action = Action::lead;
    Guid other;

    bool operator==(const Verdict&) const = default;
};

struct Context {
    SmRecord self;
    bool has_tenants = false;
    bool may_fail_back = true;
    Lid master_sm_lid;           // of this manager's own port
    Duration vacancy{};          // how long there has been no master
    std::set<Guid> passed_over;  // the standbys that an administrator did not hand the fabric to
    std::set<Guid> stubborn;     // the masters that were waited for in vain
};

// The higher priority wins, then the lower GUID.
bool outranks(const SmRecord& one, const SmRecord& rival);

// The others are in the order of their rank.
Verdict judge(const Context& context, std::span<const SmRecord> others);

// With tenants, only an enrolled manager is given the fabric.
bool could_take_over(const SmRecord& standby, bool has_tenants);
bool would_keep_policy(const SmRecord& self, const SmRecord& standby);

}  // namespace weft::election
