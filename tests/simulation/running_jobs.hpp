// A fabric to which a scheduler announces jobs.
#pragma once

#include "simulation/watched_fabric.hpp"
#include "support/collectives.hpp"

namespace weft::test {

// Hosts are on ports 1 to 4 of a leaf, and spines on 5 to 8.
inline sim::Topology full_tree() {
    return sim::fat_tree({.leaves = 4, .spines = 4, .hosts_per_leaf = 4});
}

// Two hosts of the first leaf each send to a host that the plain routes reach by the same spine.
constexpr const char* colliding_ring = "gpu002,gpu005,gpu003,gpu009";

// By the switches' own tables.
inline double ring_bandwidth_in(const Rig& rig, const Site& site,
                                const std::vector<std::vector<std::string>>& rings) {
    const std::shared_ptr<const fabric::Fabric> fabric = site.fabric();
    fabric::ForwardingTables tables(fabric->nodes().size());
    for (const fabric::NodeIndex node : fabric->switches())
        tables[node] = std::make_shared<const fabric::ForwardingTable>(
            rig.network.forwarding_table((*fabric)[node].name()));
    std::vector<fabric::Rail> rails;
    rails.reserve(rings.size());
    for (const std::vector<std::string>& ring : rings)
        rails.push_back(
            api::list_of(ring, [&](const std::string& host) { return rig.network.guid({host}); }));
    return collective_bandwidth(*fabric, tables, rails).ring;
}

class RunningJobs : public WatchedFabric {
protected:
    explicit RunningJobs(sim::Topology topology = full_tree()) : WatchedFabric(std::move(topology)) {}
    void SetUp() override { rig.bring_up(); }

    double ring_bandwidth(const std::vector<std::string>& ring = {"gpu002", "gpu005", "gpu003",
                                                                  "gpu009"}) const {
        return ring_bandwidth_in(rig, rig.site, {ring});
    }
    std::uint64_t lft_sets() const { return rig.sent(wire::Method::set, wire::LftBlock::id); }
    sim::PortName uplink_between(const std::string& from, const std::string& to) {
        const api::JsonValue reply = ask({"explain", from, to});
        const api::JsonValue& end = reply["route"].items()[1]["from"];
        return {std::string{end["node"].text()}, static_cast<unsigned>(end["number"].count())};
    }
    static std::string label(const sim::PortName& port) {
        return fmt::format("{}:{}", port.node, *port.port);
    }
};

}  // namespace weft::test
