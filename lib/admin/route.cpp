#include "admin/route.hpp"

#include <algorithm>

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

}  // namespace

std::string_view to_string(Parameter::Type type) {
    switch (type) {
        case Parameter::Type::count: return "integer";
        case Parameter::Type::flag: return "boolean";
        case Parameter::Type::list: return "array";
        case Parameter::Type::text: break;
    }
    return "string";
}

bool Arguments::set(const Parameter& parameter, Value value) {
    return values_.emplace(parameter.name, std::move(value)).second;
}

std::string spelling_of(const Arguments::Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    if (const auto* count = std::get_if<std::uint64_t>(&value)) return fmt::to_string(*count);
    if (const auto* flag = std::get_if<bool>(&value)) return fmt::to_string(*flag);
    return fmt::to_string(fmt::join(std::get<Arguments::List>(value), ","));
}

Parameter entry_limit_parameter() {
    return {.name = "limit", .summary = "the most to list; 50 by default", .type = Parameter::Type::count};
}

std::size_t entry_limit(const Call& call) {
    return std::min<std::size_t>(call.arguments.count("limit").value_or(50), limits::entries);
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
