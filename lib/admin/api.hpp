// The admin API: HTTP requests in, replies out. It knows no socket and no HTTP library; the daemon's adapter
// supplies both, and says who is calling. For the event loop's thread.
#pragma once

#include <memory>

#include "admin/control.hpp"
#include "api/http.hpp"
#include "base/event_loop.hpp"

namespace weft::history {
class History;
}

namespace weft::admin {

// Builds a large reply off the loop. It may hold only immutable things, by value.
template <class T>
using OffLoop = std::function<Result<T>()>;

class Api {
public:
    // All of these must outlive the API, and the API must outlive its tasks.
    Api(EventLoop& loop, Control& control, history::History& history);
    // The routes that need a running manager are then refused.
    Api(EventLoop& loop, const View& view, history::History& history);
    Api(const Api&) = delete;
    Api& operator=(const Api&) = delete;
    ~Api();

    // Every request gets a reply, whatever its bytes. Any number may be under way, and each may be cancelled.
    Task<api::Response> handle(api::Request request);
    // The same for callers whom nobody vouches for: they get the metrics, and no other route exists.
    Task<api::Response> handle_scrape(api::Request request);
    // For another API, whose large replies then share this one's thread and limits.
    Task<Result<api::Response>> build(const api::Caller& caller, OffLoop<api::Response> job);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace weft::admin
