#include <csignal>
#include <stdexcept>

#include "compare/comparisons.hpp"
#include "compare/managers.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

struct Failover {
    double seconds = 0;
    double cold_start_seconds = 0;
};

Failover time_failover(const sim::Topology& topology, const std::optional<std::string>& engine, int signal) {
    constexpr Duration longest_failover = 10min;
    TwoManagers managers{topology, engine, four_tenants(topology)};

    const TimePoint began = time_now();
    managers.master().signal(signal);
    managers.master().wait_for_end();
    if (!test::eventually([&] { return managers.is_served(); }, longest_failover))
        throw std::runtime_error{"the standby never took over"};
    return {to_seconds(time_now() - began), to_seconds(managers.cold_start())};
}

}  // namespace

void compare_failover(unsigned radix) {
    const sim::Topology topology = sim::three_level_fat_tree(radix);
    fmt::print(
        "\n| Radix {}, seconds | OpenSM | Weft | Ratio | Weft, to its cold start |\n|---|---|---|---|---|\n",
        radix);
    for (const auto& [name, signal] : {std::pair{"kill -9", SIGKILL}, std::pair{"SIGTERM", SIGTERM}}) {
        const Failover ours = time_failover(topology, std::nullopt, signal);
        const Failover theirs = time_failover(topology, "ftree", signal);
        fmt::print("| {} | {:.3g} | {:.3g} | {:.2g} | {:.2g} |\n", name, theirs.seconds, ours.seconds,
                   ours.seconds / theirs.seconds, ours.seconds / ours.cold_start_seconds);
    }
}

}  // namespace weft::compare
