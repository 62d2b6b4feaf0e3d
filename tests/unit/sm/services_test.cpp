// What the subnet manager offers the subnet administrator.
#include "rig.hpp"
#include "support/await.hpp"
#include "support/matchers.hpp"

namespace weft::test {
namespace {

TEST(Attributes, AreWholeAndSharedWhileANodeStaysTheSame) {
    SubnetRig rig;
    rig.start();
    const sm::SnapshotPtr before = rig.manager().snapshot();
    rig.network.rename("gpu003", " padded\tname ");
    rig.loop.run_for(3s);
    const sm::SnapshotPtr after = rig.manager().snapshot();

    const auto node_of = [&](const char* name) {
        return (*after->fabric)[*after->fabric->find_end_port(rig.network.guid({name}))].node;
    };
    const fabric::NodeAttributes& renamed = *(*after->attributes)[node_of("gpu003")];
    EXPECT_EQ(renamed.description, wire::NodeDescription::of(" padded\tname "));
    EXPECT_EQ(renamed.ports.at(1).info->lid, rig.network.lid({"gpu003"}));
    EXPECT_EQ((*after->attributes)[node_of("gpu004")], (*before->attributes)[node_of("gpu004")]);
}

TEST(NewPorts, AreAnnouncedBeforeTheyTurnActiveAndLoseTheirGroupsInThatPass) {
    SubnetRig rig;
    rig.join(0, {"gpu001", "gpu003"});
    rig.start();
    std::vector<Guid> announced;
    rig.on_new_ports = [&](const std::vector<Guid>& ports) {
        announced = ports;
        rig.leave(0, "gpu003");
    };
    rig.network.after_each_set([&](const sim::AppliedSet&) { EXPECT_EQ(rig.copies("gpu001", 0), Copies{}); });
    rig.network.reboot("gpu003");
    rig.loop.run_for(3s);
    EXPECT_EQ(announced, std::vector{rig.network.guid({"gpu003"})});
    EXPECT_EQ(rig.network.port_info({"gpu003"}).state, wire::PortState::active);
}

TEST(Traps, ArePassedOn) {
    SubnetRig rig;
    rig.start();
    rig.trap_issuers.clear();
    rig.network.unplug({"gpu004"});
    rig.loop.run_for(3s);
    EXPECT_EQ(rig.trap_issuers, std::vector{rig.network.lid({"leaf02"})});
}

TEST(Peeking, TakesOneGetAndFailsForAPortThatIsNotThere) {
    SubnetRig rig;
    rig.start();
    rig.network.reset_mad_counts();
    const Guid leaf = rig.network.guid({"leaf02"});
    constexpr auto part = wire::VlArbBlock::Part::low_first;
    EXPECT_THAT(finish(rig.loop, rig.manager().peek_sl2vl({leaf, PortNumber{1}}, PortNumber{2})), Succeeds());
    EXPECT_THAT(finish(rig.loop, rig.manager().peek_vlarb({leaf, PortNumber{1}}, part)), Succeeds());
    EXPECT_FALSE(finish(rig.loop, rig.manager().peek_vlarb({leaf, PortNumber{200}}, part)));
    EXPECT_FALSE(finish(rig.loop, rig.manager().peek_sl2vl({Guid{1}, PortNumber{1}}, PortNumber{})));
    EXPECT_EQ(rig.network.mads_sent(), 2);
}

}  // namespace
}  // namespace weft::test
