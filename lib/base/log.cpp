#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include "base/text.hpp"

namespace weft {
namespace {

spdlog::level::level_enum to_spdlog(LogLevel level) {
    switch (level) {
        case LogLevel::debug: return spdlog::level::debug;
        case LogLevel::info: return spdlog::level::info;
        case LogLevel::warning: return spdlog::level::warn;
        case LogLevel::error: break;
    }
    return spdlog::level::err;
}

}  // namespace

Log Log::to_standard_error() {
    auto sink = std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
    auto logger = std::make_shared<spdlog::logger>("weftd", std::move(sink));
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%-7l%$ %v");
    return Log{std::move(logger)};
}

void Log::set_level(LogLevel least) const {
    if (logger_) logger_->set_level(to_spdlog(least));
}

void Log::at(LogLevel level, std::string_view message, std::span<const LogField> fields) const {
    if (with_fields_ == nullptr) {
        write(level, "{}", fmt::make_format_args(message));
    } else if (logger_->should_log(to_spdlog(level))) {
        with_fields_(level, printable(message), fields);
    }
}

void Log::write(LogLevel level, fmt::string_view format, fmt::format_args args) const {
    if (!logger_ || !logger_->should_log(to_spdlog(level))) return;
    const std::string message = printable(fmt::vformat(format, args));
    logger_->log(to_spdlog(level), spdlog::string_view_t{message});
}

}  // namespace weft
