// Keeps all of the daemon's threads at work together, and stops it in the midst of that. These tests matter
// most under ThreadSanitizer, which is how `./dev test threads` runs them.
#include <csignal>
#include <thread>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

// Images come fast, leave the ring at once, and are merged on disk within a second.
Words with_busy_history(const Words& flags) {
    return flags + Words{"--set", "counters.interval=100ms",     "--set", "counters.images=2",
                         "--set", "history.fine_interval=100ms", "--set", "history.coarse_interval=1s"};
}

// Between them they use every worker, and every kind of value that is handed to one.
class Onlookers {
public:
    explicit Onlookers(const Weftd& weftd) {
        for (const Words& routes : std::vector<Words>{
                 {"status", "nodes", "links", "partitions", "partitions/default", "policy", "policy/audit",
                  "events", "explain?from=h2&to=h5", "multicast", "sa", "links/holds"},
                 {"metrics", "focus", "groups?statistics", "virtual-fabrics?statistics",
                  "counters?port=h2&user"},
                 {"history", "history/series?port=h2", "focus?from=1h%20ago", "history/export"}}) {
            Words words{"curl", "--silent", "--noproxy", "*", "--unix-socket", weftd.socket};
            for (const std::string& route : routes) words.push_back("http://localhost/v1/" + route);
            threads_.emplace_back([words](const std::stop_token& stop) {
                while (!stop.stop_requested()) run({words, "."});
            });
        }
    }

private:
    std::vector<std::jthread> threads_;
};

void change_all_kinds_of_things(Weftd& weftd, unsigned round) {
    weftd.write_policy(fmt::format(R"(partitions:
  - {{name: default, pkey: 0x7fff, full: [all], ipoib: true}}
  - {{name: red, pkey: 0x10, full: [h2, h{}], service_level: {}}})",
                                   3 + round, round));
    weftd.process().signal(SIGHUP);
    for (const Words& words : std::vector<Words>{{"reload"},
                                                 {"partition", "create", "blue", "--full", "h5"},
                                                 {"link", "drain", "spine1"},
                                                 {"freeze", "create", "--from", "1h ago"},
                                                 {"route", "rebalance"},
                                                 {"clear-counters", "--all"},
                                                 {"link", "enable", "spine1"},
                                                 {"verify"},
                                                 {"partition", "delete", "blue"}}) {
        EXPECT_THAT(weftd.control(words), ExitsWith(0)) << words.front();
    }
}

void start_busily(Weftd& weftd, const Words& flags = {}) {
    weftd.write_policy("partitions: []");
    weftd.start(with_busy_history(flags));
    weftd.wait_for_next_image();
}

TEST(Threads, ChangesAndQueriesMeetOnASimulatedFabric) {
    Weftd weftd;
    start_busily(weftd, {"--simulate", weftd.home().write("fabric.topo", leaves_and_spines(3, 2, 2).text())});
    const Onlookers onlookers{weftd};

    for (unsigned round = 0; round < 3; ++round) change_all_kinds_of_things(weftd, round);
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

TEST(Threads, ChangesQueriesAndLinkFaultsMeetOnIbsim) {
    Ibsim fabric{leaves_and_spines(3, 3, 2)};
    Weftd weftd{fabric.environment()};
    start_busily(weftd);
    const Onlookers onlookers{weftd};
    const auto has_links = [&](int count) { return weftd.ask({"status"})["links"] == count; };

    for (unsigned round = 0; round < 2; ++round) {
        const std::string uplink = fmt::format(R"("leaf{}"[5])", 2 + round);
        fabric.console("Unlink " + uplink);
        ASSERT_TRUE(eventually([&] { return has_links(14); }));
        change_all_kinds_of_things(weftd, round);
        EXPECT_THAT(fabric.tool({"saquery", "PR"}), testing::HasSubstr("PathRecord"));
        fabric.console("ReLink " + uplink);
        ASSERT_TRUE(eventually([&] { return has_links(15); }));
    }
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

// The router starts threads only for so many cables, and so many LIDs.
TEST(Threads, ALargeFabricIsRoutedOnSeveralCores) {
    Weftd weftd;
    weftd.launch({"--simulate", weftd.home().write("fabric.topo", leaves_and_spines(100, 80, 2).text()),
                  "--set", "sm.lmc=4", "--set", "counters.enabled=false"});

    ASSERT_TRUE(eventually([&] { return weftd.ask({"status"})["healthy"] == true; }, 4min));
    EXPECT_THAT(weftd.control({"link", "drain", "spine1", "--dry-run"}), ExitsWith(0));
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

}  // namespace
}  // namespace weft::test
