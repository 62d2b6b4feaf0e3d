// What an observer says that a takeover would change.
#pragma once

#include <string>

#include "admin/json.hpp"

namespace weft::ctl {

std::string show_takeover(const admin::JsonValue& reply);

}  // namespace weft::ctl
