// What weftd says when it cannot start, and that it then harms nothing.
#include <algorithm>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

void expect_refusal(Weftd& weftd, const Words& flags, const std::string& words, int status = 1) {
    weftd.launch(flags);
    const Outcome outcome = weftd.process().wait();
    EXPECT_THAT(outcome, ExitsSaying(status, words));
    // The shim has lines of its own, before ours.
    const std::string sentence =
        outcome.errors.substr(std::min(outcome.errors.find("weftd: "), outcome.errors.size()));
    EXPECT_EQ(std::ranges::count(sentence, '\n'), 1) << outcome;
}

Environment with_fault(const Ibsim& fabric, const std::string& fault) {
    Environment environment = fabric.environment();
    environment["TAP_FAULT"] = fault;
    return environment;
}

TEST(StartUp, WithNoPortPointsToTheSimulator) {
    Weftd weftd;
    expect_refusal(weftd, {}, "no InfiniBand port; load the adapter's driver and ib_umad, or try");
    EXPECT_FALSE(std::filesystem::exists(weftd.state_folder));
}

TEST(StartUp, WithNoPermissionSaysWhatIsNeeded) {
    const Ibsim fabric{leaves_and_spines(1, 1, 1)};
    Weftd weftd{with_fault(fabric, "no_permission")};
    expect_refusal(weftd, {}, "no permission to manage ibsim0 port 1; run weftd as root");
}

TEST(StartUp, WithAnUnknownDeviceListsThePorts) {
    const Ibsim fabric{leaves_and_spines(1, 1, 1)};
    Weftd weftd{fabric.environment()};
    expect_refusal(weftd, {"--set", "port.device=mlx5_9"}, "(ibsim0 port 1 is InfiniBand)");
}

TEST(StartUp, ASecondInstanceOnThePortIsRefused) {
    const Ibsim fabric{leaves_and_spines(1, 1, 2)};
    Weftd first{fabric.environment()};
    first.start();
    Weftd second{fabric.environment()};

    expect_refusal(second, {}, "another subnet manager is running on ibsim0 port 1; stop it", 3);
    EXPECT_THAT(fabric.tool({"sminfo"}), testing::HasSubstr("SMINFO_MASTER"));
}

TEST(StartUp, ASecondInstanceInTheStateFolderIsRefused) {
    Weftd first;
    first.start({"--simulate"});
    Weftd second;
    second.state_folder = first.state_folder;

    expect_refusal(second, {"--simulate"}, first.state_folder, 3);
    EXPECT_FALSE(std::filesystem::exists(second.socket));
}

TEST(StartUp, ASecondInstanceOnTheSocketIsRefusedAndLeavesIt) {
    Weftd first;
    first.start({"--simulate"});
    Weftd second;
    second.socket = first.socket;

    expect_refusal(second, {"--simulate"}, "is listening on " + first.socket.native(), 3);
    EXPECT_EQ(first.ask({"status"})["state"], "master");
}

TEST(StartUp, ABadSettingIsRefusedByName) {
    Weftd weftd;
    expect_refusal(weftd, {"--simulate", "--set", "sm.priority=99"}, "sm.priority");
}

TEST(StartUp, AMissingTopologyIsRefusedByName) {
    Weftd weftd;
    expect_refusal(weftd, {"--simulate", "absent.topo"}, "absent.topo");
}

TEST(Check, SaysThatBothFilesAreValidAndTouchesNothing) {
    Weftd weftd;
    weftd.write_policy("partitions: [{name: tenant, pkey: 0x10, full: [hosts]}]");
    weftd.launch({"--check"});

    EXPECT_THAT(weftd.process().wait(),
                ExitsSaying(0, "weft.yaml is valid.\npartitions.yaml is valid, with 1 partition.\n"));
    EXPECT_FALSE(std::filesystem::exists(weftd.state_folder));
}

TEST(Check, GivesThePlaceOfAnError) {
    Weftd weftd;
    weftd.write_policy("partitions:\n  - {name: tenant, pkey: 0x10000}\n");
    expect_refusal(weftd, {"--check"}, "partitions.yaml:2:");
}

}  // namespace
}  // namespace weft::test
