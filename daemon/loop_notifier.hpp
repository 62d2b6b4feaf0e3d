// Lets an object's thread call it back on the event loop, for as long as the object lives.
#pragma once

#include <memory>
#include <utility>

#include "daemon/system_loop.hpp"

namespace weft::daemon {

// Made and destroyed on the loop. Declare it before the thread that uses it.
class LoopNotifier {
public:
    LoopNotifier(SystemLoop& loop, Callback on_notify)
        : loop_(loop), on_notify_(std::make_shared<const Callback>(std::move(on_notify))) {}

    // From any thread. Each is one call, unless the notifier is gone by then.
    void notify() const {
        loop_.post([weak = std::weak_ptr{on_notify_}] {
            if (const auto on_notify = weak.lock()) (*on_notify)();
        });
    }

private:
    SystemLoop& loop_;
    std::shared_ptr<const Callback> on_notify_;
};

}  // namespace weft::daemon
