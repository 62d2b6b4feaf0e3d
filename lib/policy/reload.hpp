// A reload is the difference between the files as they were and as they are. Where that touches a host or a
// key that a change through the API has touched, it is a conflict.
#pragma once

#include "base/result.hpp"
#include "policy/edits.hpp"

namespace weft::policy {

// The edits that the files now say are forgotten. So are those in conflict, if the files are to win;
// otherwise the error names both sides.
Result<Revision> on_new_base(Revision revision, config::Policy files, bool files_win,
                             const HostDirectory& hosts);

// In words, what `files` would take back of the changes that lead from `known` to `base`.
std::vector<std::string> changes_taken_back(const config::Policy& known, const config::Policy& base,
                                            const config::Policy& files, const HostDirectory& hosts);

}  // namespace weft::policy
