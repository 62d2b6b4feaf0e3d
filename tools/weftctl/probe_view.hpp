// The report of a probe, for people and for scripts.
#pragma once

#include <string>

#include "admin/json.hpp"
#include "probe/prober.hpp"

namespace weft::ctl {

std::string probe_as_text(const probe::ProbeSettings& settings, const probe::Report& report);
admin::Json probe_as_json(const probe::ProbeSettings& settings, const probe::Report& report);

std::string station_in_words(const probe::Station& station);
admin::Json station_as_json(const probe::Station& station);

}  // namespace weft::ctl
