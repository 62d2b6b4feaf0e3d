#include "daemon/local_ports.hpp"

#include "support/matchers.hpp"

namespace weft::daemon {
namespace {

const std::vector<LocalPort> mixed_host{
    {.device = "mlx5_0", .number = 1, .is_infiniband = false, .is_up = true},
    {.device = "mlx5_1", .number = 1, .is_up = true, .carries_smps = false},
    {.device = "mlx5_2", .number = 1},
    {.device = "mlx5_2", .number = 2},
    {.device = "smi0", .number = 1, .is_up = true},
};

TEST(ChoosePort, PassesOverEthernetAndPortsThatAreDownOrClosedToSmps) {
    EXPECT_EQ(choose_port(mixed_host, {}).value().name(), "smi0 port 1");
}

TEST(ChoosePort, SettlesForThePortThatIsDownWhenNoneIsUp) {
    EXPECT_EQ(choose_port(std::span{mixed_host}.first(4), {}).value().name(), "mlx5_2 port 1");
}

TEST(ChoosePort, ObeysTheSettingsEvenIfThatPortIsDown) {
    EXPECT_EQ(choose_port(mixed_host, {.device = "mlx5_2", .number = 2}).value().name(), "mlx5_2 port 2");
}

TEST(ChoosePort, RefusesAnEthernetPortEvenByName) {
    EXPECT_THAT(choose_port(mixed_host, {.device = "mlx5_0"}),
                test::FailsWith(ErrorCode::not_found, "mlx5_0 port 1 is Ethernet"));
}

TEST(ChoosePort, SaysWhyNoPortWillDo) {
    EXPECT_THAT(
        choose_port(std::span{mixed_host}.first(2), {}),
        test::FailsWith(ErrorCode::not_found,
                        "mlx5_0 port 1 is Ethernet and mlx5_1 port 1 is closed to subnet management"));
}

}  // namespace
}  // namespace weft::daemon
