// Who is to be master (IBA 14.4.1): a pure function of what the managers have said.
#pragma once

#include <optional>
#include <set>
#include <span>

#include "sm/manager_record.hpp"

namespace weft::sm {

// A standby that takes over so soon after its master's last answer trusts that it has missed no change.
constexpr Duration trust_in_last_answer = 2s;

struct Verdict {
    enum class Action : std::uint8_t {
        lead,
        follow,
        hand_over,
        await_handover,  // from a master that this one outranks
    };

    Action action = Action::lead;
    Guid other;

    bool operator==(const Verdict&) const = default;
};

struct Circumstances {
    bool may_fail_back = true;
    Lid manager_of_own_port;     // as the port says
    Duration vacancy{};          // how long there has been no master
    std::set<Guid> passed_over;  // the standbys that an administrator did not hand the fabric to
};

// The higher priority wins, then the lower GUID.
bool outranks(const ManagerRecord& one, const ManagerRecord& rival);

// The others are in the order of their rank.
Verdict judge(const ManagerRecord& self, std::span<const ManagerRecord> others,
              const Circumstances& circumstances);

// Whether that standby would go on with this manager's policy, as far as can be known.
bool would_keep_policy(const ManagerRecord& self, const ManagerRecord& standby);

// The standby that is best placed to take over now, whatever its rank against this manager.
const ManagerRecord* best_successor(const ManagerRecord& self, std::span<const ManagerRecord> others);

}  // namespace weft::sm
