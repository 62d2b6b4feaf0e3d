// Several LIDs for each host port.
#include <set>

#include "simulation/host.hpp"

namespace weft::test {
namespace {

sim::Topology four_spines() {
    return sim::fat_tree({.leaves = 3, .spines = 4, .hosts_per_leaf = 4});
}

std::vector<Lid> lids_of_hosts(const Rig& rig, unsigned count) {
    std::vector<Lid> lids;
    for (unsigned host = 1; host <= count; ++host)
        lids.push_back(rig.network.lid({fmt::format("gpu{:03}", host)}));
    return lids;
}

void reload_with_lmc(Rig& rig, unsigned lmc) {
    rig.site.files().write("weft.yaml", fmt::format("sm: {{lmc: {}}}\n", lmc));
    ASSERT_THAT(rig.site.reload(), Succeeds());
    rig.settle();
    EXPECT_EQ(rig.network.port_info({"gpu007"}).lmc, lmc);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST(Lmc, EachLidOfAPortHasASpineAndAPathRecordOfItsOwn) {
    Rig rig{four_spines()};
    rig.site.set("sm.lmc=2");
    rig.site.set("counters.enabled=true");
    rig.bring_up();
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_EQ(rig.network.port_info({"leaf01"}).lmc, 0);

    Host source{rig, "gpu002"};
    const Host target{rig, "gpu009"};
    const wire::PathRecord asked{.destination = target.gid(), .source = source.gid()};
    std::set<Lid> lids;
    std::set<PortNumber> uplinks;
    const ComponentMask both_gids{0b1100};
    for (const wire::PathRecord& path : source.table(asked, both_gids)) {
        lids.insert(path.destination_lid);
        uplinks.insert(rig.network.forwarding_table("leaf01").at(path.destination_lid.value()));
    }
    EXPECT_EQ(lids.size(), 4);
    EXPECT_EQ(uplinks.size(), 4);

    rig.network.set_counter({"gpu009"}, wire::PortCounter::symbol_errors, 7);
    rig.loop.run_for(30s);
    EXPECT_THAT(weftctl(rig, {"--json", "counters", std::to_string(target.lid().value() + 3)}),
                HasSubstr(R"("symbol_errors":7)"));
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST(Lmc, RangesOutlastRebootsAndRestarts) {
    Rig rig{four_spines()};
    rig.site.set("sm.lmc=3");
    rig.bring_up();
    const std::vector<Lid> lids = lids_of_hosts(rig, 12);
    rig.site.crash();
    for (const char* node : {"gpu003", "gpu011", "spine02"}) rig.network.reboot(node);
    rig.bring_up();
    EXPECT_EQ(lids_of_hosts(rig, 12), lids);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST(Lmc, CanBeChangedWhileTheFabricRuns) {
    Rig rig{four_spines()};
    rig.bring_up();
    const std::vector<Lid> singles = lids_of_hosts(rig, 12);
    const Lid of_switch = rig.network.lid({"spine04"});
    reload_with_lmc(rig, 1);
    const std::vector<Lid> pairs = lids_of_hosts(rig, 12);
    for (std::size_t host = 0; host < singles.size(); ++host)
        EXPECT_EQ(pairs[host] == singles[host], singles[host].value() % 2 == 0) << host;
    EXPECT_EQ(rig.network.lid({"spine04"}), of_switch);
    reload_with_lmc(rig, 0);
    EXPECT_EQ(lids_of_hosts(rig, 12), pairs);
}

TEST(Lmc, WhereRangesRunOutEveryPortStillGetsALid) {
    sim::Topology topology = four_spines();
    topology.node("spine01").model.linear_fdb_cap = 512;
    Rig rig{std::move(topology)};
    rig.site.set("sm.lmc=7");
    rig.bring_up();
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("no_lid_range_left", "and 6 more")));
    rig.network.reset_mad_counts();
    rig.site.crash();
    rig.bring_up();
    EXPECT_EQ(rig.sent(Method::set, wire::AttributeId::linear_forwarding_table), 0);
}

}  // namespace
}  // namespace weft::test
