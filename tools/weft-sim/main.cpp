// weft-sim: the simulated fabric, for any program that runs under ibsim's libumad2sim.
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "daemon/signals.hpp"
#include "weft-sim/console.hpp"
#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

constexpr std::string_view usage = R"(Usage: weft-sim TOPOLOGY

Simulates the InfiniBand fabric in TOPOLOGY, a file from ibnetdiscover or for ibsim. Programs join it with
LD_PRELOAD=libumad2sim.so and the same IBSIM_SOCKNAME (default "sim"). Commands come from standard input.
)";

// Otherwise a socket would take the number of a closed one, and be read as the console.
void open_standard_streams() {
    FileDescriptor spare;
    while ((spare = FileDescriptor{::open("/dev/null", O_RDWR)}) && spare.get() <= STDERR_FILENO)
        spare.release();
}

std::string socket_name() {
    const char* name = std::getenv("IBSIM_SOCKNAME");  // NOLINT(concurrency-mt-unsafe): there is one thread
    return name != nullptr ? name : "sim";
}

// libumad2sim garbles the last 32 bytes of every MAD, where some of the 64-bit error counters would be.
Result<sim::Topology> read_fabric(const std::filesystem::path& path) {
    sim::Topology topology = WEFT_TRY(sim::read_topology(path));
    for (sim::NodeSpec& node : topology.nodes) node.model.counters = sim::CounterGeneration::extended_data;
    return topology;
}

Result<> serve(const std::filesystem::path& topology) {
    open_standard_streams();
    daemon::hold_signals();
    const auto loop = WEFT_TRY(daemon::SystemLoop::create());
    const auto stop = [&loop] { loop->stop(); };
    const auto signals = WEFT_TRY(daemon::SignalWatch::start(*loop, {.reload = stop, .stop = stop}));

    sim::Network network{*loop, WEFT_TRY(read_fabric(topology))};
    const auto server = WEFT_TRY(Server::start(*loop, network, socket_name()));
    Simulator simulator{*loop, network, *server};
    Console console{simulator};  // NOLINT(misc-const-correctness): its callbacks change it
    say(fmt::format("Network simulator ready: {} on socket {}.\n",
                    counted(network.hardware().nodes().size(), "node"), in_quotes(socket_name())));
    return loop->run();
}

int run(std::span<char*> arguments) {
    const std::string_view argument = arguments.size() == 2 ? arguments[1] : "";
    if (argument == "--help" || argument == "-h") {
        say(fmt::format("{}\n{}", usage, console_help()));
    } else if (argument == "--version") {
        say("weft-sim " WEFT_VERSION "\n");
    } else if (argument.empty() || argument.starts_with('-')) {
        fmt::print(stderr, "{}", usage);
        return 2;
    } else if (const Result<> outcome = serve(argument); !outcome) {
        fmt::print(stderr, "weft-sim: {}\n", printable(outcome.error().message));
        return 1;
    }
    return 0;
}

}  // namespace
}  // namespace weft::weft_sim

int main(int argc, char** argv) {
    return weft::weft_sim::run({argv, argv + argc});
}
