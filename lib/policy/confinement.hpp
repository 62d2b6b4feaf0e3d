// What an administrator who is confined to some keys may change: those partitions, and nothing that reaches
// past them into another tenant's.
#pragma once

#include "policy/draft.hpp"

namespace weft::policy {

Result<> check_confined_keys(const Draft& draft, const Diff& changes);
Result<> check_confined_effects(const Draft& draft, const Proposal& proposal);

}  // namespace weft::policy
