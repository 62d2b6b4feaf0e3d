#include "fabric/fabric.hpp"

#include "fabric/forwarding.hpp"
#include "small_fabric.hpp"
#include "support/matchers.hpp"

namespace weft::fabric {
namespace {

using test::port_id;

class SmallFabric : public testing::Test {
protected:
    PortIndex at(std::uint64_t node, unsigned number) const {
        return fabric.find_port(port_id(node, number)).value();
    }

    const Fabric fabric = test::small_fabric().build();
};

TEST_F(SmallFabric, IsInTheOrderOfItsGuids) {
    EXPECT_TRUE(std::ranges::is_sorted(fabric.nodes(), {}, &Node::guid));
    EXPECT_THAT(fabric.end_ports(),
                testing::ElementsAre(at(0x100, 1), at(0x200, 0), at(0x300, 1), at(0x400, 1), at(0x400, 2)));
    EXPECT_THAT(fabric.switches(), testing::ElementsAre(NodeIndex{1}));
    EXPECT_EQ(fabric.manager_port(), at(0x100, 1));
}

TEST_F(SmallFabric, CountsCabledHostPortsAndEachCableOnce) {
    EXPECT_EQ(fabric.host_port_count(), 4);
    EXPECT_EQ(fabric.link_count(), 4);
    EXPECT_EQ(fabric[at(0x200, 4)].peer, at(0x400, 2));
    EXPECT_EQ(fabric[at(0x400, 2)].peer, at(0x200, 4));
    EXPECT_EQ(fabric[at(0x200, 5)].peer, std::nullopt);
}

TEST_F(SmallFabric, FindsEveryPortByItsIdAndNoOthers) {
    EXPECT_EQ(fabric.ports().size(), 1 + 9 + 1 + 3);
    for (const NodeIndex node : fabric.nodes().indices()) {
        for (const PortIndex port : fabric.ports_of(node)) {
            EXPECT_EQ(fabric[port].node, node);
            EXPECT_EQ(fabric.find_port(fabric.id_of(port)), port);
        }
    }
    for (const PortId id :
         {port_id(0x100, 0), port_id(0x100, 2), port_id(0x200, 9), port_id(0x250, 1), port_id(0x500, 1)}) {
        EXPECT_EQ(fabric.find_port(id), std::nullopt);
    }
}

TEST_F(SmallFabric, FindsEndPortsByGuidAndByAnyLidOfTheirRange) {
    EXPECT_EQ(fabric.find_end_port(Guid{0x402}), at(0x400, 2));
    EXPECT_EQ(fabric.find_end_port(Guid{0x400}), std::nullopt);
    EXPECT_EQ(fabric.find_end_port(Guid{}), std::nullopt);
    for (const unsigned lid : {8, 11}) EXPECT_EQ(fabric.find_end_port(Lid{lid}), at(0x400, 1));
    for (const unsigned lid : {0, 7, 12, 0xffff}) EXPECT_EQ(fabric.find_end_port(Lid{lid}), std::nullopt);
}

TEST_F(SmallFabric, ASwitchsPortZeroAnswersForItsOtherPorts) {
    EXPECT_EQ(fabric.end_port_of(at(0x200, 7)), at(0x200, 0));
    EXPECT_EQ(fabric.lid_of(at(0x200, 7)), Lid{1});
    EXPECT_EQ(fabric.lid_of(at(0x300, 1)), Lid{3});
}

TEST_F(SmallFabric, EqualsAnotherOnlyIfNothingDiffers) {
    FabricBuilder builder = test::small_fabric();
    EXPECT_EQ(builder.build(), fabric);
    builder.port(port_id(0x200, 5)).state = wire::PortState::init;
    EXPECT_NE(builder.build(), fabric);
}

TEST(EmptyFabric, HasNothingToFind) {
    const Fabric fabric = FabricBuilder{}.build();
    EXPECT_EQ(fabric, Fabric{});
    EXPECT_FALSE(fabric.find_node(Guid{1}) || fabric.find_end_port(Guid{1}) || fabric.find_end_port(Lid{1}));
}

TEST(ForwardingTable, HasNoRouteAboveItsTop) {
    const ForwardingTable table{wire::no_route, PortNumber{3}};
    EXPECT_EQ(exit_for(table, Lid{1}), PortNumber{3});
    EXPECT_EQ(exit_for(table, Lid{2}), wire::no_route);
}

}  // namespace
}  // namespace weft::fabric
