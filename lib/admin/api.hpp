// The admin API: HTTP requests in, replies out. It knows no socket and no HTTP library; the daemon's adapter
// supplies both, and says who is calling. For the event loop's thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "admin/control.hpp"
#include "base/event_loop.hpp"
#include "base/result.hpp"
#include "base/task.hpp"

namespace weft::history {
class History;
}

namespace weft::admin {

// The API refuses a request past any of these. An adapter need keep only one byte more than a body may have.
namespace limits {
constexpr std::size_t body_bytes = 1U << 20;
constexpr std::size_t body_depth = 16;      // of JSON arrays and objects
constexpr std::size_t target_bytes = 8192;  // the path and the query together
constexpr std::size_t query_parameters = 32;
constexpr std::size_t waiting_replies = 256;  // large replies that are queued or being built
constexpr std::size_t members = 100'000;      // in one list of a change, with host lists written out
constexpr std::size_t entries = 10'000;  // of events or of the audit trail in one reply; more are left out
}  // namespace limits

// Each level includes those before it.
enum class Access : std::uint8_t { none, read, change };

struct Caller {
    std::string name;  // for the audit trail: "alice", or "uid 1234"
    Access access = Access::none;
};

using NamedValues = std::vector<std::pair<std::string, std::string>>;

struct Request {
    std::string method;  // "GET"
    std::string path;    // "/v1/status": percent-decoded, without the query
    NamedValues query;   // percent-decoded, in order; a name without "=" has an empty value
    std::string body;
    Caller caller;
    NamedValues headers;

    // Repeated ones are joined with commas, as HTTP defines it.
    std::optional<std::string> header(std::string_view lower_case_name) const;
};

// Large text in pieces, which several replies may hold at once.
using SharedText = std::vector<std::shared_ptr<const std::string>>;

struct Response {
    unsigned status = 200;
    std::string content_type = "application/json";
    std::string body;
    NamedValues headers;     // any others to send, such as Allow
    SharedText shared_tail;  // is sent after the body
};

// {"error": {"code", "message"}} with the status that fits the code. Also for an adapter's own refusals.
Response error_response(const Error& error);

class Api {
public:
    // All three must outlive the API, and the API must outlive the tasks of `handle`.
    Api(EventLoop& loop, Control& control, history::History& history);
    Api(const Api&) = delete;
    Api& operator=(const Api&) = delete;
    ~Api();

    // Every request gets a reply, whatever its bytes. Any number may be under way, and each may be cancelled.
    Task<Response> handle(Request request);
    // The same for callers whom nobody vouches for: they get the metrics, and no other route exists.
    Task<Response> handle_scrape(Request request);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace weft::admin
