#include <algorithm>
#include <stdexcept>
#include <thread>

#include "compare/comparisons.hpp"
#include "compare/managers.hpp"
#include "compare/shapes.hpp"
#include "weftctl/client.hpp"

namespace weft::compare {
namespace {

struct Cost {
    double milliseconds = 0;  // the median
    double kibibytes_written = 0;
};

// Three hosts in four are dealt out to the tenants, and again if that leaves a tenant empty.
std::string many_tenants(const sim::Topology& topology, std::size_t tenants) {
    const std::size_t hosts = host_count(topology) * 3 / 4;
    std::string conf{limited_default_partition};
    for (std::size_t member = 0; member < std::max(hosts, tenants); ++member) {
        conf += fmt::format("t{}={:#x} : {}=full;\n", member % tenants, 0x10 + (member % tenants),
                            host_at(topology, member % hosts).ports[1].guid);
    }
    return conf;
}

Cost cost_of_adding_a_member(const sim::Topology& topology, std::size_t tenants) {
    const std::size_t changes = std::min<std::size_t>(29, (host_count(topology) / 4) - 1);
    TwoManagers managers{topology, std::nullopt, many_tenants(topology, tenants)};
    const double written_before = managers.master().usage().kibibytes_written;
    std::vector<Duration> times;
    for (std::size_t change = 0; change < changes; ++change) {
        const api::Request request{
            .method = "POST",
            .path = fmt::format("/v1/partitions/t{}/add", change),
            .body = fmt::format(R"({{"members": ["{}"], "membership": "full"}})",
                                host_at(topology, host_count(topology) - 2 - change).host_name())};
        const TimePoint began = time_now();
        const Result<api::Response> reply = ctl::send_request({managers.master().socket()}, request, 1min);
        times.push_back(time_now() - began);
        if (!reply || reply->status != 200)
            throw std::runtime_error{reply ? reply->body : reply.error().message};
        std::this_thread::sleep_for(100ms);
    }
    std::ranges::sort(times);
    return {1000 * to_seconds(times[changes / 2]),
            (managers.master().usage().kibibytes_written - written_before) / static_cast<double>(changes)};
}

}  // namespace

void measure_changes(const std::vector<unsigned>& radixes) {
    fmt::print(
        "\n| Hosts | Partitions | Milliseconds | KiB written | Time, to that among 30 partitions "
        "| To that on the first fabric |\n|---|---|---|---|---|---|\n");
    std::map<std::size_t, double> on_first_fabric;
    for (const unsigned radix : radixes) {
        const sim::Topology topology = sim::three_level_fat_tree(radix);
        std::optional<double> among_few;
        for (const std::size_t tenants : {30, 3000}) {
            const Cost cost = cost_of_adding_a_member(topology, tenants);
            among_few = among_few.value_or(cost.milliseconds);
            on_first_fabric.emplace(tenants, cost.milliseconds);
            fmt::print("| {} | {} | {:.3g} | {:.0f} | {:.2f} | {:.2f} |\n", host_count(topology), tenants,
                       cost.milliseconds, cost.kibibytes_written, cost.milliseconds / *among_few,
                       cost.milliseconds / on_first_fabric[tenants]);
        }
    }
}

}  // namespace weft::compare
