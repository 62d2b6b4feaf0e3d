#include "lids/shortage.hpp"

#include <algorithm>

#include "fabric/builder.hpp"
#include "support/matchers.hpp"

namespace weft::lids {
namespace {

// Hosts that run on every LID there is, the first of them the manager, and a switch that has none.
class LidShortage : public ::testing::Test {
protected:
    static constexpr unsigned ports_per_host = 200;
    static constexpr fabric::PortId the_switch{Guid{1}, PortNumber{0}};

    LidShortage() {
        builder.add_node(
            {.guid = the_switch.node, .type = wire::NodeType::switch_node, .description = "spine"});
        builder.port(the_switch).guid = the_switch.node;
        for (unsigned lid = 1; lid <= last_unicast_lid.value(); ++lid) {
            if (holder_of(lid).number == PortNumber{1})
                builder.add_node(
                    {.guid = holder_of(lid).node, .description = "host", .port_count = ports_per_host});
            builder.port(holder_of(lid)) = {
                .guid = Guid{0x10000 + lid}, .lid = Lid{lid}, .state = wire::PortState::active};
        }
        builder.set_manager_port(holder_of(1));
    }

    static fabric::PortId holder_of(unsigned lid) {
        return {Guid{2 + (lid - 1) / ports_per_host}, PortNumber{1 + (lid - 1) % ports_per_host}};
    }

    void assign() {
        built = builder.build();
        assignment = with_switches_first(built, assign_lids(built, {}));
    }
    Lid lid_of(fabric::PortId id) const { return assignment.lids[*built.find_port(id)]; }

    fabric::FabricBuilder builder;
    fabric::Fabric built;
    Assignment assignment;
};

TEST_F(LidShortage, ASwitchTakesTheLidOfAHostThatIsNotRunning) {
    builder.port(holder_of(700)).state = wire::PortState::init;
    assign();
    EXPECT_EQ(lid_of(the_switch), Lid{700});
    EXPECT_EQ(lid_of(holder_of(700)), Lid{});
    EXPECT_EQ(std::ranges::count(assignment.new_leases, Lid{700}, &fabric::LidLease::lid), 1);
    ASSERT_EQ(assignment.problems.size(), 1);
    EXPECT_THAT(
        assignment.problems.front().message,
        ::testing::StartsWith(
            "the fabric needs 49152 LIDs and a subnet has only 49151, so these ports stay down: host"));
}

TEST_F(LidShortage, TheManagerAndTheSwitchTakeTheHighestLidsIfAllHostsAreRunning) {
    builder.port(holder_of(1)).lid = {};
    builder.port({holder_of(last_unicast_lid.value()).node, PortNumber{ports_per_host}}) = {
        .guid = Guid{5}, .lid = Lid{1}, .state = wire::PortState::active};
    assign();
    EXPECT_THAT((std::vector{lid_of(the_switch), lid_of(holder_of(1))}),
                ::testing::UnorderedElementsAre(Lid{49151}, Lid{49150}));
    EXPECT_EQ(lid_of(holder_of(49149)), Lid{49149});
}

}  // namespace
}  // namespace weft::lids
