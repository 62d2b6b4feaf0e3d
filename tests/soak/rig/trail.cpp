#include "soak/rig/trail.hpp"

#include <cstdio>

#include <spdlog/logger.h>
#include <spdlog/sinks/sink.h>

namespace weft::soak {
namespace {

class TrailSink final : public spdlog::sinks::sink {
public:
    explicit TrailSink(Trail& trail) : trail_(trail) {}

    void log(const spdlog::details::log_msg& message) override {
        trail_.note("    [{}] {}", message.logger_name, message.payload);
    }
    void flush() override {}
    void set_pattern(const std::string& /*pattern*/) override {}
    void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

private:
    Trail& trail_;
};

}  // namespace

Log Trail::log_for(const std::string& machine) {
    if (detail_ == Detail::story) return {};
    return Log{std::make_shared<spdlog::logger>(machine, std::make_shared<TrailSink>(*this))};
}

void Trail::add(const std::string& line) {
    const std::chrono::duration<double> time = loop_.now() - began_;
    const std::string stamped = fmt::format("{:11.6f}  {}\n", time.count(), line);
    if (detail_ == Detail::story) {
        story_ += stamped;
    } else {
        fmt::print("{}", stamped);
        std::ignore = std::fflush(stdout);
    }
}

}  // namespace weft::soak
