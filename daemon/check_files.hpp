// weftd --check.
#pragma once

#include <ostream>

#include "base/result.hpp"
#include "config/sources.hpp"

namespace weft::daemon {

// Reads the files as a start would, touches nothing else, and says what it found.
Result<> check_files(const config::Sources& sources, std::ostream& out);

}  // namespace weft::daemon
