#include "rig.hpp"

namespace weft::test {
namespace {

constexpr auto guid_info = wire::AttributeId::guid_info;
constexpr Guid alias{0x0014'0500'0000'0001};

sim::Topology with_host_like(const sim::Model& model) {
    sim::Topology topology = sim::fat_tree();
    topology.node("gpu003").model = model;
    return topology;
}

std::vector<Guid> table_with_alias_at(std::size_t index, Guid own = {}) {
    std::vector<Guid> table(index + 1);
    table.front() = own;
    table.back() = alias;
    return table;
}

TEST(Aliases, AreWrittenByChangedBlockAndClearedWhenTheyGo) {
    SubnetRig rig{with_host_like({.guid_capacity = 20})};
    const Guid own = rig.network.guid({"gpu003"});
    rig.start();
    rig.set_aliases("gpu003", table_with_alias_at(17));
    rig.loop.run_for(5ms);
    EXPECT_EQ(rig.network.guid_table({"gpu003"}), table_with_alias_at(17, own));
    EXPECT_EQ(rig.sent(guid_info, wire::Method::set), 1);

    rig.set_aliases("gpu003", {});
    rig.loop.run_for(5ms);
    EXPECT_EQ(rig.network.guid_table({"gpu003"}), std::vector{own});
    EXPECT_EQ(rig.sent(guid_info, wire::Method::set), 2);
}

TEST(Aliases, AreWrittenAgainAfterARebootOfTheHostButNotAfterARestartOfTheManager) {
    SubnetRig rig;
    rig.set_aliases("gpu003", table_with_alias_at(1));
    rig.start();
    rig.network.reboot("gpu003");
    rig.loop.run_for(3s);
    EXPECT_EQ(rig.network.guid_table({"gpu003"}).back(), alias);
    rig.restart();
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST(Aliases, ThatWentWhileTheCableWasOutAreClearedWhenItIsBack) {
    SubnetRig rig;
    rig.set_aliases("gpu003", table_with_alias_at(1));
    rig.start();
    rig.network.unplug({"gpu003"});
    rig.loop.run_for(3s);
    rig.set_aliases("gpu003", {});
    rig.loop.run_for(3s);
    rig.network.plug({"gpu003"});
    rig.loop.run_for(3s);
    EXPECT_EQ(rig.network.guid_table({"gpu003"}).size(), 1);
}

TEST(Aliases, ThatAPortRefusesAreOfferedOnceAndWarnedOf) {
    SubnetRig rig{with_host_like({.takes_aliases = false})};
    rig.start();
    rig.set_aliases("gpu003", table_with_alias_at(1));
    rig.loop.run_for(1s);
    rig.network.reboot("gpu004");
    rig.loop.run_for(3s);
    const std::uint64_t passes = rig.manager().status().sweeps;
    rig.loop.run_for(2min);
    EXPECT_EQ(rig.manager().status().sweeps, passes);
    EXPECT_EQ(rig.sent(guid_info, wire::Method::set), 1);
    EXPECT_THAT(rig.problem_codes(), ::testing::ElementsAre("aliases_refused"));

    rig.set_aliases("gpu003", {});
    rig.loop.run_for(1s);
    EXPECT_THAT(rig.problem_codes(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace weft::test
