// The three parts of a manager that hold what is replicated, as one.
#pragma once

#include "replica/news.hpp"
#include "sa/administrator.hpp"
#include "sm/subnet_manager.hpp"
#include "tenancy/policy_keeper.hpp"

namespace weft::replica {

struct Keepers {
    sm::SubnetManager& subnet;
    tenancy::PolicyKeeper& policy;
    sa::Administrator& administrator;

    State state() const {
        return {subnet.memory(), policy.policy(), policy.pins(), policy.lineage(),
                subnet.stored_link_holds()};
    }
    const std::optional<SecretKey>& secret() const { return subnet.election().credentials().secrets.shared; }
};

}  // namespace weft::replica
