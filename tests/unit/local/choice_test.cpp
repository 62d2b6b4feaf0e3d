#include "local/choice.hpp"

#include "support/matchers.hpp"

namespace weft::local {
namespace {

using test::FailsWith;
using Ports = std::vector<Port>;

Port active(const char* device, unsigned number, std::uint64_t guid) {
    return {.device = device,
            .number = PortNumber{number},
            .guid = Guid{guid},
            .link_layer = LinkLayer::infiniband,
            .state = wire::PortState::active,
            .physical_state = wire::PhysicalState::link_up};
}

Port down(Port port) {
    port.state = wire::PortState::down;
    port.physical_state = wire::PhysicalState::polling;
    return port;
}

Port without_smps(Port port) {
    port.capabilities.mask = static_cast<std::uint32_t>(wire::Capability::sm_disabled);
    return port;
}

Port ethernet(Port port) {
    port.link_layer = LinkLayer::ethernet;
    return port;
}

std::string chosen(const Ports& ports, const PortFilter& filter = {}) {
    const Result<ManagementPort> port = choose_management_port(ports, filter);
    return port ? port->name() : port.error().message;
}

const Ports mixed_host{ethernet(active("mlx5_0", 1, 0xa0)), without_smps(active("mlx5_1", 1, 0xa1)),
                       down(active("mlx5_2", 1, 0xb1)), down(active("mlx5_2", 2, 0xb2)),
                       active("mlx5_3", 1, 0xc1)};
const Ports split_host{ethernet(active("mlx5_0", 1, 0xa0)), without_smps(active("mlx5_1", 1, 0xa1)),
                       without_smps(active("mlx5_2", 1, 0xb1)), active("smi0", 1, 0xb1),
                       active("smi1", 1, 0xa1)};

TEST(ManagementPort, PassesOverEthernetVirtualFunctionsAndPortsThatAreDown) {
    EXPECT_EQ(chosen(mixed_host), "mlx5_3 port 1");
}

TEST(ManagementPort, NeedsOnlyALinkAndNoOtherManager) {
    Ports ports = mixed_host;
    ports.back().state = wire::PortState::init;
    EXPECT_EQ(chosen(ports), "mlx5_3 port 1");
}

TEST(ManagementPort, SettlesForOneThatIsDownWhenNoneIsUp) {
    EXPECT_EQ(chosen({mixed_host.begin(), mixed_host.end() - 1}), "mlx5_2 port 1");
}

TEST(ManagementPort, ObeysANameOrAGuidEvenIfThatPortIsDown) {
    EXPECT_EQ(chosen(mixed_host, {"mlx5_2", PortNumber{2}}), "mlx5_2 port 2");
    EXPECT_EQ(chosen(mixed_host, {"0xb2"}), "mlx5_2 port 2");
    EXPECT_EQ(chosen(mixed_host, {"0000:0000:0000:00B1"}), "mlx5_2 port 1");
}

TEST(ManagementPort, RefusesEthernetEvenByNameOrGuid) {
    for (const char* device : {"mlx5_0", "0xa0"}) {
        EXPECT_THAT(choose_management_port(mixed_host, {device}),
                    FailsWith(ErrorCode::not_found, "mlx5_0 port 1 is Ethernet"));
    }
}

TEST(ManagementPort, SaysWhyNoneWillDo) {
    EXPECT_THAT(
        chosen({mixed_host[0], mixed_host[1]}),
        testing::HasSubstr("mlx5_0 port 1 is Ethernet and mlx5_1 port 1 is closed to subnet management"));
}

TEST(ManagementPort, PairsSplitDevicesByGuid) {
    EXPECT_EQ(chosen(split_host), "smi0 port 1 with mlx5_2 port 1");
    for (const char* device : {"smi1", "mlx5_1", "0xa1"})
        EXPECT_EQ(chosen(split_host, {device}), "smi1 port 1 with mlx5_1 port 1");
}

TEST(ManagementPort, RefusesAnAdapterWithPlanes) {
    Ports ports = split_host;
    ports.push_back(active("smi0", 2, 0xb1));
    EXPECT_THAT(choose_management_port(ports, {"mlx5_2"}),
                FailsWith(ErrorCode::unsupported, "several planes"));
    EXPECT_EQ(chosen(ports), "smi1 port 1 with mlx5_1 port 1");
    EXPECT_THAT(chosen({split_host[1]}), testing::HasSubstr("several planes"))
        << "before its SMI device is made";
}

TEST(ManagementPort, PairsNeitherWithEthernetNorByAMissingGuid) {
    EXPECT_EQ(chosen({ethernet(without_smps(active("a", 1, 7))), active("b", 1, 7)}), "b port 1");
    EXPECT_EQ(chosen({without_smps(active("a", 1, 0)), active("b", 1, 0)}), "b port 1");
}

TEST(FindAgain, GoesByGuidAndNotByName) {
    const ManagementPort lost{active("mlx5_0", 1, 0xb1)};
    EXPECT_EQ(find_again(mixed_host, lost).value().name(), "mlx5_2 port 1");
    EXPECT_THAT(find_again(Ports{active("mlx5_0", 1, 0xc1)}, lost),
                FailsWith(ErrorCode::not_found, "0x00000000000000b1"));
}

TEST(FindAgain, WaitsForBothHalves) {
    const ManagementPort lost = choose_management_port(split_host, {}).value();
    EXPECT_FALSE(find_again(Ports{lost.smi}, lost));
    EXPECT_EQ(find_again(split_host, lost).value().name(), lost.name());
}

TEST(TrafficPort, IsActiveAndRatherInfiniBand) {
    EXPECT_EQ(choose_traffic_port(mixed_host, {}).value().name(), "mlx5_1 port 1");
    EXPECT_EQ(choose_traffic_port(Ports{mixed_host[0], mixed_host[2]}, {}).value().name(), "mlx5_0 port 1");
    EXPECT_THAT(choose_traffic_port(mixed_host, {"mlx5_2"}),
                FailsWith(ErrorCode::unavailable, "mlx5_2 port 1 is Down"));
    EXPECT_THAT(choose_traffic_port(mixed_host, {"mlx5_9"}),
                FailsWith(ErrorCode::not_found, "mlx5_3 port 1 is Active"));
}

}  // namespace
}  // namespace weft::local
