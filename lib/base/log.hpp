// Logging. spdlog does the work; this header keeps it out of every other file's compile time.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <fmt/format.h>

namespace spdlog {
class logger;
}

namespace weft {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

// A cheap handle, safe on any thread. Every message is made printable.
class Log {
public:
    Log() = default;  // discards everything
    explicit Log(std::shared_ptr<spdlog::logger> logger) : logger_(std::move(logger)) {}
    static Log to_standard_error();

    void set_level(LogLevel least) const;

    template <class... Args>
    void debug(fmt::format_string<Args...> format, Args&&... args) const {
        write(LogLevel::debug, format, fmt::make_format_args(args...));
    }
    template <class... Args>
    void info(fmt::format_string<Args...> format, Args&&... args) const {
        write(LogLevel::info, format, fmt::make_format_args(args...));
    }
    template <class... Args>
    void warning(fmt::format_string<Args...> format, Args&&... args) const {
        write(LogLevel::warning, format, fmt::make_format_args(args...));
    }
    template <class... Args>
    void error(fmt::format_string<Args...> format, Args&&... args) const {
        write(LogLevel::error, format, fmt::make_format_args(args...));
    }

    void at(LogLevel level, std::string_view message) const {
        write(level, "{}", fmt::make_format_args(message));
    }

private:
    void write(LogLevel level, fmt::string_view format, fmt::format_args args) const;

    std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace weft
