// Lets an object's thread call it back on the event loop, for as long as the object lives.
#pragma once

#include <memory>
#include <utility>

#include "daemon/system_loop.hpp"

namespace weft::daemon {

// Made and destroyed on the loop. Declare it before the thread that rings it.
class Bell {
public:
    Bell(SystemLoop& loop, Callback on_ring)
        : loop_(loop), on_ring_(std::make_shared<const Callback>(std::move(on_ring))) {}

    // From any thread. Each ring is one call, unless the bell is gone by then.
    void ring() const {
        loop_.post([weak = std::weak_ptr{on_ring_}] {
            if (const auto on_ring = weak.lock()) (*on_ring)();
        });
    }

private:
    SystemLoop& loop_;
    std::shared_ptr<const Callback> on_ring_;
};

}  // namespace weft::daemon
