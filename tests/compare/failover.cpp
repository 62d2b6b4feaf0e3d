#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "compare/comparisons.hpp"
#include "compare/contender.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

// The lower GUID is master, since neither has a priority. Queries come from the first host.
double seconds_without_master(const sim::Topology& topology, const std::optional<std::string>& engine,
                              int signal) {
    constexpr Duration longest_failover = 5min;
    const auto name_of = [&](std::size_t host) {
        return fmt::format("H-{:016x}", topology.nodes[sim::NodeIndex{host}].guid.value());
    };
    test::Ibsim fabric{text_of(topology)};
    const auto is_served = [&] { return fabric.is_given_path(1, 2); };

    Contender master{fabric, engine};
    master.start(name_of(1));
    if (!test::eventually(is_served, longest_failover)) throw std::runtime_error{"the fabric never came up"};
    Contender standby{fabric, engine};
    standby.start(name_of(std::ranges::count(topology.nodes, false, &sim::NodeSpec::is_switch) - 1));
    std::this_thread::sleep_for(5s);

    const TimePoint began = time_now();
    master.signal(signal);
    master.wait_for_end();
    if (!test::eventually(is_served, longest_failover))
        throw std::runtime_error{"the standby never took over"};
    return to_seconds(time_now() - began);
}

}  // namespace

void compare_failover(unsigned radix) {
    const sim::Topology topology = sim::three_level_fat_tree(radix);
    fmt::print("\n| Radix {}, seconds | OpenSM | Weft | Ratio |\n|---|---|---|---|\n", radix);
    for (const auto& [name, signal] : {std::pair{"kill -9", SIGKILL}, std::pair{"SIGTERM", SIGTERM}}) {
        const double theirs = seconds_without_master(topology, "ftree", signal);
        const double ours = seconds_without_master(topology, std::nullopt, signal);
        fmt::print("| {} | {:.3g} | {:.3g} | {:.2g} |\n", name, theirs, ours, ours / theirs);
    }
}

}  // namespace weft::compare
