// Three machines that can run managers, each on its own leaf, and a tenant on the other hosts.
#pragma once

#include "simulation/host.hpp"

namespace weft::test {

class ThreeSites : public ::testing::Test {
protected:
    using Role = sm::Role;

    static constexpr PKey red{0x8010};
    static constexpr std::string_view policy = R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [hosts], full: [switches]}
  - {name: red, pkey: 0x10, full: [gpu002, gpu004, gpu006], ipoib: true}
)";
    static constexpr std::string_view policy_without_gpu004 = R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [hosts], full: [switches]}
  - {name: red, pkey: 0x10, full: [gpu002, gpu006], ipoib: true}
)";
    static constexpr std::string_view secret = "shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462\n";

    static sim::Topology three_leaves() {
        return sim::fat_tree({.leaves = 3, .spines = 2, .hosts_per_leaf = 2});
    }

    explicit ThreeSites(sim::Topology topology = three_leaves()) : rig(std::move(topology)) {
        first.set("sm.priority=9");
        second.set("sm.priority=5");
        third.set("sm.priority=1");
        for (const Site* site : {&first, &second, &third}) site->write_policy(policy);
    }

    void share_secret() {
        for (const Site* site : {&first, &second, &third}) site->write_secrets(secret);
    }
    void start_two() {
        rig.bring_up();
        ASSERT_TRUE(second.becomes(Role::standby));
        rig.settle();
    }
    void start_three() {
        start_two();
        ASSERT_TRUE(third.becomes(Role::standby));
        rig.settle();
    }

    static Role role_of(const Site& site) { return site.manager().status().subnet.role; }
    std::string ctl(const Site& site, const std::vector<std::string>& words) {
        return weftctl(rig, site, words);
    }
    bool is_red(const std::string& host) const {
        return std::ranges::count(rig.keys({host}), red.value()) > 0;
    }
    bool runs_the_fabric(const std::string& host) const {
        return rig.network.port_info({"gpu002"}).sm_lid == rig.network.lid({host}) &&
               rig.network.port_info({"gpu006"}).sm_lid == rig.network.lid({host});
    }

    // The tenant's LIDs and P_Key tables.
    std::vector<std::pair<Lid, std::vector<unsigned>>> addresses() const {
        std::vector<std::pair<Lid, std::vector<unsigned>>> all;
        for (const char* host : {"gpu002", "gpu004", "gpu006"})
            all.emplace_back(rig.network.lid({host}), rig.keys({host}));
        return all;
    }

    // The uplinks of the leaf of the second site.
    void split() {
        for (const unsigned port : {3, 4}) rig.network.unplug({"leaf02", port});
    }
    void heal() {
        for (const unsigned port : {3, 4}) rig.network.plug({"leaf02", port});
    }

    Rig rig;
    Site& first = rig.site;
    Site second{rig.loop, rig.network, {"gpu003"}};
    Site third{rig.loop, rig.network, {"gpu005"}};
};

}  // namespace weft::test
