#include <iostream>

#include "base/text.hpp"
#include "daemon/command_line.hpp"
#include "daemon/daemon.hpp"

int main(int argc, char** argv) {
    using namespace weft::daemon;

    const auto invocation = parse_command_line({argv, argv + argc}, std::cout, std::cerr);
    if (!invocation) return static_cast<int>(invocation.error());

    const weft::Result<> outcome = invocation->check ? check_files(*invocation, std::cout) : run(*invocation);
    if (outcome) return static_cast<int>(ExitStatus::done);
    std::cerr << "weftd: " << weft::printable(outcome.error().message) << '\n';
    const bool is_taken = !invocation->check && outcome.error().code == weft::ErrorCode::conflict;
    return static_cast<int>(is_taken ? ExitStatus::taken : ExitStatus::failed);
}
