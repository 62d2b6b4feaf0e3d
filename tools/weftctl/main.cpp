// weftctl: the client of weftd's admin API.
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include <unistd.h>

#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"

namespace {

bool write_all(std::FILE* stream, const std::string& text) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

weft::ctl::ShowProgress progress_on_terminal() {
    if (::isatty(STDERR_FILENO) == 0) return nullptr;
    return [](const std::string& line) { write_all(stderr, "\r\x1b[K" + line); };
}

}  // namespace

int main(int argc, char** argv) {
    using namespace weft::ctl;
    const std::vector<std::string> words(argv + 1, argv + argc);
    const Stream stream{.print = [](const std::string& text) { return write_all(stdout, text); },
                        .pause = [](weft::Duration time) { std::this_thread::sleep_for(time); },
                        .show_progress = progress_on_terminal()};
    const Outcome outcome = run_command_line(all_commands(), words, send_request, stream);
    write_all(stderr, outcome.err);
    if (!write_all(stdout, outcome.out)) {
        std::perror("weftctl: cannot write the output");
        return static_cast<int>(ExitStatus::refused);
    }
    return static_cast<int>(outcome.status);
}
