// Where something stands in a file, so that an error can point at it.
#pragma once

#include <string_view>
#include <utility>

#include "base/result.hpp"

namespace weft::config {

struct Place {
    std::string_view file;  // empty for what came from no file
    int line = 1;
    int column = 1;

    // "FILE:LINE:COLUMN: cause"
    Failure refuse(const Error& cause) const {
        return file.empty() ? fail(cause)
                            : fail(cause.code, "{}:{}:{}: {}", file, line, column, cause.message);
    }
    template <class... Args>
    Failure refuse(fmt::format_string<Args...> format, Args&&... args) const {
        return refuse(Error{ErrorCode::invalid_argument, fmt::format(format, std::forward<Args>(args)...)});
    }
    template <class... Args>
    Failure refuse_excess(fmt::format_string<Args...> format, Args&&... args) const {
        return refuse(Error{ErrorCode::limit_exceeded, fmt::format(format, std::forward<Args>(args)...)});
    }
};

}  // namespace weft::config
