#include <iostream>

#include <malloc.h>

#include "base/text.hpp"
#include "daemon/check_files.hpp"
#include "daemon/command_line.hpp"
#include "daemon/daemon.hpp"

int main(int argc, char** argv) {
    using namespace weft::daemon;

    // glibc would raise both with each large block that is freed, and keep tens of MiB for every thread.
    ::mallopt(M_TRIM_THRESHOLD, 1 << 20);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
    ::mallopt(M_MMAP_THRESHOLD, 4 << 20);  // NOLINT(concurrency-mt-unsafe)

    const auto invocation = parse_command_line({argv, argv + argc}, std::cout, std::cerr);
    if (!invocation) return static_cast<int>(invocation.error());

    const weft::Result<> outcome =
        invocation->check ? check_files(invocation->sources, std::cout) : run(*invocation);
    if (outcome) return static_cast<int>(ExitStatus::done);
    std::cerr << "weftd: " << weft::printable(outcome.error().message) << '\n';
    const bool is_taken = !invocation->check && outcome.error().code == weft::ErrorCode::conflict;
    return static_cast<int>(is_taken ? ExitStatus::taken : ExitStatus::failed);
}
