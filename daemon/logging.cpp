#include "daemon/logging.hpp"

#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/systemd_sink.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::daemon {
namespace {

// The variable is inherited, so it counts only if it names the stream that we really have (systemd.exec(5)).
bool standard_error_is_journal() {
    const char* stream = ::secure_getenv("JOURNAL_STREAM");
    struct stat status{};
    return stream != nullptr && ::fstat(STDERR_FILENO, &status) == 0 &&
           stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

}  // namespace

Log open_log() {
    if (!standard_error_is_journal()) return Log::to_standard_error();
    return Log{std::make_shared<spdlog::logger>("weftd", std::make_shared<spdlog::sinks::systemd_sink_mt>())};
}

}  // namespace weft::daemon
