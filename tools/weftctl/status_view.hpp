// The status, as text.
#pragma once

#include "api/manager.hpp"

namespace weft::ctl {

std::string show_status(const api::Status& status);
std::string place_of(const api::Manager& manager);

}  // namespace weft::ctl
