// What hosts learn from the subnet administrator, and what they do not.
#include <random>

#include "simulation/tenants.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::Field;
using ::testing::SizeIs;
using wire::NodeRecord;
using wire::PathRecord;
using wire::Selector;

using Paths = TwoTenants;
using Records = TwoTenants;
using Load = TwoTenants;

std::vector<std::string> names_in(const std::vector<NodeRecord>& nodes) {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const NodeRecord& node : nodes) names.push_back(node.description.text().substr(0, 6));
    return names;
}

TEST_F(Paths, HaveTheRoutesLimitsAndThePartitionsServiceLevel) {
    for (const auto& answered : {red1.ipoib_path(red2.gid(), red), red1.rdma_cm_path(red2.gid(), red),
                                 red1.rdma_cm_path(red2.gid(), red, true)}) {
        ASSERT_EQ(answered.status, Status::ok);
        const PathRecord& path = answered.record();
        EXPECT_EQ(path.source_lid, red1.lid());
        EXPECT_EQ(path.destination_lid, red2.lid());
        EXPECT_EQ(to_string(path.mtu), "4096");
        EXPECT_EQ(to_string(path.rate), "200 Gb/s");
        EXPECT_EQ(path.service_level, 1);
        EXPECT_EQ(path.pkey, red);
        EXPECT_EQ(path.hop_limit, 0) << "or Linux would use a GRH";
        EXPECT_TRUE(path.reversible);
    }
    EXPECT_EQ(to_string(red1.ipoib_path(old.gid(), red).record().rate), "40 Gb/s");
    EXPECT_EQ(red1.ipoib_path(red1.gid(), red).record().life.code, wire::PacketLife{0});
}

TEST_F(Paths, FollowEverySelector) {
    using enum PathRecord::Part;
    const auto rate_for = [&](Selector selector, double gigabits) {
        const PathRecord asked{.destination_lid = old.lid(),
                               .source_lid = red1.lid(),
                               .rate = {wire::code_within(BitRate::gigabits(gigabits)), selector}};
        const auto answered =
            red1.ask(Method::get, asked, ComponentMask::of(destination_lid, source_lid, rate_selector, rate));
        return answered.records.empty() ? "none" : to_string(answered.record().rate);
    };
    EXPECT_EQ(rate_for(Selector::greater_than, 30), "40 Gb/s");
    EXPECT_EQ(rate_for(Selector::greater_than, 40), "none");
    EXPECT_EQ(rate_for(Selector::less_than, 100), "40 Gb/s");
    EXPECT_EQ(rate_for(Selector::less_than, 30), "28 Gb/s");
    EXPECT_EQ(rate_for(Selector::less_than, 2.5), "none");
    EXPECT_EQ(rate_for(Selector::exactly, 40), "40 Gb/s");
    EXPECT_EQ(rate_for(Selector::best, 10), "40 Gb/s");
    EXPECT_EQ(rate_for(Selector::exactly, 56), "none");
    EXPECT_THAT(weftctl(rig, {"explain", "gpu002", "old"}),
                HasSubstr("the route carries 40 Gb/s, and it asks for 56 Gb/s"));
}

TEST_F(Paths, StateNoRateAboveTheCap) {
    restart_with("sa.max_rate=100Gb/s");
    EXPECT_EQ(to_string(red1.ipoib_path(red2.gid(), red).record().rate), "100 Gb/s");
}

TEST_F(Paths, DoNotCrossTenantsAndTheRefusalIsExplained) {
    EXPECT_EQ(red1.ipoib_path(blue1.gid(), red).status, Status::no_records);
    EXPECT_EQ(red1.ipoib_path(blue1.gid(), red).status, Status::no_records);
    EXPECT_EQ(blue2.ipoib_path(old.gid(), blue).status, Status::no_records);
    EXPECT_EQ(blue2.ipoib_path(blue1.gid(), blue).status, Status::ok);

    EXPECT_THAT(weftctl(rig, {"explain", "gpu002", "gpu003"}),
                AllOf(HasSubstr("got no path to gpu003"), HasSubstr("2 times"),
                      HasSubstr("gpu003 mlx5_0 is not in partition red"),
                      Not(HasSubstr("limited members of partition blue"))));
    EXPECT_THAT(weftctl(rig, {"sa", "gpu005"}), HasSubstr("both are limited members of partition blue"));
}

TEST_F(Paths, OfOthersAreShownOnlyToAPortThatSeesBoth) {
    using enum PathRecord::Part;
    const PathRecord asked{.destination_lid = red2.lid(), .source_lid = red1.lid()};
    EXPECT_THAT(red3.table(asked, ComponentMask::of(source_lid, destination_lid)), SizeIs(1));
    EXPECT_THAT(blue1.table(asked, ComponentMask::of(source_lid, destination_lid)), IsEmpty());
    EXPECT_THAT(blue1.table(asked, ComponentMask::of(source_lid)), IsEmpty());
    for (const PathRecord& path : blue1.table<PathRecord>()) {
        for (const Host* host : {&red1, &red2, &red3})
            EXPECT_THAT((std::array{path.source_lid, path.destination_lid}), Not(Contains(host->lid())));
    }
}

