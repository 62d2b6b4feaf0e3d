#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <set>
#include <stdexcept>
#include <thread>

#include <nlohmann/json.hpp>

#include "compare/api_client.hpp"
#include "compare/comparisons.hpp"
#include "compare/managers.hpp"
#include "compare/shapes.hpp"

namespace weft::compare {
namespace {

constexpr std::size_t client_count = 32;

// Each client has a tenant and an equal share of the hosts. In a round it adds each of its hosts that is out,
// and removes each that is in, so no change can hide the loss of another.
class Clients {
public:
    explicit Clients(const sim::Topology& topology) : topology_(topology) {}

    std::string partitions() const {
        std::string conf{limited_default_partition};
        for (std::size_t host = 0; host < changes_in_a_round(); ++host) {
            const std::string member = fmt::format("{}=full", host_at(topology_, host).ports[1].guid);
            conf += fmt::format("{}={:#x} : {};\n", tenant_of(host), 0x100 + (host % client_count),
                                is_in(host) ? member : "");
        }
        return conf;
    }

    std::size_t changes_in_a_round() const {
        return (host_count(topology_) - 1) / client_count * client_count;
    }

    // A client whose change fails turns to the next address. Returns the changes a second.
    double run_round(const std::vector<ApiAddress>& addresses, bool keep_connections) {
        acknowledged = 0;
        const TimePoint began = time_now();
        std::vector<std::future<void>> running(client_count);
        for (std::size_t client = 0; client < client_count; ++client)
            running[client] =
                std::async(std::launch::async, &Clients::work, this, client, addresses, keep_connections);
        for (std::future<void>& one : running) one.get();
        ++rounds_;
        return static_cast<double>(changes_in_a_round()) / to_seconds(time_now() - began);
    }

    // By the tables that the ports have confirmed.
    std::size_t changes_missing_at(const Contender& manager) const {
        std::set<std::pair<std::string, std::string>> holders;
        for (std::size_t client = 0; client < client_count; ++client) {
            const auto partition =
                nlohmann::json::parse(manager.weftctl({"partition", "show", tenant_of(client), "--json"}));
            for (const auto& port : partition.at("ports"))
                holders.emplace(tenant_of(client), port.at("guid"));
        }
        std::size_t missing = 0;
        for (std::size_t host = 0; host < changes_in_a_round(); ++host)
            missing += holders.contains({tenant_of(host),
                                         to_string(host_at(topology_, host).ports[1].guid)}) != is_in(host)
                           ? 1
                           : 0;
        return missing;
    }

    std::atomic<std::size_t> acknowledged = 0;  // in this round

private:
    static std::string tenant_of(std::size_t host) { return fmt::format("client{}", host % client_count); }
    bool is_in(std::size_t host) const { return ((host / client_count) + rounds_) % 2 == 1; }

    void work(std::size_t first_host, const std::vector<ApiAddress>& addresses, bool keep_connections) {
        constexpr std::size_t most_failures = 1000;
        std::size_t failures = 0;
        ApiClient client{addresses.front(), keep_connections};
        for (std::size_t host = first_host; host < changes_in_a_round(); host += client_count) {
            const std::string members =
                fmt::format(R"("members": ["{}"])", host_at(topology_, host).ports[1].guid);
            const std::string path =
                fmt::format("/v1/partitions/{}/{}", tenant_of(host), is_in(host) ? "remove" : "add");
            const std::string body =
                fmt::format("{{{}{}}}", members, is_in(host) ? "" : R"(, "membership": "full")");
            while (!client.post(path, body)) {
                if (++failures == most_failures || addresses.size() == 1)
                    throw std::runtime_error{fmt::format("a change failed: {} {}", path, body)};
                client = ApiClient{addresses[failures % addresses.size()], keep_connections};
                std::this_thread::sleep_for(100ms);
            }
            ++acknowledged;
        }
    }

    const sim::Topology& topology_;
    std::size_t rounds_ = 0;
};

ApiAddress on_the_network(const Contender& manager, const std::string& token) {
    return {.url = manager.url(), .certificate_file = manager.certificate_file(), .token = token};
}

void compare_rates(Clients& clients, const ApiAddress& socket, const ApiAddress& tls, bool keep_connections) {
    constexpr std::size_t rounds = 5;
    std::vector<double> on_socket(rounds);
    std::vector<double> over_tls(rounds);
    for (std::size_t round = 0; round < rounds; ++round) {
        on_socket[round] = clients.run_round({socket}, keep_connections);
        over_tls[round] = clients.run_round({tls}, keep_connections);
    }
    std::ranges::sort(on_socket);
    std::ranges::sort(over_tls);
    fmt::print("| {} | {:.0f} | {:.0f} | {:.2f} |\n", keep_connections ? "Kept open" : "One for each change",
               on_socket[rounds / 2], over_tls[rounds / 2], over_tls[rounds / 2] / on_socket[rounds / 2]);
}

}  // namespace

void measure_clients(unsigned radix) {
    const sim::Topology topology = sim::three_level_fat_tree(radix);
    Clients clients{topology};
    TwoManagers managers{topology, std::nullopt, clients.partitions()};
    const std::string token = nlohmann::json::parse(managers.master().weftctl({"token", "create", "cloud",
                                                                               "--role", "admin", "--json"}))
                                  .at("token");
    const std::vector both{on_the_network(managers.master(), token),
                           on_the_network(managers.standby(), token)};

    fmt::print(
        "\n| Connections, {} hosts | Changes a second on the socket | Over TLS | Ratio "
        "|\n|---|---|---|---|\n",
        host_count(topology));
    for (const bool keep_connections : {true, false})
        compare_rates(clients, {.socket = managers.master().socket()}, both.front(), keep_connections);

    clients.acknowledged = 0;
    std::future<double> round = std::async(std::launch::async, &Clients::run_round, &clients, both, true);
    if (!test::eventually([&] { return clients.acknowledged >= clients.changes_in_a_round() / 3; }))
        throw std::runtime_error{"the clients got nowhere"};
    managers.master().signal(SIGKILL);
    const std::size_t before_failover = clients.acknowledged;
    round.get();
    const std::size_t missing = clients.changes_missing_at(managers.standby());
    fmt::print("\nThe master was killed after {} of {} changes. The ports lack {} of them.\n",
               before_failover, clients.changes_in_a_round(), missing);
    if (missing > 0) throw std::runtime_error{"acknowledged changes were lost"};
}

}  // namespace weft::compare
