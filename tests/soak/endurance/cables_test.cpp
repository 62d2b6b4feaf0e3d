// A month of 648 hosts, whose cables decay, flap or are merely noisy, and whose devices reboot. To keep it
// short the counters are read every ten minutes; WEFT_MONTH_INTERVAL gives another interval, such as 10s.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "base/virtual_loop.hpp"
#include "config/settings_file.hpp"
#include "manager/manager.hpp"
#include "sim/audit.hpp"
#include "sim/network.hpp"
#include "support/scratch.hpp"

namespace weft::soak {
namespace {

constexpr unsigned leaves = 36;
constexpr unsigned spines = 18;
constexpr unsigned first_uplink = 19;
constexpr unsigned hours = 30 * 24;
constexpr unsigned unlucky_leaf = 7;
constexpr double bits_per_second = 200e9;

struct Trunk {
    enum class Fate : std::uint8_t { sound, noisy, decaying, flapping };

    unsigned leaf = 0;
    unsigned spine = 0;
    Fate fate = Fate::sound;
    unsigned from_hour = 0;

    sim::PortName port() const { return {fmt::format("leaf{:02}", leaf + 1), first_uplink + spine}; }
    sim::PortName far_port() const { return {fmt::format("spine{:02}", spine + 1), leaf + 1}; }
    bool is_healthy_at(unsigned hour) const { return fate <= Fate::noisy || hour < from_hour; }
    // Ten times as many every day.
    double error_rate_at(unsigned hour) const {
        return std::min(1e-14 * std::pow(10, (hour - from_hour) / 24.0), 1e-8);
    }
    bool is_plainly_bad_at(unsigned hour) const {
        return !is_healthy_at(hour) && hour - from_hour >= (fate == Fate::decaying ? 3 : 4) * 24;
    }
};

class Month : public testing::TestWithParam<std::uint64_t> {
protected:
    using Fate = Trunk::Fate;

    void SetUp() override {
        const char* chosen = ::secure_getenv("WEFT_MONTH_INTERVAL");
        const std::string interval = chosen != nullptr ? chosen : "10m";
        const config::Sources sources{.overrides = {"counters.interval=" + interval, "sm.poll_interval=5m",
                                                    "sm.verify_interval=24h", "history.enabled=false"},
                                      .default_folder = files.path()};
        manager =
            manager::Manager::start(loop, *transport, Log{},
                                    {sources, config::load_settings(sources).value(), files.path() / "state"})
                .value();
        loop.run_for(1min);

        for (unsigned number = 0; number < leaves * spines; ++number)
            trunks.push_back({number / spines, number % spines});
        for (unsigned spine = 0; spine < 12; ++spine)
            trunks[(unlucky_leaf * spines) + spine] = {unlucky_leaf, spine, Fate::decaying, below(20 * 24)};
        doom(Fate::decaying, 14);
        doom(Fate::flapping, 6);
        doom(Fate::noisy, 60);
    }

    unsigned below(unsigned limit) { return static_cast<unsigned>(random.below(limit)); }

    void doom(Fate fate, unsigned count) {
        while (count > 0) {
            Trunk& trunk = trunks[below(leaves * spines)];
            if (trunk.fate != Fate::sound || (trunk.leaf == unlucky_leaf && fate != Fate::noisy)) continue;
            trunk = {trunk.leaf, trunk.spine, fate, below(20 * 24)};
            --count;
        }
    }

    void flap(const Trunk& trunk, unsigned times) {
        for (; times > 0; --times) {
            network.unplug(trunk.port());
            loop.run_for(2s);
            network.plug(trunk.port());
            loop.run_for(2s);
        }
    }

