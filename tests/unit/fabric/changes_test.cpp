#include "fabric/changes.hpp"

#include <gmock/gmock.h>

#include "unit/fabric/small_fabric.hpp"

namespace weft::test {
namespace {

using fabric::Fabric;
using testing::ElementsAre;
using testing::IsEmpty;

Fabric with_port(const Fabric& fabric, fabric::PortId id, const auto& change) {
    fabric::Ports ports = fabric.ports();
    change(ports.edit(*fabric.find_port(id)));
    return fabric.with(fabric.nodes(), std::move(ports));
}

TEST(FabricDelta, HasOnlyThePortThatChanged) {
    const Fabric before = small_fabric().build();
    const Fabric after =
        with_port(before, port_id(0x300, 1), [](fabric::Port& port) { port.widths_enabled = 1; });

    EXPECT_THAT(delta_between(before, before)->ports, IsEmpty());
    EXPECT_THAT(delta_between(before, after)->ports, ElementsAre(*before.find_port(port_id(0x300, 1))));
    EXPECT_FALSE(delta_between(before, after)->changes_trunks);
    EXPECT_TRUE(have_same_wiring(before, after));
}

TEST(FabricDelta, AnotherLidNeedsOtherRoutes) {
    const Fabric before = small_fabric().build();
    const Fabric after = with_port(before, port_id(0x300, 1), [](fabric::Port& port) { port.lid = Lid{20}; });

    EXPECT_FALSE(have_same_wiring(before, after));
    EXPECT_EQ(after.find_end_port(Lid{20}), after.find_port(port_id(0x300, 1)));
    EXPECT_EQ(after.find_end_port(Lid{3}), std::nullopt);
}

TEST(FabricDelta, ThereIsNoneBetweenFabricsThatNumberTheirNodesDifferently) {
    fabric::FabricBuilder other = small_fabric();
    other.add_node({.guid = Guid{0x50}, .description = "gpu000", .port_count = 1});

    EXPECT_FALSE(delta_between(small_fabric().build(), std::move(other).build()));
}

}  // namespace
}  // namespace weft::test
