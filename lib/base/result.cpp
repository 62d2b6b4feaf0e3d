#include "base/result.hpp"

namespace weft {

std::string_view to_string(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument: return "invalid_argument";
        case ErrorCode::not_found: return "not_found";
        case ErrorCode::ambiguous: return "ambiguous";
        case ErrorCode::expired: return "expired";
        case ErrorCode::conflict: return "conflict";
        case ErrorCode::limit_exceeded: return "limit_exceeded";
        case ErrorCode::permission_denied: return "permission_denied";
        case ErrorCode::unavailable: return "unavailable";
        case ErrorCode::unsupported: return "unsupported";
        case ErrorCode::timeout: return "timeout";
        case ErrorCode::refused: return "refused";
        case ErrorCode::io_error: return "io_error";
        case ErrorCode::precondition_failed: return "precondition_failed";
    }
    return "unknown";
}

}  // namespace weft