    // A noisy cable has up to a third of the limit, much for FEC to correct, a burst on some days, and is
    // reseated once.
    void age(const Trunk& trunk, unsigned hour) {
        const sim::PortName end = trunk.leaf % 2 == 0 ? trunk.port() : trunk.far_port();
        const auto per_hour = [](double rate) {
            return static_cast<std::uint64_t>(rate * bits_per_second * 3600);
        };
        if (trunk.fate == Fate::noisy) {
            network.traffic().set_cable_errors(
                end, {per_hour(below(30) * 1e-14), below(3), 0, per_hour(1e-8), below(3), 3600});
            if (below(72) == 0)
                network.set_counter(end, wire::PortCounter::symbol_errors,
                                    network.counter(end, wire::PortCounter::symbol_errors) + 100'000);
            if (hour == trunk.from_hour) flap(trunk, 2);
        } else if (trunk.fate == Fate::decaying && hour >= trunk.from_hour) {
            network.traffic().set_cable_errors(
                end,
                {.symbol_errors = per_hour(trunk.error_rate_at(hour)), .rcv_errors = 0, .per_seconds = 3600});
        } else if (trunk.fate == Fate::flapping && hour >= trunk.from_hour &&
                   hour % 3 == trunk.from_hour % 3) {
            flap(trunk, trunk.spine % 2 == 0 ? 1 : 5);
        }
    }

    // Its links are down for some minutes, and come back one by one.
    void power_cycle(const std::string& node) {
        const sim::Hardware& hardware = network.hardware();
        std::vector<sim::PortName> ports;
        for (const sim::PortIndex port : hardware[hardware.node_named(node)].all_ports()) {
            if (hardware[port].peer)
                network.unplug(ports.emplace_back(sim::PortName{node, hardware[port].number.value()}));
        }
        loop.run_for(3min);
        check_shares();
        network.reboot(node);
        for (const sim::PortName& port : ports) {
            network.plug(port);
            loop.run_for(100ms);
        }
    }

    void reboot_some(unsigned hour) {
        if (below(2) == 0) power_cycle(fmt::format("gpu{:03}", 2 + below(647)));
        if (below(24) == 0) power_cycle(fmt::format("spine{:02}", 1 + below(spines)));
        if (below(48) == 0) power_cycle(fmt::format("leaf{:02}", 2 + below(leaves - 1)));
        for (unsigned reboots = 0; hour % 240 == 100 && reboots < 4 * spines; ++reboots) {
            network.reboot(fmt::format("spine{:02}", 1 + (reboots % spines)));
            loop.run_for(10s);
        }
    }

    // By the switches' own tables.
    bool carries_routes(const Trunk& trunk) const {
        return std::ranges::any_of(
            std::array{trunk.port(), trunk.far_port()}, [this](const sim::PortName& end) {
                return network.port_info(end).state == wire::PortState::active &&
                       std::ranges::count(network.forwarding_table(end.node), PortNumber{*end.port}) > 0;
            });
    }

    unsigned uplinks_in_use(unsigned leaf) const {
        return static_cast<unsigned>(
            std::ranges::count_if(std::span{trunks}.subspan(std::size_t{leaf} * spines, spines),
                                  [this](const Trunk& trunk) { return carries_routes(trunk); }));
    }

    void check_shares() const {
        for (unsigned leaf = 0; leaf < leaves; ++leaf) {
            const bool is_off =
                network.port_info({fmt::format("leaf{:02}", leaf + 1), 1}).state == wire::PortState::down &&
                uplinks_in_use(leaf) == 0;
            EXPECT_TRUE(is_off || uplinks_in_use(leaf) >= spines / 2) << "leaf " << leaf + 1;
        }
    }

    // The events show even a drain that has ended since.
    void check_drains(unsigned hour) {
        std::set<std::string> drained;
        for (const Event& event : manager->events().latest()) {
            if (event.sequence > last_event && event.kind == "link_drained")
                drained.insert(event.ports.front().name);
        }
        if (!manager->events().latest().empty()) last_event = manager->events().latest().back().sequence;
        for (const Trunk& trunk : trunks) {
            const std::string name = fmt::format("{}:{}", trunk.port().node, *trunk.port().port);
            if (trunk.is_healthy_at(hour)) {
                EXPECT_TRUE(carries_routes(trunk) && !drained.contains(name)) << name << " is healthy";
            } else if (trunk.is_plainly_bad_at(hour)) {
                EXPECT_TRUE(!carries_routes(trunk) || uplinks_in_use(trunk.leaf) == spines / 2)
                    << name << " is bad";
            }
        }
    }

    VirtualLoop loop;
    sim::Random random{GetParam()};
    sim::Network network{loop, sim::fat_tree({.leaves = leaves, .spines = spines, .hosts_per_leaf = 18}),
                         GetParam()};
    test::ScratchFolder files;
    std::unique_ptr<mad::Transport> transport = network.attach();
    std::unique_ptr<manager::Manager> manager;
    std::vector<Trunk> trunks;
    std::uint64_t last_event = 0;
};

TEST_P(Month, EveryBadTrunkThatTheGuardsAllowIsDrainedAndNoHealthyOne) {
    for (unsigned hour = 0; hour < hours && !HasFailure(); ++hour) {
        SCOPED_TRACE(fmt::format("hour {}", hour));
        const TimePoint end = loop.now() + 1h;
        for (const Trunk& trunk : trunks) age(trunk, hour);
        reboot_some(hour);
        loop.run_for(end - loop.now());
        check_shares();
        check_drains(hour);
    }
    EXPECT_EQ(uplinks_in_use(unlucky_leaf), spines / 2);
    EXPECT_THAT(manager->link_holds(), testing::SizeIs(9 + 14 + 6));
    EXPECT_THAT(sim::audit(network), testing::IsEmpty());
}

// WEFT_MONTH_SEEDS asks for more.
std::uint64_t seed_count() {
    const char* chosen = ::secure_getenv("WEFT_MONTH_SEEDS");
    return parse_unsigned(chosen != nullptr ? chosen : "").value_or(1);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Month, testing::Range<std::uint64_t>(1, 1 + seed_count()));

}  // namespace
}  // namespace weft::soak
