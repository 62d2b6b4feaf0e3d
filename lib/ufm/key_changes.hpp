// The calls that change a partition. Each is one change of the policy.
#pragma once

#include "ufm/call.hpp"

namespace weft::ufm {

Result<policy::Change> add_guids(const Call& call);
Result<policy::Change> set_guids(const Call& call);
Result<policy::Change> remove_guids(const Call& call);
Result<policy::Change> add_hosts(const Call& call);
Result<policy::Change> remove_hosts(const Call& call);
Result<policy::Change> create_key(const Call& call);
Result<policy::Change> set_qos(const Call& call);
Result<policy::Change> delete_key(const Call& call);

}  // namespace weft::ufm
