// weftd's flags.
#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <span>

#include <tl/expected.hpp>

#include "config/sources.hpp"

namespace weft::daemon {

struct Invocation {
    config::Sources sources;
    std::filesystem::path state_folder;
    std::filesystem::path socket;
    bool simulate = false;
    std::optional<std::filesystem::path> topology;  // to simulate, in place of the built-in one
    bool observe = false;
    bool capture = false;
    bool check = false;
};

// After `taken` systemd does not try again, or Weft would seize the port the moment that its holder restarts.
enum class ExitStatus : std::uint8_t { done = 0, failed = 1, usage = 2, taken = 3 };

// Either what to do, or how to exit now that the help, the version or a mistake has been printed.
tl::expected<Invocation, ExitStatus> parse_command_line(std::span<const char* const> arguments,
                                                        std::ostream& out, std::ostream& errors);

}  // namespace weft::daemon