TEST_F(Paths, AreAnsweredAllThroughTheRepairOfALostLink) {
    rig.network.unplug(rig.facing({"spine02", 2}));
    for (int round = 0; round < 200; ++round) {
        const TimePoint asked = rig.loop.now();
        ASSERT_TRUE(red1.ipoib_path(admin.gid(), default_partition).status.has_value());
        ASSERT_LT(rig.loop.now() - asked, 1ms);
        rig.loop.run_for(200us);
    }
    EXPECT_EQ(red1.ipoib_path(red2.gid(), red).status, Status::ok);
}

TEST_F(Records, ShowOnlyThePortsThatShareAPartitionWithTheCaller) {
    EXPECT_THAT(
        names_in(blue2.table<NodeRecord>()),
        UnorderedElementsAre("gpu001", "gpu003", "gpu005", "leaf01", "leaf02", "leaf03", "spine0", "spine0"));
    EXPECT_THAT(admin.table<NodeRecord>(), SizeIs(12));
    EXPECT_EQ(blue2.ask(Method::get, NodeRecord{.lid = red1.lid()}, ComponentMask{1}).status,
              Status::no_records);
    EXPECT_THAT(blue2.table<wire::LinkRecord>(), Not(Contains(Field(&wire::LinkRecord::to_lid, red1.lid()))));
}

TEST_F(Records, AGetNeedsExactlyOneMatch) {
    const NodeRecord by_name{.description = wire::NodeDescription::of("gpu004 mlx5_0")};
    EXPECT_EQ(admin.ask(Method::get, by_name, ComponentMask::of(14)).record().lid, red2.lid());
    EXPECT_EQ(admin.ask(Method::get, by_name, {}).status, Status::too_many_records);
    EXPECT_EQ(admin.ask(Method::get, NodeRecord{}, ComponentMask::of(14)).status, Status::no_records);
    EXPECT_THAT(admin.table(NodeRecord{}, ComponentMask::of(14)), IsEmpty());
}

TEST_F(Records, AgreeWithWhatTheDevicesHold) {
    const Lid leaf = rig.network.lid({"leaf01"});
    const ComponentMask by_lid{1};
    EXPECT_EQ(admin.ask(Method::get, wire::PortInfoRecord{.lid = red1.lid()}, by_lid).record().info.sm_lid,
              admin.lid());
    EXPECT_EQ(
        admin.ask(Method::get, wire::SwitchInfoRecord{.lid = leaf}, by_lid).record().info.linear_fdb_top,
        rig.network.switch_info("leaf01").linear_fdb_top);
    EXPECT_EQ(admin.ask(Method::get, wire::LftRecord{.lid = leaf}, by_lid)
                  .record()
                  .exits.entries[red2.lid().value()],
              rig.network.forwarding_table("leaf01")[red2.lid().value()]);
    EXPECT_THAT(admin.table<wire::LinkRecord>(), SizeIs(2 * 13));
    EXPECT_EQ(admin.ask(Method::get, wire::SmInfoRecord{}, {}).record().info.state, wire::SmState::master);
    EXPECT_EQ(admin.ask(Method::get, wire::Sl2VlRecord{.lid = red1.lid()}, by_lid).record().map.lanes[1],
              wire::Lane{1});
}

TEST_F(Records, OfPortsCanBeChosenByOneCapability) {
    wire::PortInfoRecord asked;
    asked.info.capabilities.mask = static_cast<std::uint32_t>(wire::Capability::is_sm);
    wire::Mad request = admin.request(Method::get_table, asked, ComponentMask::of(7));
    EXPECT_THAT(admin.exchange<wire::PortInfoRecord>(request).records, IsEmpty());
    wire::Header header = request.header();
    header.modifier = 1U << 31;
    request.set_header(header);
    EXPECT_THAT(admin.exchange<wire::PortInfoRecord>(request).records,
                ElementsAre(Field(&wire::PortInfoRecord::lid, admin.lid())));
}

TEST_F(Records, KeepSecretsFromTenantsEvenWithTheWellKnownKey) {
    const wire::PKeyTableRecord own_keys{.lid = red1.lid()};
    red1.key = 1;
    EXPECT_EQ(red1.ask(Method::get_table, own_keys, ComponentMask{1}).status, Status::invalid_request);
    EXPECT_EQ(red1.ask(Method::get, wire::SmInfoRecord{}, {}).record().info.key, 0U);
    EXPECT_EQ(red1.ask(Method::get, wire::SmInfoRecord{.info = {.key = 1}}, ComponentMask::of(3)).status,
              Status::no_records);

    admin.key = 1;
    EXPECT_THAT(admin.table(own_keys, ComponentMask{1}).at(0).keys.entries, Contains(red));
    EXPECT_EQ(admin.ask(Method::get, wire::SmInfoRecord{}, {}).record().info.key, 0U);
    admin.key = 2;
    EXPECT_EQ(admin.ask(Method::get, wire::SmInfoRecord{}, {}).status, std::nullopt);
}

