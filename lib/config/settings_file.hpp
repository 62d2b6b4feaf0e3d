// Reads weft.yaml and --set. Any error refuses them whole, with its place and cause.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "config/settings.hpp"
#include "config/sources.hpp"

namespace weft::config {

// The defaults, then the file if there is one, then the overrides.
Result<Settings> load_settings(const Sources& sources);

// The keys that differ and that a reload cannot change.
std::vector<std::string> settings_needing_restart(const Settings& running, const Settings& wanted);

}  // namespace weft::config
