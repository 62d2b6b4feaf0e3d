// The API's replies as the rows of a page.
#pragma once

#include "admin/json.hpp"
#include "weftctl/top/page.hpp"

namespace weft::ctl::top {

using admin::JsonValue;

// One line for each group or virtual fabric.
Rows summary_rows(const JsonValue& entries, Place::Kind kind, const Canvas& canvas);
// A utilisation histogram beside the error categories.
Rows statistics_rows(const JsonValue& entry, const Canvas& canvas);
Rows link_rows(const JsonValue& ranking, const Canvas& canvas);
Rows port_rows(const JsonValue& deltas, const JsonValue& totals);

}  // namespace weft::ctl::top
