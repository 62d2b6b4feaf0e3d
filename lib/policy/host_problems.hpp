// Cards that do not get what the policy says of the hosts that they name, and what to do about each.
#pragma once

#include "base/events.hpp"
#include "base/problem.hpp"
#include "policy/revision.hpp"

namespace weft::policy {

std::string why_left_out(Guid port, std::string_view name, const Hosts& hosts);
// A command that admits the ports, or what to do where none can.
std::string how_to_admit(std::span<const Guid> ports, std::string_view name, const Hosts& hosts);

std::vector<Problem> host_problems(const fabric::Fabric& fabric, const PolicyInForce& policy);

// False only if the problems are those of the policy before the change.
bool bears_on_host_problems(const partition::MemberDelta& delta, const fabric::Fabric& fabric,
                            const PolicyInForce& after);

// A card that gets keys by a new name may be an installed host's, or pose as another's. Only a person can
// tell.
std::vector<Event> renamings_into_tenants(const Cards& before, std::span<const Card> changes,
                                          const fabric::Fabric& fabric);

}  // namespace weft::policy
