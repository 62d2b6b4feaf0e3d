// The reply of /v1/history/series, for people and for spreadsheets.
#pragma once

#include <string>

#include "admin/json.hpp"

namespace weft::ctl {

std::string show_series(const admin::JsonValue& reply);
std::string series_as_csv(const admin::JsonValue& reply);

}  // namespace weft::ctl
