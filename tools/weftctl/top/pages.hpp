// The API's replies as the rows of a page.
#pragma once

#include "api/focus.hpp"
#include "api/manager.hpp"
#include "weftctl/top/page.hpp"

namespace weft::ctl::top {

// A group or a virtual fabric.
struct Entry {
    Place place;
    api::Summary summary;
};

// Whether the manager is healthy now, and its first few problems and warnings.
Rows health_rows(const api::Status& status, const Canvas& canvas);
// One line for each group or virtual fabric.
Rows summary_rows(const std::vector<Entry>& entries, Place::Kind kind, const Canvas& canvas);
// A utilisation histogram beside the error categories.
Rows statistics_rows(const Entry& entry, const Canvas& canvas);
Rows link_rows(const api::Ranking& ranking, const Canvas& canvas);
Rows port_rows(const api::PortCounters& deltas, const api::PortCounters& totals);

}  // namespace weft::ctl::top
