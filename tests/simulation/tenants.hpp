// Two tenants with IPoIB on a small fat tree, for the tests of the subnet administrator.
#pragma once

#include "simulation/host.hpp"

namespace weft::test {

class TwoTenants : public ::testing::Test {
protected:
    static constexpr PKey red{0x8010};
    static constexpr PKey blue{0x8020};
    static constexpr std::string_view policy = R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [hosts], full: [switches]}
  - {name: red, pkey: 0x10, full: [gpu002, gpu004, gpu006, old], ipoib: {mtu: 4096, rate: 100Gb/s}, service_level: 1}
  - {name: blue, pkey: 0x20, full: [gpu003], limited: [gpu005, old], ipoib: true}
)";

    // "old" has a link of 40 Gb/s.
    static sim::Topology topology() {
        sim::Topology tree = sim::fat_tree({.leaves = 3, .spines = 2, .hosts_per_leaf = 2});
        tree.add_host("old");
        tree.connect({"old"}, {"leaf03"}, {wire::Speed::qdr, 4});
        return tree;
    }

    void SetUp() override {
        rig.site.write_policy(policy);
        rig.bring_up();
    }
    void restart() {
        rig.site.crash();
        rig.bring_up();
    }
    void restart_with(std::string setting) {
        rig.site.set(std::move(setting));
        restart();
    }

    Rig rig{topology()};
    Host admin{rig, "gpu001"};  // the manager's own node, the only full member of the default partition
    Host red1{rig, "gpu002"};
    Host red2{rig, "gpu004"};
    Host red3{rig, "gpu006"};
    Host blue1{rig, "gpu003"};
    Host blue2{rig, "gpu005"};
    Host old{rig, "old"};
};

}  // namespace weft::test
