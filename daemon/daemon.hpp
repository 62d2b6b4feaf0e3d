// weftd: one manager, with the real clock, port, socket and signals put in its seams.
#pragma once

#include "base/result.hpp"
#include "daemon/command_line.hpp"

namespace weft::daemon {

// Until a signal stops it. A failure is one sentence that says what to do.
Result<> run(const Invocation& invocation);

}  // namespace weft::daemon
