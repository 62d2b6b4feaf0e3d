// Who has the places and the memory of an HTTP server, and who must make way when they run out. Each level of
// access has its own, so that none can crowd out another. It knows connections only by their numbers.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>

#include "api/http.hpp"
#include "base/clock.hpp"

namespace weft::daemon {

struct HttpLimits {
    // Open connections. Together they keep descriptors below 1024, where those of ibsim's library begin.
    // One caller gets seven eighths at most.
    std::size_t strangers = 16;
    std::size_t tenants = 0;
    std::size_t readers = 256;
    std::size_t changers = 512;
    // Of bodies and of replies that are not yet read, for each level. No large one is added to this much.
    std::size_t held_bytes = 512U << 20;
    std::size_t header_bytes = 32U << 10;  // with the request line

    Duration to_ask = 30s;         // for a whole request, from connecting or from the end of the last reply
    Duration to_ask_again = 150s;  // after a valid token. Longer than clients keep an idle connection
    Duration to_read = 60s;        // for a whole reply
    Duration grace = 2s;  // a client that takes longer over either makes way, if there is no other room
    Duration strangers_grace = grace;  // with none, a newcomer always gets its chance to show a token
    unsigned percent_of_loop = 50;

    std::size_t places(api::Access access) const;
};

class ConnectionLimits {
public:
    static constexpr std::size_t always_affordable = 64U << 10;  // bytes

    struct Load {
        std::size_t own_bytes = 0;
        api::SharedText shared;  // counts once, however many hold it

        bool is_large() const { return own_bytes > always_affordable || !shared.empty(); }
    };

    // `evict` is told of each connection that has had to make way. It has left by then.
    ConnectionLimits(const HttpLimits& limits, std::function<void(int connection)> evict)
        : limits_(limits), evict_(std::move(evict)) {}

    // The refusals are for the client to read. A connection is admitted again when it shows another caller.
    Result<> admit(int connection, const api::Caller& caller, TimePoint now);
    // In place of what it held before.
    Result<> hold(int connection, Load load, TimePoint now);
    // Nothing while it is the client that waits.
    void set_awaited_since(int connection, std::optional<TimePoint> since);
    void leave(int connection) { clients_.erase(connection); }

private:
    struct Client {
        api::Caller caller;
        std::optional<TimePoint> awaited_since;
        Load load;
    };
    using Filter = std::function<bool(const Client&)>;

    bool make_place(const Filter& among, std::size_t places, TimePoint now);
    bool evict_slowest(const Filter& among, TimePoint now);
    std::size_t bytes_held(api::Access access, const Load& further) const;

    HttpLimits limits_;
    std::function<void(int)> evict_;
    std::map<int, Client> clients_;
};

}  // namespace weft::daemon
