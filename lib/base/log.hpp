// Logging. spdlog does the work; this header keeps it out of every other file's compile time.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace spdlog {
class logger;
}

namespace weft {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

// What a message is about, for a log that can be searched by that. A name may come more than once.
struct LogField {
    std::string_view name;  // "GUID"
    std::string value;
};
using WriteWithFields = void (*)(LogLevel level, std::string_view message, std::span<const LogField> fields);

// A cheap handle, safe on any thread. Every message is made printable.
class Log {
public:
    Log() = default;  // discards everything
    explicit Log(std::shared_ptr<spdlog::logger> logger, WriteWithFields with_fields = nullptr)
        : logger_(std::move(logger)), with_fields_(with_fields) {}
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

    void at(LogLevel level, std::string_view message, std::span<const LogField> fields = {}) const;

private:
    void write(LogLevel level, fmt::string_view format, fmt::format_args args) const;

    std::shared_ptr<spdlog::logger> logger_;
    WriteWithFields with_fields_ = nullptr;
};

}  // namespace weft
