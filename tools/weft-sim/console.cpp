#include "weft-sim/console.hpp"

#include <cerrno>

#include <unistd.h>

#include "base/spelling.hpp"
#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

constexpr std::size_t longest_line = 1024;

Result<> help(Simulator& /*simulator*/, Arguments& /*arguments*/) {
    say(console_help());
    return {};
}

Result<> quit(Simulator& simulator, Arguments& arguments) {
    WEFT_TRY(arguments.end());
    simulator.has_quit = true;
    simulator.loop.stop();
    return {};
}

std::vector<Command> all_commands() {
    std::vector<Command> all;
    for (const auto family :
         {fault_commands(), agent_commands(), traffic_commands(), inspection_commands()}) {
        all.insert(all.end(), family.begin(), family.end());
    }
    all.push_back({"Help", "", "show this list", help});
    all.push_back({"Quit", "", "end the simulator", quit});
    return all;
}

// In any letter case, and cut short as long as only one command fits.
Result<Command> command_named(std::string_view word) {
    const std::string wanted = word == "?" ? "help" : to_lower(word);
    std::vector<std::string_view> names;
    std::vector<Command> fitting;
    for (const Command& command : all_commands()) {
        names.push_back(command.name);
        if (to_lower(command.name).starts_with(wanted)) fitting.push_back(command);
    }
    if (fitting.size() == 1) return fitting[0];
    return fail(ErrorCode::not_found, "{} is no command; {}", in_quotes(word), suggest(word, names));
}

Result<> run_line(Simulator& simulator, std::string_view line) {
    if (line.size() > longest_line) {
        return fail(ErrorCode::limit_exceeded, "a line holds at most {} bytes", longest_line);
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    line = trim(line.starts_with(byte_order_mark) ? line.substr(byte_order_mark.size()) : line);
    // Scripts send a comment, and know by its echo that all before it is done.
    if (line.starts_with('#')) say(printable(line) + '\n');
    Arguments arguments{simulator.hardware(), line};
    if (arguments.at_end()) return {};

    const Command command = WEFT_TRY(command_named(WEFT_TRY(arguments.word("the command"))));
    const Result<> outcome = command.run(simulator, arguments);
    if (outcome) return {};
    return fail(outcome.error().code, "{} ({})", outcome.error().message,
                trim(fmt::format("{} {}", command.name, command.arguments)));
}

}  // namespace

std::string console_help() {
    std::string text = "Commands, in which a NODE is \"name\" and a PORT is \"name\"[number]:\n";
    for (const Command& command : all_commands()) {
        text += fmt::format("  {:<50}{}\n", fmt::format("{} {}", command.name, command.arguments),
                            command.purpose);
    }
    return text;
}

Console::Console(Simulator& simulator) : simulator_(simulator) {
    auto watch = simulator.loop.watch(STDIN_FILENO, [this] {
        // A watch cannot be destroyed from inside its own callback.
        if (!read_some() && !next_step_.is_pending())
            next_step_ = simulator_.loop.after({}, [this] { watch_.reset(); });
    });
    if (watch) {
        watch_ = std::move(*watch);
    } else {
        read_file();
    }
}

// A file or /dev/null cannot be watched, and never makes a reader wait.
void Console::read_file() {
    next_step_ = simulator_.loop.after({}, [this] {
        if (read_some()) read_file();
    });
}

bool Console::read_some() {
    std::array<char, 4096> buffer{};
    const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return true;
    if (size <= 0) {
        finish_line();
        return false;
    }
    for (const char letter : std::span{buffer}.first(static_cast<std::size_t>(size))) {
        if (letter == '\n' || letter == '\r') {
            finish_line();
        } else if (line_.size() <= longest_line) {
            line_ += letter;
        }
    }
    return true;
}

void Console::finish_line() {
    const std::string line = std::exchange(line_, {});
    if (simulator_.has_quit) return;
    if (const Result<> outcome = run_line(simulator_, line); !outcome) say_refused(outcome.error().message);
}

}  // namespace weft::weft_sim
