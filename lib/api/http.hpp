// Requests and replies as HTTP has them, apart from any socket or library.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/json.hpp"
#include "policy/tokens.hpp"

namespace weft::api {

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

// From `tenant` on, each level includes those before it.
enum class Access : std::uint8_t { none, jobs, tenant, read, change };

struct Caller {
    std::string name;  // for the audit trail: "alice", "uid 1234" or "token slurm"
    Access access = Access::none;
    std::optional<policy::Token> token;  // on the network

    static Caller with(const policy::Token& token);
    // A tenant's, or all that a confined administrator may change.
    std::optional<policy::KeyRanges> keys() const { return token ? token->keys : std::nullopt; }
};

using NamedValues = std::vector<std::pair<std::string, std::string>>;

struct Request {
    std::string method;  // "GET"
    std::string path;    // "/v1/status": percent-decoded, without the query
    NamedValues query;   // percent-decoded, in order; a name without "=" has an empty value
    std::string body;
    Caller caller;
    NamedValues headers;
    bool is_sequel = false;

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
    // Of a stream. Once the body is sent, the server makes this request itself, and sends that reply's body
    // too.
    std::shared_ptr<const Request> sequel;
};

Error body_too_long();

Response json_response(Json body, unsigned status = 200);
unsigned http_status(ErrorCode code);
// An ErrorReply, by default with the status that fits the code.
Response error_response(const Error& error, std::optional<unsigned> status = std::nullopt);

}  // namespace weft::api