TEST_F(Records, ThatDoNotExistGetTheSpecifiedErrors) {
    const auto status_of = [&](Method method, unsigned attribute) {
        return red1
            .exchange<NodeRecord>(red1.blank_request(method, static_cast<wire::AttributeId>(attribute)))
            .status;
    };
    EXPECT_EQ(status_of(Method::get, 0x77), Status::unsupported_attribute);
    EXPECT_EQ(status_of(Method::set, 0x11), Status::unsupported_attribute);
    EXPECT_EQ(status_of(Method::get_multi, 0x3a), Status::unsupported_method);
    EXPECT_EQ(status_of(Method::get, 0x01), Status::ok);
}

TEST_F(Records, SurviveAnyBytes) {
    constexpr unsigned seed = 5;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937_64 random{seed};
    constexpr std::array attributes{1,    3,    0x11, 0x12, 0x13, 0x14, 0x15, 0x17, 0x18,
                                    0x20, 0x30, 0x31, 0x33, 0x35, 0x36, 0x38, 0xf3};
    constexpr std::array methods{Method::get, Method::get_table, Method::set, Method::remove};
    for (int round = 0; round < 3000; ++round) {
        Host& host = round % 2 == 0 ? admin : red1;
        host.key = random() % 2;
        std::uint64_t sparse = random();
        for (int draw = 0; draw < 2; ++draw) sparse &= random();
        wire::Mad request =
            host.blank_request(methods.at(random() % methods.size()),
                               static_cast<wire::AttributeId>(attributes.at(random() % attributes.size())),
                               ComponentMask{round % 3 == 0 ? random() : sparse});
        for (std::size_t at = wire::record_offset; at < wire::mad_size; ++at)
            request.bytes.at(at) =
                static_cast<std::uint8_t>(random() % 3 == 0 ? random() % (round % 5 == 0 ? 256 : 13) : 0);
        ASSERT_TRUE(host.exchange<wire::LinkRecord>(request).status.has_value()) << "round " << round;
    }
    rig.settle();
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST(LaneRecords, ThatWereLeftToTheHardwareAreReadOnlyWhenAskedFor) {
    Rig rig;
    rig.bring_up();
    Host host{rig, "gpu002"};
    EXPECT_THAT(host.table<wire::Sl2VlRecord>(), IsEmpty());
    EXPECT_EQ(rig.sent(Method::get, wire::AttributeId::sl_to_vl_table), 0U);

    const wire::Sl2VlRecord asked{rig.network.lid({"leaf01"}), PortNumber{1}, PortNumber{2}};
    EXPECT_EQ(host.ask(Method::get, asked, ComponentMask{7}).record().output, PortNumber{2});
    EXPECT_EQ(rig.sent(Method::get, wire::AttributeId::sl_to_vl_table), 1U);
    EXPECT_THAT(host.table(wire::VlArbRecord{.lid = host.lid()}, ComponentMask{1}), Not(IsEmpty()));
}

TEST(LargeTables, ArriveWholeAndHoldUpNoShortAnswer) {
    Rig rig{sim::fat_tree({.leaves = 8, .spines = 2, .hosts_per_leaf = 10})};
    rig.bring_up();
    Host curious{rig, "gpu002"};
    Host other{rig, "gpu003"};
    const wire::Mad every_path = curious.request(Method::get_table, PathRecord{}, {});
    curious.send(every_path);
    EXPECT_EQ(other.ipoib_path(curious.gid(), default_partition).status, Status::ok);
    rig.loop.run_for(5s);
    EXPECT_THAT(curious.exchange<PathRecord>(every_path).records, SizeIs(90 * 90));
}

TEST_F(Load, OneNoisyHostWaitsAloneAndIsNamed) {
    restart_with("sa.requests_per_second=100");
    for (int count = 0; count < 1000; ++count)
        blue1.send(blue1.request(Method::get, NodeRecord{.lid = blue1.lid()}, ComponentMask{1}));
    rig.loop.run_for(10ms);
    const TimePoint asked = rig.loop.now();
    EXPECT_EQ(red1.ipoib_path(red2.gid(), red).status, Status::ok);
    EXPECT_LT(rig.loop.now() - asked, 1ms);

    EXPECT_THAT(
        rig.site.problems(),
        Contains(AllOf(Field(&Problem::code, "noisy_host"),
                       Field(&Problem::message, AllOf(HasSubstr("gpu003"), Not(HasSubstr("gpu002")))))));
    EXPECT_THAT(weftctl(rig, {"sa"}),
                ::testing::ContainsRegex("gpu003 mlx5_0 .LID [0-9]+. +1,000 +256 +64[0-9]"));
    rig.loop.run_for(6min);
    EXPECT_EQ(blue1.ipoib_path(blue2.gid(), blue).status, Status::ok);
    EXPECT_THAT(rig.site.problems(), Not(Contains(Field(&Problem::code, "noisy_host"))));
}

}  // namespace
}  // namespace weft::test
