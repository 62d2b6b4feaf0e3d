#include "daemon/logging.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include <spdlog/logger.h>
#include <spdlog/sinks/systemd_sink.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/text.hpp"

namespace weft::daemon {
namespace {

// The variable is inherited, so it counts only if it names the stream that we really have (systemd.exec(5)).
bool standard_error_is_journal() {
    const char* stream = ::secure_getenv("JOURNAL_STREAM");
    struct stat status{};
    return stream != nullptr && ::fstat(STDERR_FILENO, &status) == 0 &&
           stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

void write_to_journal(LogLevel level, std::string_view message, std::span<const LogField> fields) {
    constexpr std::array priorities{LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
    std::vector<std::string> lines{
        fmt::format("MESSAGE={}", message), "SYSLOG_IDENTIFIER=weftd",
        fmt::format("PRIORITY={}", priorities.at(static_cast<std::size_t>(level)))};
    for (const LogField& field : fields)
        lines.push_back(fmt::format("WEFT_{}={}", field.name, printable(field.value)));
    std::vector<iovec> parts;
    parts.reserve(lines.size());
    for (std::string& line : lines) parts.push_back({line.data(), line.size()});
    sd_journal_sendv(parts.data(), static_cast<int>(parts.size()));
}

}  // namespace

Log open_log() {
    if (!standard_error_is_journal()) return Log::to_standard_error();
    return Log{std::make_shared<spdlog::logger>("weftd", std::make_shared<spdlog::sinks::systemd_sink_mt>()),
               write_to_journal};
}

}  // namespace weft::daemon
