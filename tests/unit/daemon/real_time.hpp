// Runs the real loop in a test. Nothing here is timed: the limit only ends a test that has failed.
#pragma once

#include <functional>

#include "daemon/system_loop.hpp"

namespace weft::daemon {

[[nodiscard]] inline bool run_until(SystemLoop& loop, const std::function<bool()>& condition) {
    const Timer limit = loop.after(60s, [&] { loop.stop(fail(ErrorCode::timeout, "never happened")); });
    Timer next_look;
    Callback look = [&] {
        if (condition()) {
            loop.stop();
        } else {
            next_look = loop.after(1ms, look);
        }
    };
    look();
    return loop.run().has_value();
}

}  // namespace weft::daemon
