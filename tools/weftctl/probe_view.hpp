// The report of a probe, for people and for scripts.
#pragma once

#include <string>

#include "api/json.hpp"
#include "probe/prober.hpp"

namespace weft::ctl {

std::string probe_as_text(const probe::ProbeSettings& settings, const probe::Report& report);
api::Json probe_as_json(const probe::ProbeSettings& settings, const probe::Report& report);

std::string local_end_in_words(const probe::LocalEnd& local_end);
api::Json local_end_as_json(const probe::LocalEnd& local_end);

}  // namespace weft::ctl
