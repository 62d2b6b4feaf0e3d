// weftd --simulate and the demonstration, from the outside.
#include <csignal>

#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"
#include "interop/rig/wiring.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Simulate, TheBuiltInFabricHasTrafficAHotSpotAndABadCable) {
    Weftd weftd;
    weftd.start({"--simulate", "--set", "counters.interval=200ms"});
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
    const auto worst_link = [&](const std::string& by) {
        return weftd.ask({"focus", "--by", by, "--limit", "1"})["rankings"][0]["links"].dump();
    };

    EXPECT_TRUE(eventually([&] { return worst_link("utilization").find("gpu001") != std::string::npos; }));
    EXPECT_TRUE(eventually([&] { return worst_link("integrity").find("leaf01:17") != std::string::npos; }));
    EXPECT_GT(weftd.ask({"counters", "gpu020"})["counters"]["xmit_bytes"], 0);
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

TEST(Simulate, TakesATopologyFile) {
    Weftd weftd;
    weftd.start({"--simulate", weftd.home().write("ring.topo", ring_of_switches(7).text())});

    const Json status = weftd.ask({"status"});
    EXPECT_EQ(status["healthy"], true) << status;
    EXPECT_EQ(status["hosts"], 7);
    EXPECT_EQ(status["switches"], 7);
}

Command demo_command(const ScratchFolder& temporary, const Words& flags = {}) {
    return {Words{std::filesystem::absolute("scripts/demo"), WEFT_PROGRAMS} + flags,
            temporary.path(),
            {{"TMPDIR", temporary.path()}}};
}

TEST(Demo, ShowsTheStatusTheTenantsAndTheTroubleAndLeavesNothing) {
    const ScratchFolder temporary;
    const Outcome demo = run(demo_command(temporary));

    EXPECT_THAT(demo, ExitsWith(0));
    EXPECT_THAT(demo.output, AllOf(HasSubstr("master"), ContainsRegex("tenant-a +0x0010 +16 +2"),
                                   ContainsRegex("tenant-b +0x0020 +16 +2"),
                                   ContainsRegex("busiest.*gpu001.*cable is bad.*leaf01:17"),
                                   HasSubstr("./dev demo --keep")));
    EXPECT_TRUE(is_empty(temporary.path()));
}

TEST(Demo, RunsOnWhenAskedTo) {
    const ScratchFolder temporary;
    Process demo{demo_command(temporary, {"--keep"})};
    ASSERT_TRUE(eventually([&] { return demo.output().find("Ctrl-C") != std::string::npos; }))
        << demo.errors();

    const std::filesystem::path folder = std::filesystem::directory_iterator {
        temporary.path()
    } -> path();
    EXPECT_THAT(run({{"weftctl", "nodes"}, folder, {{"WEFT_SOCKET", folder / "admin.sock"}}}),
                ExitsSaying(0, "storage02"));

    demo.signal(SIGINT);
    EXPECT_THAT(demo.wait(), ExitsWith(0));
    EXPECT_TRUE(is_empty(temporary.path()));
}

}  // namespace
}  // namespace weft::test
