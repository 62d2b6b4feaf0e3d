// A switch reboots while a manager takes over a running fabric.
#include "soak/scenario/moves.hpp"

namespace weft::soak {
namespace {

void reboot_at_every_step_of_a_takeover(const std::string& node, unsigned ports) {
    Stage stage;
    stage.start(stage.first);
    const Lid lid = stage.network.lid({node});
    bool has_taken_over = false;
    for (unsigned steps = 1; !has_taken_over; ++steps) {
        SCOPED_TRACE(testing::Message() << node << " after step " << steps);
        stage.first.crash();
        // The switch already reports a change, so its reboot adds no sign to that.
        for (unsigned port = 1; port <= ports; ++port) {
            stage.network.unplug({node, port});
            stage.network.plug({node, port});
        }
        ASSERT_THAT(stage.first.start(), test::Succeeds());
        run_steps(stage, steps);
        has_taken_over = stage.first.has_role(sm::Role::master);
        stage.network.reboot(node);
        stage.settle();
        ASSERT_EQ(stage.network.lid({node}), lid);
        ASSERT_THAT(sim::audit(stage.network), IsEmpty());
    }
}

TEST(Reboot, AtAnyStepOfATakeoverLeavesTheSwitchWithItsLid) {
    reboot_at_every_step_of_a_takeover("leaf01", 4);
    reboot_at_every_step_of_a_takeover("leaf03", 4);
    reboot_at_every_step_of_a_takeover("spine01", 3);
}

}  // namespace
}  // namespace weft::soak
