// Signals, as events on the loop.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "daemon/system_loop.hpp"

namespace weft::daemon {

// Call this before any thread starts, a library's included: threads inherit the mask. A signal that comes
// before there is a SignalWatch waits for it.
void hold_signals();

class SignalWatch {
public:
    struct Handlers {
        Callback reload;  // SIGHUP
        Callback stop;    // SIGTERM and SIGINT
    };

    static Result<std::unique_ptr<SignalWatch>> start(SystemLoop& loop, Handlers handlers);

private:
    void dispatch() const;

    Handlers handlers_;
    FileDescriptor signals_;
    Watch watch_;
};

}  // namespace weft::daemon
