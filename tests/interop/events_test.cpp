// An administrator follows the events while things go wrong on weft-sim.
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

TEST(FollowingEvents, ShowsLinksThresholdsTrapsAndPolicyChangesWithBothEnds) {
    Ibsim fabric{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
    Weftd weftd{fabric.environment()};
    weftd.write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
    weftd.start({"--set", "counters.interval=200ms"});
    const Process follower{
        {{"weftctl", "--socket", weftd.socket, "events", "--follow"}, weftd.home().path()}};
    const auto expect_line = [&](const std::string& pattern) {
        EXPECT_TRUE(eventually([&] {
            return testing::Value(follower.output(), testing::ContainsRegex(pattern));
        })) << pattern
            << " is not in:\n"
            << follower.output();
    };

    fabric.console(R"(Unlink "leaf2"[3])");
    expect_line("link_down +link down: (leaf2:3 - spine1:2|spine1:2 - leaf2:3)");
    fabric.console(R"(ReLink "leaf2"[3])");
    expect_line("link_up +link up: (leaf2:3 - spine1:2|spine1:2 - leaf2:3)");

    fabric.console(R"(BadCable "leaf1"[2] 500)");
    expect_line("warning +over_threshold +integrity of leaf1:2 - h2 scores [0-9]+");
    fabric.console(R"(BadCable "leaf1"[2] 0)");
    expect_line("info +under_threshold +integrity of leaf1:2 - h2 ");

    fabric.console(R"(Forge "h3" "h4" 1Gb/s 0x8010)");
    expect_line("bad_pkey +h3 sent a packet with P_Key 0x8010 to h4");

    weftd.write_policy("partitions: [{name: red, pkey: 0x20, full: [h2]}]");
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    expect_line("policy_changed +policy: .*revision");
}

}  // namespace
}  // namespace weft::test
