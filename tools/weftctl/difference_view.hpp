// What `topology diff` shows people.
#pragma once

#include <string>

#include "admin/json.hpp"

namespace weft::ctl {

std::string show_difference(const admin::JsonValue& reply);

}  // namespace weft::ctl
