// The reply of /v1/history/series, for people and for spreadsheets.
#pragma once

#include <string>

#include "api/history.hpp"

namespace weft::ctl {

std::string show_series(const api::Series& reply);
std::string series_as_csv(const api::Series& reply);

}  // namespace weft::ctl
