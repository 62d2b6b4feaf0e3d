#include <iostream>

#include "base/text.hpp"
#include "daemon/command_line.hpp"
#include "daemon/daemon.hpp"

int main(int argc, char** argv) {
    using namespace weft::daemon;

    const auto invocation = parse_command_line({argv, argv + argc}, std::cout, std::cerr);
    if (!invocation) return static_cast<int>(invocation.error());

    const weft::Result<> outcome = invocation->check ? check_files(*invocation, std::cout) : run(*invocation);
    if (!outcome) std::cerr << "weftd: " << weft::printable(outcome.error().message) << '\n';
    return static_cast<int>(outcome ? ExitStatus::done : ExitStatus::failed);
}
