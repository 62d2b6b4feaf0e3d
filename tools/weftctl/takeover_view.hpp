// What an observer says that a takeover would change.
#pragma once

#include <string>

#include "api/change_report.hpp"

namespace weft::ctl {

std::string show_takeover(const api::ChangeReport& reply);

}  // namespace weft::ctl
