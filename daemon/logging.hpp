// Where the daemon's log goes.
#pragma once

#include "base/log.hpp"

namespace weft::daemon {

// To the journal, with priorities, if systemd has connected standard error to it. Else to standard error.
Log open_log();

}  // namespace weft::daemon
