#include "bench.hpp"

namespace weft::sim {
namespace {

using wire::PortInfo;
using wire::PortState;
using wire::Status;

struct FreshAgent : testing::Test, Bench {
    FreshAgent() : Bench(two_hosts()) {}
};

struct ManagedAgent : FreshAgent {
    ManagedAgent() { bring_up(); }
};

TEST_F(FreshAgent, SaysWhoItIsAndWhereTheRequestCameIn) {
    const auto info = get<wire::NodeInfo>({1, 2});
    EXPECT_EQ(info.type, wire::NodeType::host);
    EXPECT_EQ(info.port_guid, network.guid({"b"}));
    EXPECT_EQ(get<wire::NodeInfo>({1}).arrival_port, PortNumber{1});
    EXPECT_EQ(get<wire::NodeDescription>({1}).text(), "s");
}

TEST_F(FreshAgent, AnswersWhatItDoesNotKnowWithAnError) {
    EXPECT_EQ(status_of_get({1}, wire::AttributeId{0x77}), Status::unsupported_attribute);
    EXPECT_EQ(status_of_get({}, wire::SwitchInfo::id), Status::unsupported_attribute);
    EXPECT_EQ(status_of_get({1}, PortInfo::id, 5), Status::invalid_field);
    EXPECT_EQ(set({1}, 0, wire::NodeDescription::of("t")), Status::unsupported_attribute);
}

TEST_F(FreshAgent, StepsThroughTheStatesOneAtATime) {
    EXPECT_EQ(set_state({1}, 2, PortState::active), Status::invalid_field);
    EXPECT_EQ(set_state({1}, 2, PortState::init), Status::invalid_field);
    EXPECT_EQ(set_state({1}, 2, PortState::armed), Status::ok);
    EXPECT_EQ(set_state({1}, 2, PortState::armed), Status::invalid_field);
    EXPECT_EQ(set_state({1}, 2, PortState::active), Status::invalid_field) << "its peer is still at Init";
    EXPECT_EQ(set_state({1}, 3, PortState::armed), Status::invalid_field) << "it has no link";
}

TEST_F(FreshAgent, RefusesAnEndPortWithoutLidsYetAppliesTheRest) {
    EXPECT_EQ(change_port({}, 1, [](auto& info) { info.lid = Lid{5}; }), Status::invalid_field);
    EXPECT_EQ(network.lid({"a"}), Lid{5});
}

TEST_F(ManagedAgent, RefusesItsOwnStatesEchoedBack) {
    const auto before = get<PortInfo>({1, 2});
    EXPECT_EQ(set({1, 2}, 1, before), Status::invalid_field);
    EXPECT_EQ(set({1, 2}, 1, wire::as_unchanged(before)), Status::ok);
    EXPECT_EQ(get<PortInfo>({1, 2}), before);
}

TEST_F(ManagedAgent, RefusesValuesThatThePortCannotTake) {
    EXPECT_EQ(change_port({}, 1, [](auto& info) { info.lid = {}; }), Status::invalid_field);
    EXPECT_EQ(change_port({}, 1, [](auto& info) { info.neighbor_mtu = {}; }), Status::invalid_field);
    EXPECT_EQ(change_port({}, 1, [](auto& info) { info.lanes_operational = wire::DataLanes::fifteen; }),
              Status::invalid_field);
    EXPECT_EQ(change_port({1}, 0, [](auto& info) { info.client_reregister = true; }), Status::invalid_field);
}

TEST_F(ManagedAgent, RemembersWhatIbsimForgets) {
    change_port({1}, 2, [](auto& info) {
        info.neighbor_mtu = wire::Mtu::bytes_1024;
        info.enforce_inbound = true;
        info.overrun_error_threshold = 8;
    });
    change_port({}, 1, [](auto& info) { info.subnet_timeout = 18; });
    EXPECT_EQ(get<PortInfo>({1}, 2).neighbor_mtu, wire::Mtu::bytes_1024);
    EXPECT_TRUE(get<PortInfo>({1}, 2).enforce_inbound);
    EXPECT_EQ(get<PortInfo>({1}, 2).overrun_error_threshold, 8);
    EXPECT_EQ(get<PortInfo>({}).subnet_timeout, 18);
}

TEST_F(ManagedAgent, KeepsADisabledPortDownUntilItIsToldToPoll) {
    change_port({1}, 2, [](auto& info) { info.physical_state = wire::PhysicalState::disabled; });
    network.unplug({"b"});
    network.plug({"b"});
    EXPECT_EQ(network.port_info({"b"}).state, PortState::down);
    change_port({1}, 2, [](auto& info) { info.physical_state = wire::PhysicalState::polling; });
    EXPECT_EQ(network.port_info({"b"}).state, PortState::init);
}

TEST_F(ManagedAgent, HoldsPortStateChangeUntilAOneIsWritten) {
    EXPECT_FALSE(get<wire::SwitchInfo>({1}).port_state_change);
    network.unplug({"b"});
    set({1}, 0, wire::SwitchInfo{.port_state_change = false});
    EXPECT_TRUE(get<wire::SwitchInfo>({1}).port_state_change);
    set({1}, 0, wire::SwitchInfo{.port_state_change = true});
    EXPECT_FALSE(get<wire::SwitchInfo>({1}).port_state_change);
}

TEST_F(ManagedAgent, ForgetsEverythingInAReboot) {
    set_keys({1}, 2, {0x8010});
    network.reboot("s");
    EXPECT_EQ(network.lid({"s"}), Lid{0});
    EXPECT_EQ(get<wire::SwitchInfo>({1}).linear_fdb_top, Lid{0});
    EXPECT_THAT(get<wire::LftBlock>({1}).entries, testing::Each(wire::no_route));
    EXPECT_EQ(network.pkey_table({"s", 2})[0], PKey{0xffff});
    EXPECT_EQ(network.port_info({"b"}).state, PortState::init);
}

TEST_F(FreshAgent, RemembersLaneTablesForEachPort) {
    for (const auto attribute :
         {wire::AttributeId::sl_to_vl_table, wire::AttributeId::vl_arbitration_table}) {
        const std::uint32_t block = attribute == wire::AttributeId::sl_to_vl_table ? 0 : 1 << 16;
        mad::Packet write = directed({1}, wire::Method::set, attribute, block | 2);
        write.mad.bytes[64] = 0x01;
        EXPECT_EQ(ask(write).value().header().status, Status::ok);
        EXPECT_EQ(ask(directed({1}, wire::Method::get, attribute, block | 2)).value().bytes[64], 0x01);
        EXPECT_EQ(ask(directed({1}, wire::Method::get, attribute, block | 3)).value().bytes[64], 0);
    }
}

TEST(AgentModel, TablesEndAtTheirCapacity) {
    Bench bench{two_hosts({.pkey_capacity = 2, .enforcement_capacity = 0, .linear_fdb_cap = 128})};
    bench.set_keys({}, 0, {0xffff, 0x8001, 0x8002});
    EXPECT_EQ(bench.get<wire::PKeyBlock>({}).entries[1], PKey{0x8001});
    EXPECT_EQ(bench.get<wire::PKeyBlock>({}).entries[2], PKey{});
    EXPECT_EQ(bench.status_of_get({}, wire::PKeyBlock::id, 1), Status::invalid_field);
    EXPECT_EQ(bench.status_of_get({1}, wire::PKeyBlock::id, 1 << 16), Status::invalid_field);
    EXPECT_EQ(bench.set({1}, 2, wire::LftBlock{}), Status::invalid_field);
    EXPECT_EQ(bench.set({1}, 0, wire::SwitchInfo{.linear_fdb_top = Lid{128}}), Status::invalid_field);
    bench.change_port({1}, 1, [](auto& info) { info.enforce_inbound = true; });
    EXPECT_FALSE(bench.network.port_info({"s", 1}).enforce_inbound);
}

TEST(AgentModel, BasePortZeroIsAlwaysActive) {
    Bench bench{two_hosts({.enhanced_port0 = false})};
    bench.bring_up();
    EXPECT_EQ(bench.set_state({1}, 0, PortState::down), Status::invalid_field);
    EXPECT_EQ(bench.change_port({1}, 0, [](auto& info) { info.lmc = 1; }), Status::invalid_field);
    EXPECT_EQ(bench.network.port_info({"s"}).state, PortState::active);
}

TEST(AgentModel, ExtendedSpeedsMayNeedOrRefuseTheModifierBit) {
    const auto speed = [](const PortInfo& info) { return active_rate(info, info.capabilities).speed; };
    Bench shy{two_hosts({.quirks = {Quirk::hides_extended_speeds}})};
    EXPECT_EQ(speed(shy.get<PortInfo>({})), wire::Speed::qdr);
    EXPECT_EQ(speed(shy.get<PortInfo>({}, PortInfo::knows_extended_speeds)), wire::Speed::hdr);
    Bench old{two_hosts({.has_extended_speeds = false})};
    EXPECT_EQ(old.status_of_get({}, PortInfo::id, PortInfo::knows_extended_speeds), Status::invalid_field);
}

TEST(AgentModel, OnlyTheVendorAttributeTellsFdr10FromQdr) {
    Topology topology = two_hosts();
    topology.cables[0].rate = {wire::Speed::fdr10, 4};
    Bench bench{topology};
    EXPECT_EQ(active_rate(bench.get<PortInfo>({}), {}).speed, wire::Speed::qdr);
    EXPECT_TRUE(bench.get<wire::MellanoxPortInfo>({1}, 1).fdr10_active);
    EXPECT_FALSE(bench.get<wire::MellanoxPortInfo>({1}, 2).fdr10_active);
}

TEST(AgentModel, AHostIsSetOnlyThroughThePortConcerned) {
    Topology topology;
    topology.add_host("a");
    topology.add_host("b", 2, {.boot_mtu = wire::Mtu::bytes_256});
    topology.connect({"a"}, {"b", 2});
    Bench bench{topology};
    const auto address = [](PortInfo& info) { info.lid = info.sm_lid = Lid{7}; };
    EXPECT_EQ(bench.change_port({1}, 1, address), Status::invalid_field);
    EXPECT_EQ(bench.change_port({1}, 2, address), Status::ok);
    EXPECT_EQ(bench.network.lid({"b", 1}), Lid{0});
    EXPECT_EQ(bench.network.port_info({"b", 2}).neighbor_mtu, wire::Mtu::bytes_256);
}

// Sets a block to all ones, and returns the answer.
wire::Mad fill_block(Bench& bench, wire::AttributeId attribute, std::uint32_t modifier) {
    mad::Packet request = directed({1}, wire::Method::set, attribute, modifier);
    std::fill_n(&request.mad.bytes[64], 64, 0xff);
    return bench.ask(request).value();
}

TEST(GuidTable, TakesAliasesButKeepsThePortsOwnGuid) {
    Bench bench{two_hosts()};
    fill_block(bench, wire::AttributeId::guid_info, 0);
    const wire::Mad read = bench.ask(directed({1}, wire::Method::get, wire::AttributeId::guid_info)).value();
    EXPECT_EQ(read.bytes[64 + 7], bench.network.guid({"s"}).value() & 0xffU);
    EXPECT_EQ(read.bytes[64 + 8], 0xff);
    EXPECT_EQ(bench.status_of_get({1}, wire::AttributeId::guid_info, 1), wire::Status::invalid_field);
}

TEST(MulticastTable, EndsAtTheSwitchsPortsAndCapacity) {
    constexpr auto table = wire::AttributeId::multicast_forwarding_table;
    Bench bench{two_hosts({.multicast_fdb_cap = 64})};
    fill_block(bench, table, 1);
    const wire::Mad read = bench.ask(directed({1}, wire::Method::get, table, 1)).value();
    EXPECT_EQ(read.bytes[64], 0);
    EXPECT_EQ(read.bytes[65], 0b1'1111) << "ports 0 to 4";
    EXPECT_EQ(bench.status_of_get({1}, table, 2), wire::Status::invalid_field);
    EXPECT_EQ(bench.status_of_get({1}, table, 1U << 28), wire::Status::invalid_field);
    EXPECT_EQ(bench.status_of_get({}, table), wire::Status::unsupported_attribute);
}

}  // namespace
}  // namespace weft::sim
