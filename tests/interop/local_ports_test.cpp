// weftd on hosts with several devices, which come and go.
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

struct LocalPorts : testing::Test {
    Environment with_mock_host() const {
        Environment environment = fabric.environment();
        environment["LD_PRELOAD"].insert(0, WEFT_MOCK_HOST " ");
        environment["MOCK_HOST"] = folder.path() / "devices";
        return environment;
    }

    // In one step, so that the daemon never sees half a list.
    void set_devices(std::string_view lines) const {
        rename(folder.write("next", lines), folder.path() / "devices");
    }

    bool comes_to_log(const std::string& words) {
        return eventually([&] { return weftd.process().errors().find(words) != std::string::npos; });
    }

    bool becomes_healthy_master() const {
        return eventually([&] {
            Json status = weftd.ask({"status"});
            return status["state"] == "master" && status["healthy"] == true;
        });
    }

    void expect_subnet_is_served() const {
        EXPECT_THAT(fabric.tool({"sminfo"}), testing::HasSubstr("SMINFO_MASTER"));
        const auto lids = fabric.lids();
        EXPECT_TRUE(eventually([&] { return fabric.is_given_path(lids.at("h1"), lids.at("h2")); }));
    }

    Ibsim fabric{leaves_and_spines(1, 1, 2)};
    ScratchFolder folder;
    Weftd weftd{with_mock_host()};
};

TEST_F(LocalPorts, SplitDevicesBehindARocePortServeAsOne) {
    set_devices("mlx5_0 ethernet up\nmlx5_1 gsi up\nsmi0 smi up\n");
    weftd.start();
    EXPECT_TRUE(comes_to_log("runs on smi0 port 1 with mlx5_1 port 1"));
    expect_subnet_is_served();
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

TEST_F(LocalPorts, HalfOfASplitPortIsRefusedWithTheDeviceAndTheReason) {
    set_devices("mlx5_0 ethernet up\nsmi0 smi up\n");
    weftd.launch();
    EXPECT_THAT(weftd.process().wait(), ExitsSaying(1, "smi0 port 1 refuses management class 0x03"));
}

TEST_F(LocalPorts, APortIsChosenByItsGuid) {
    set_devices("mlx5_0 spare up\nmlx5_1 whole up\n");
    weftd.start({"--set", "port.device=" + to_string(fabric.wiring().port_guid({"h1"}))});
    EXPECT_TRUE(comes_to_log("runs on mlx5_1 port 1"));
}

TEST_F(LocalPorts, WithNoLinkItTakesThePortWhoseLinkComesFirst) {
    set_devices("mlx5_0 spare down\nmlx5_1 whole down\n");
    weftd.start({}, "discovering");
    EXPECT_TRUE(comes_to_log("runs on mlx5_0 port 1"));

    set_devices("mlx5_0 spare down\nmlx5_1 whole up\n");
    ASSERT_TRUE(becomes_healthy_master());
    EXPECT_TRUE(comes_to_log("runs on mlx5_1 port 1"));
    expect_subnet_is_served();
}

TEST_F(LocalPorts, ADeviceThatGoesAwayIsReopenedUnderItsNewName) {
    set_devices("mlx5_0 whole up\n");
    weftd.start({"--set", "sm.poll_interval=1s"});

    set_devices("");
    ASSERT_TRUE(comes_to_log("waiting for the device to return"));
    ASSERT_TRUE(eventually(
        [&] { return weftd.ask({"status"}).dump().find("local_port_silent") != std::string::npos; }));

    set_devices("mlx5_0 spare up\nmlx5_1 whole up\n");
    ASSERT_TRUE(becomes_healthy_master());
    expect_subnet_is_served();
}

TEST_F(LocalPorts, ItStopsCleanlyWhileTheDeviceIsAway) {
    set_devices("mlx5_0 whole up\n");
    weftd.start();
    set_devices("");
    ASSERT_TRUE(comes_to_log("cannot open the port again yet"));
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
}

}  // namespace
}  // namespace weft::test
