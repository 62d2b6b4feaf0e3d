// A fabric whose counters are read, as on default settings, and what its administrator sees of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "api/json.hpp"
#include "simulation/host.hpp"

namespace weft::test {

class WatchedFabric : public testing::Test {
protected:
    // Hosts are on ports 1 and 2 of a leaf, and spines on 3 to 6. A spine has the leaves on 1 to 4.
    static sim::Topology four_by_four() {
        return sim::fat_tree({.leaves = 4, .spines = 4, .hosts_per_leaf = 2});
    }

    explicit WatchedFabric(sim::Topology topology = four_by_four()) : rig(std::move(topology)) {
        rig.site.set("counters.enabled=true");
        rig.site.set("history.reserve=0B");
    }

    std::string ctl(const std::vector<std::string>& words) { return weftctl(rig, words); }
    int exit_status(const std::vector<std::string>& words) {
        return static_cast<int>(run_weftctl(rig, rig.site, words).status);
    }
    api::JsonValue ask(std::vector<std::string> words) {
        words.emplace_back("--json");
        return api::JsonValue::parse(run_weftctl(rig, rig.site, words).out, 16).value();
    }
    std::string scrape() {
        return finish(rig.loop, rig.site.manager().api().handle_scrape({.method = "GET", .path = "/metrics"}))
            .body;
    }
    std::vector<std::string> events_of(std::string_view kind) const {
        std::vector<std::string> messages;
        for (const Event& event : rig.site.manager().events().latest()) {
            if (event.kind == kind) messages.push_back(event.message);
        }
        return messages;
    }

    void restart() {
        rig.site.crash();
        rig.bring_up();
    }
    void spoil(const sim::PortName& port, std::uint64_t symbol_errors_per_second = 500) {
        rig.network.traffic().set_cable_errors(port, {symbol_errors_per_second, 0});
    }
    std::vector<sim::PortName> unplug_all(const std::string& node) {
        const sim::Hardware& hardware = rig.network.hardware();
        std::vector<sim::PortName> ports;
        for (const sim::PortIndex port : hardware[hardware.node_named(node)].all_ports()) {
            if (hardware[port].peer)
                rig.network.unplug(ports.emplace_back(sim::PortName{node, hardware[port].number.value()}));
        }
        return ports;
    }
    // Whether either switch sends any LID over this cable.
    bool has_routes(const sim::PortName& end) const {
        return std::ranges::any_of(std::array{end, rig.facing(end)}, [this](const sim::PortName& port) {
            return std::ranges::count(rig.network.forwarding_table(port.node),
                                      PortNumber{port.port.value()}) > 0;
        });
    }

    Rig rig;
};

}  // namespace weft::test
