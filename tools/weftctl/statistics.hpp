// The statistics of a group or a virtual fabric, as text.
#pragma once

#include <string>
#include <vector>

#include "api/statistics.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {

std::string show_statistics(const api::Statistics& statistics);

// For a list: the entry's own columns or cells, followed by the gist of its statistics.
std::vector<Column> with_summary(std::vector<Column> own);
std::vector<std::string> with_summary(std::vector<std::string> own, const api::Summary& entry);

}  // namespace weft::ctl
