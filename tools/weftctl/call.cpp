#include "weftctl/call.hpp"

#include "api/binding.hpp"
#include "api/common.hpp"

namespace weft::ctl {
namespace {

constexpr std::size_t most_reply_depth = 64;

// Weeks of a large fabric take a while to merge.
Duration patience_for(const api::Arguments& arguments, Duration usual) {
    const bool has_range = std::ranges::count(arguments, "from", &api::Arguments::value_type::first) > 0;
    return has_range ? std::max<Duration>(usual, 10min) : usual;
}

Outcome failure_to_send(const Error& error, bool json) {
    if (error.code == ErrorCode::permission_denied) return failure(error, json);
    return failure(ExitStatus::no_daemon, "no_daemon", error.message, json);
}

}  // namespace

Outcome failure_to_understand(const Invocation& invocation, std::string_view detail) {
    return failure(
        ExitStatus::no_daemon, "no_daemon",
        fmt::format("what answers on {} is not Weft's API ({}); check {}", invocation.daemon.place(), detail,
                    invocation.daemon.url.empty() ? "--socket" : "--url"),
        invocation.json);
}

OrEnd<Answer<JsonValue>> exchange(const api::Endpoint& endpoint, const api::Arguments& arguments,
                                  Expect expected, const Invocation& invocation, const Send& send,
                                  Duration patience) {
    const Result<api::Request> request = http_request(endpoint, arguments);
    if (!request)
        return tl::unexpected{failure(ExitStatus::usage, "usage", request.error().message, invocation.json)};
    const Progress progress{invocation.stream.show_progress,
                            endpoint.method == "GET" ? "Waiting for weftd" : "Waiting for the fabric"};
    Result<api::Response> response = send(invocation.daemon, *request, patience_for(arguments, patience));
    if (!response) return tl::unexpected{failure_to_send(response.error(), invocation.json)};
    if (expected == Expect::bytes && response->status == 200)
        return Answer<JsonValue>{.body = std::move(response->body)};

    Result<JsonValue> reply = JsonValue::parse(response->body, most_reply_depth);
    if (api::ErrorReply refusal; reply && read_json(*reply, refusal) && !refusal.error.code.empty()) {
        if (invocation.json)
            return tl::unexpected{Outcome{ExitStatus::refused, to_json(refusal).text() + '\n'}};
        return tl::unexpected{failure(ExitStatus::refused, refusal.error.code, refusal.error.message, false)};
    }
    if (!reply || reply->fields().empty() || response->status / 100 != 2)
        return tl::unexpected{
            failure_to_understand(invocation, fmt::format("HTTP status {}", response->status))};
    return Answer<JsonValue>{std::move(response->body), *std::move(reply)};
}

}  // namespace weft::ctl
