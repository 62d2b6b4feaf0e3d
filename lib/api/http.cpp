#include "api/http.hpp"

#include "api/codec.hpp"
#include "api/common.hpp"
#include "base/text.hpp"

namespace weft::api {

Caller Caller::with(const policy::Token& token) {
    Caller caller{"token " + token.name, Access::tenant, token};
    if (token.role == policy::Role::job) caller.access = Access::jobs;
    if (token.role == policy::Role::read) caller.access = Access::read;
    if (token.role == policy::Role::admin) caller.access = Access::change;
    return caller;
}

std::optional<std::string> Request::header(std::string_view lower_case_name) const {
    std::optional<std::string> joined;
    for (const auto& [name, value] : headers) {
        if (to_lower(name) == lower_case_name) joined = joined ? *joined + ',' + value : value;
    }
    return joined;
}

Error body_too_long() {
    return fail(ErrorCode::limit_exceeded, "the body is longer than {} bytes", limits::body_bytes).value();
}

Response json_response(Json body, unsigned status) {
    return {.status = status, .body = std::move(body).text() + '\n'};
}

unsigned http_status(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument:
        case ErrorCode::ambiguous: return 400;
        case ErrorCode::permission_denied: return 403;
        case ErrorCode::not_found: return 404;
        case ErrorCode::conflict: return 409;
        case ErrorCode::expired: return 410;
        case ErrorCode::precondition_failed: return 412;
        case ErrorCode::refused: return 422;
        case ErrorCode::limit_exceeded: return 429;
        case ErrorCode::io_error: break;
        case ErrorCode::unsupported: return 501;
        case ErrorCode::unavailable: return 503;
        case ErrorCode::timeout: return 504;
    }
    return 500;
}

Response error_response(const Error& error, std::optional<unsigned> status) {
    return json_response(to_json(ErrorReply{{to_string(error.code), error.message}}),
                         status.value_or(http_status(error.code)));
}

}  // namespace weft::api
