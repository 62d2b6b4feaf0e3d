// A manager changes nobody's access on a guess. Before it applies its policy to a switch that it has not run
// itself, it compares the switch's running links with its log. If that does not explain them, or may not be
// the latest, it holds: each port keeps the keys that it was found with. docs/failover.md has the rules.
#pragma once

#include <set>

#include "manager/core.hpp"
#include "partition/adoption.hpp"

namespace weft::manager {

class PolicyHold {
public:
    PolicyHold(const Core& core, Worker& worker) : core_(core), worker_(worker) {}

    void load();
    void follow(const election::SmRecord& leader);  // for a standby
    void begin_term();
    void note_marks(const std::vector<sm::ForeignSmLid>& marks, const fabric::Snapshot& seen);
    // In every sweep of a term. The ports may show any one of the policies, and the last is the one to apply.
    Task<> review(sm::SnapshotPtr seen, std::vector<policy::PolicyPtr> policies, bool gives_m_keys);
    void release(const fabric::Fabric& fabric);  // on an administrator's word

    bool is_on() const { return found_ != nullptr; }
    bool waits_for_peer() const { return is_on() && present_awaited() != nullptr; }
    const std::shared_ptr<const partition::TablesByPort>& found() const { return found_; }
    std::optional<Problem> problem() const;

private:
    const election::SmRecord* present_awaited() const;
    Guid owner_of(Lid lid, const fabric::Fabric& fabric) const;
    bool may_apply_unchecked(const fabric::Snapshot& seen, const policy::PolicyInForce& own,
                             bool gives_m_keys, state::RecoveryFlags& marks) const;
    Task<state::RecoveryFlags> compare(sm::SnapshotPtr seen, std::vector<policy::PolicyPtr> policies,
                                       state::RecoveryFlags marks);
    std::string doubt_in_words(const state::RecoveryFlags& marks) const;
    std::set<Guid> possible_writers() const;
    void note_as_checked(const fabric::Snapshot& seen);

    Core core_;
    Worker& worker_;
    bool had_leases_ = false;  // at the start, as after an import

    std::set<Guid> checked_;                                // switches
    std::set<Guid> former_managers_;                        // their ports
    std::shared_ptr<const partition::TablesByPort> found_;  // null unless it holds
    std::optional<std::string> differences_;                // in words, once they were looked for

    // Of this term.
    std::optional<election::SmRecord> predecessor_;  // if this manager was in step with it
    bool is_first_sweep_ = true;
};

}  // namespace weft::manager
