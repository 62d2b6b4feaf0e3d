#include "manager/acknowledgement.hpp"

#include <algorithm>

namespace weft::manager {
namespace {

bool is_peer(const replica::Laggard& laggard) {
    return laggard.manager.kin == sm::Kin::peer;
}

// The master's policy has replaced the one that was made here, or is about to.
bool is_overruled(partition::Stamp made, const partition::Lineage& now, const sm::Election& election) {
    if (!now.includes(made)) return true;
    if (!election.follows_peer() || now.stamp() != made) return false;
    const partition::Stamp masters = election.leader()->stamp;
    return masters != made && masters.changes >= made.changes;
}

}  // namespace

Task<Result<std::vector<replica::Laggard>>> see_to_standbys(sm::SubnetManager& subnet,
                                                            replica::Replicator& replicator,
                                                            const tenancy::PolicyKeeper& policy) {
    const partition::Stamp made = policy.lineage().stamp();
    std::vector<replica::Laggard> laggards;
    if (subnet.role() == sm::Role::master) {
        laggards = co_await replicator.confirm(longest_wait_for_standbys);
        // So that a status right after the change shows them in step.
        co_await subnet.ask_standbys();
        // It may be this manager that is cut off, and the standby has then taken over without the change.
        if (std::ranges::any_of(laggards, is_peer)) co_await subnet.look_again("a standby is behind");
    }
    if (subnet.role() == sm::Role::discovering && subnet.election().self().has_secret) {
        co_return fail(
            ErrorCode::unavailable,
            "the change is stored, but this manager has lost touch with the fabric and cannot tell "
            "whether its standbys have it; repeat it on the master");
    }
    if (is_overruled(made, policy.lineage(), subnet.election())) {
        co_return fail(ErrorCode::unavailable,
                       "a manager with a newer policy has taken over meanwhile, and may not have the change; "
                       "repeat it on the master");
    }
    co_return laggards;
}

}  // namespace weft::manager
