// Refusals that an HTTP server writes by itself, to clients whose requests it will not read.
#pragma once

#include <list>

#include "api/http.hpp"
#include "base/event_loop.hpp"
#include "base/file.hpp"

namespace weft::daemon {

// Never waits: the reply is small, and a client that has no room for it goes without.
void send_last_reply(int socket, const api::Response& response);

// A client that cannot send its request does not look for a reply. So its socket stays open for a moment.
class EarlyRejects {
public:
    explicit EarlyRejects(EventLoop& loop) : loop_(loop) {}

    void add(FileDescriptor socket, const api::Response& response);

private:
    struct LingeringSocket {
        FileDescriptor socket;
        Timer end;
    };

    EventLoop& loop_;
    std::list<LingeringSocket> lingering_;  // oldest first
};

}  // namespace weft::daemon
