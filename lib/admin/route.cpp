#include "admin/route.hpp"

namespace weft::admin {
namespace {

unsigned http_status(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument:
        case ErrorCode::ambiguous: return 400;
        case ErrorCode::permission_denied: return 403;
        case ErrorCode::not_found: return 404;
        case ErrorCode::conflict: return 409;
        case ErrorCode::expired: return 410;
        case ErrorCode::refused: return 422;
        case ErrorCode::limit_exceeded: return 429;
        case ErrorCode::io_error: break;
        case ErrorCode::unsupported: return 501;
        case ErrorCode::unavailable: return 503;
        case ErrorCode::timeout: return 504;
    }
    return 500;
}

}  // namespace

std::string_view to_string(Parameter::Type type) {
    switch (type) {
        case Parameter::Type::count: return "integer";
        case Parameter::Type::flag: return "boolean";
        case Parameter::Type::text: break;
    }
    return "string";
}

bool Arguments::set(const Parameter& parameter, Value value) {
    return values_.emplace(parameter.name, std::move(value)).second;
}

Response json_response(Json body, unsigned status) {
    return {.status = status, .body = std::move(body).text() + '\n'};
}

Json describe_error(std::string_view code, std::string_view message) {
    return Json::object({{"error", Json::object({{"code", code}, {"message", message}})}});
}

Response error_response(const Error& error) {
    return json_response(describe_error(to_string(error.code), error.message), http_status(error.code));
}

}  // namespace weft::admin
