// What `topology check` and `accept fabric` show people.
#pragma once

#include <string>

#include "api/health.hpp"

namespace weft::ctl {

std::string show_cabling_check(const api::CablingCheck& reply);
std::string show_accepted_cabling(const api::AcceptedCabling& reply);

}  // namespace weft::ctl
