// The P_Key table of every end port, and of every switch port that enforces its partitions.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/problem.hpp"
#include "base/result.hpp"
#include "fabric/fabric.hpp"
#include "fabric/pkey_table.hpp"
#include "partition/grants.hpp"

namespace weft::partition {

// By port GUID, the last key that each index held. Ports that only ever held the default key are left out.
using PKeyIndexHistory = std::map<Guid, fabric::PKeyTable>;

struct KeyPlan {
    fabric::PerPort<std::optional<fabric::PKeyTable>> tables;  // nothing where a port's table does not matter
    PKeyIndexHistory changed_index_history;
    std::vector<Problem> problems;
    // No port of one of these hosts may gain one of these keys while another has yet to lose a key.
    std::set<PKey> exclusive;
    std::vector<std::vector<fabric::PortIndex>> hosts;
};

// A switch port that is up, can enforce, and does not face a known switch. It holds the keys of the port
// that it faces, or a stranger's if that port cannot be identified.
bool is_enforcing_port(const fabric::Fabric& fabric, fabric::PortIndex port);

// A port that cannot hold all its keys gets fewer, and a problem says so.
KeyPlan plan_keys(const fabric::Fabric& fabric, const Grants& grants,
                  const fabric::PerPort<fabric::PKeyTable>& held, const PKeyIndexHistory& index_history);

// Refuses grants that overflow a table or claim index 0 twice, naming the port. A port on which they ask for
// nothing new is let through, or one odd port would block every edit, revocations too.
Result<> check_fit(const fabric::Fabric& fabric, const Grants& wanted, const Grants* running);

}  // namespace weft::partition
