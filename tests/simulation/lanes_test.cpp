#include "wire/lanes.hpp"

#include "config/settings_file.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using wire::AttributeId;
using wire::Method;

using CreditsByLane = std::map<unsigned, unsigned>;

// The tables of one port, as the hardware has them.
class LaneTables {
public:
    LaneTables(const Rig& rig, sim::PortIndex port)
        : node_(rig.network.hardware().node_of(port)), number_(rig.network.hardware()[port].number) {}
    LaneTables(const Rig& rig, const sim::PortName& port)
        : LaneTables(rig, rig.network.hardware().port_named(port)) {}

    // One lane, unless the inputs of a switch disagree.
    std::set<unsigned> lanes_of(unsigned level) const {
        std::set<unsigned> lanes;
        for (unsigned input = 0; input <= (node_.is_switch() ? node_.port_count() : 0); ++input) {
            lanes.insert(table<wire::Sl2VlTable>(input).lanes.at(level).value());
        }
        return lanes;
    }

    CreditsByLane credits() const {
        CreditsByLane credits;
        for (const wire::VlArbEntry turn : table<wire::VlArbBlock>(1).entries) {
            if (turn.weight > 0) credits[turn.lane.value()] += turn.weight;
        }
        return credits;
    }

private:
    template <class Table>
    Table table(unsigned part) const {
        const auto found = node_.lane_tables.find({Table::id, number_, static_cast<std::uint8_t>(part)});
        return found == node_.lane_tables.end() ? Table{} : wire::Codec<Table>::decode(found->second);
    }

    const sim::Node& node_;
    PortNumber number_;
};

std::string lane_policy(std::string_view settings, std::string_view members = "") {
    return fmt::format("partitions:\n  - {{name: a, pkey: 0x10, full: [{}], {}}}\n", members, settings);
}

constexpr std::string_view forty_percent = "service_level: 2, bandwidth: 40%";
constexpr std::string_view no_lanes = "index0: false";

class Lanes : public ::testing::Test {
protected:
    void start_with(std::string_view settings) {
        rig.site.write_policy(lane_policy(settings));
        rig.bring_up();
    }

    void restart_with(std::string_view settings) {
        rig.site.crash();
        rig.network.reset_mad_counts();
        start_with(settings);
    }

    std::uint64_t lane_smps(Method method) const {
        return rig.sent(method, AttributeId::sl_to_vl_table) +
               rig.sent(method, AttributeId::vl_arbitration_table);
    }
    std::uint64_t lane_smps() const { return lane_smps(Method::get) + lane_smps(Method::set); }

    void expect_everywhere(unsigned lane_of_level_2, const CreditsByLane& credits) const {
        const auto fabric = rig.site.fabric();
        for (const fabric::PortIndex port : fabric->ports().indices()) {
            if (!(*fabric)[port].is_up()) continue;
            const sim::PortName name{fabric->node_of(port).description, (*fabric)[port].number.value()};
            const LaneTables tables{rig, name};
            EXPECT_THAT(tables.lanes_of(2), ElementsAre(lane_of_level_2)) << name.node;
            EXPECT_THAT(tables.lanes_of(15), ElementsAre(0)) << name.node;
            EXPECT_EQ(tables.credits(), credits) << name.node;
        }
        EXPECT_THAT(rig.site.problems(), IsEmpty());
        EXPECT_THAT(rig.defects(), IsEmpty());
    }

    Rig rig;
};

TEST_F(Lanes, WithNeitherSettingNoTableIsReadOrWritten) {
    start_with(no_lanes);
    EXPECT_EQ(lane_smps(), 0);
    restart_with(no_lanes);
    EXPECT_EQ(lane_smps(), 0);
}

TEST_F(Lanes, EveryPortGetsTheTablesAndARestartWritesNothing) {
    start_with(forty_percent);
    expect_everywhere(2, {{0, 192}, {2, 128}});
    restart_with(forty_percent);
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST_F(Lanes, TheSnapshotHasTheVirtualFabricsAndTheirLanes) {
    start_with(forty_percent);
    const auto snapshot = rig.site.manager().snapshot();
    EXPECT_THAT(*snapshot->virtual_fabrics, ElementsAre(fabric::VirtualFabric{"a", PKey{0x10}, 2, 40},
                                                        fabric::VirtualFabric{"default", default_partition}));
    EXPECT_EQ(snapshot->lane_of(*snapshot->fabric->manager_port(), 2), wire::Lane{2});
}

TEST_F(Lanes, AnEditWritesOnlyTheTablesThatItChanges) {
    start_with(forty_percent);
    rig.network.reset_mad_counts();
    ASSERT_THAT(rig.site.reload(lane_policy(forty_percent, rig.guid({"gpu002"}))), Succeeds());
    EXPECT_EQ(lane_smps(), 0);
    EXPECT_EQ(rig.sent(Method::set, AttributeId::port_info), 0);

    ASSERT_THAT(rig.site.reload(lane_policy("service_level: 2, bandwidth: 75%")), Succeeds());
    expect_everywhere(2, {{0, 64}, {2, 192}});
    EXPECT_EQ(lane_smps(), rig.sent(Method::set, AttributeId::vl_arbitration_table));
}

TEST_F(Lanes, NoServiceLevelIsEverOnALaneWithoutATurn) {
    start_with(forty_percent);
    const LaneTables tables{rig, sim::PortName{"leaf01", 2}};
    rig.network.after_each_set([&](const sim::AppliedSet&) {
        for (const unsigned level : {0U, 2U, 5U}) {
            for (const unsigned lane : tables.lanes_of(level)) EXPECT_TRUE(tables.credits().contains(lane));
        }
    });
    ASSERT_THAT(rig.site.reload(lane_policy("service_level: 5, bandwidth: 100%")), Succeeds());
    EXPECT_THAT(tables.lanes_of(5), ElementsAre(5));
    rig.network.after_each_set(nullptr);
}

TEST_F(Lanes, WhatRebootsHasItsTablesBeforeItIsActive) {
    start_with(forty_percent);
    const std::vector<sim::PortName> ports{{"gpu002"}, {"leaf02", 1}};
    rig.network.after_each_set([&](const sim::AppliedSet&) {
        for (const sim::PortName& port : ports) {
            if (rig.network.port_info(port).state < wire::PortState::armed) continue;
            EXPECT_THAT(LaneTables(rig, port).lanes_of(2), ElementsAre(2));
            EXPECT_TRUE(LaneTables(rig, port).credits().contains(2));
        }
    });
    rig.network.reboot("gpu002");
    rig.network.reboot("leaf02");
    rig.settle();
    rig.network.after_each_set(nullptr);
    expect_everywhere(2, {{0, 192}, {2, 128}});
}

TEST_F(Lanes, APortThatMissesAnEditIsReportedAndCatchesUp) {
    start_with(no_lanes);
    rig.network.silence("gpu002");
    std::ignore = rig.site.reload(lane_policy(forty_percent));
    EXPECT_FALSE(rig.site.manager().status().is_healthy());
    rig.network.silence("gpu002", false);
    rig.loop.run_for(60s);
    expect_everywhere(2, {{0, 192}, {2, 128}});
}

TEST_F(Lanes, TheTablesArePutRightWhenThePolicyStopsUsingThem) {
    start_with(forty_percent);
    ASSERT_THAT(rig.site.reload(lane_policy(no_lanes)), Succeeds());
    expect_everywhere(0, {{0, 64}});
    restart_with(no_lanes);
    EXPECT_EQ(lane_smps(), 0);
}

TEST_F(Lanes, AlsoIfItStoppedWhileNoManagerRan) {
    start_with(forty_percent);
    restart_with(no_lanes);
    expect_everywhere(0, {{0, 64}});
    restart_with(no_lanes);
    EXPECT_EQ(lane_smps(), 0);
}

TEST(FewLanes, ServiceLevelsShareThemWithAWarning) {
    sim::Topology topology = sim::fat_tree();
    topology.node("gpu002").model.lanes = wire::DataLanes::two;
    Rig rig{topology};
    rig.site.write_policy(lane_policy(forty_percent) + "  - {name: b, pkey: 0x20, service_level: 3}\n");
    rig.bring_up();
    for (const sim::PortName& port : {sim::PortName{"gpu002"}, rig.facing({"gpu002"})}) {
        EXPECT_THAT(LaneTables(rig, port).lanes_of(2), ElementsAre(1));
        EXPECT_THAT(LaneTables(rig, port).lanes_of(3), ElementsAre(1));
    }
    EXPECT_THAT(LaneTables(rig, sim::PortName{"gpu003"}).lanes_of(3), ElementsAre(3));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("lanes_shared", "gpu002")));
    EXPECT_TRUE(rig.site.manager().status().is_healthy());
}

// Makes the simulated switches claim that they take wildcards, and notes the Sets that use them.
class WildcardSwitches final : public mad::Transport, mad::Receiver {
public:
    explicit WildcardSwitches(sim::Network& network) : inner_(network.attach()) { inner_->deliver_to(this); }

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    Result<> claim_subnet_manager() override { return inner_->claim_subnet_manager(); }

    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        mad::Packet plain = packet;
        const wire::Header header = packet.mad.header();
        if (header.attribute == AttributeId::sl_to_vl_table && header.modifier != 0) {
            modifiers.push_back(header.modifier);
            plain.mad.bytes.at(wildcard_byte) = 0;
        }
        return inner_->send(plain, answer_within);
    }

    std::vector<std::uint32_t> modifiers;

private:
    static constexpr std::size_t wildcard_byte = 21;

    void on_packet(const mad::Packet& packet) override {
        mad::Packet changed = packet;
        if (packet.mad.header().attribute == AttributeId::switch_info) {
            auto info = packet.mad.payload<wire::SwitchInfo>();
            info.optimized_sl_to_vl = 1;
            changed.mad.set_payload(info);
        }
        if (receiver_ != nullptr) receiver_->on_packet(changed);
    }

    void on_unanswered(const wire::Header& request) override {
        if (receiver_ != nullptr) receiver_->on_unanswered(request);
    }

    std::unique_ptr<mad::Transport> inner_;
    mad::Receiver* receiver_ = nullptr;
};

TEST_F(Lanes, ASwitchThatTakesWildcardsNeedsOneSetForAllItsMapsOrForThoseOfOnePort) {
    rig.site.write_policy(lane_policy(forty_percent));
    WildcardSwitches switches{rig.network};
    const config::Sources sources{.default_folder = rig.site.files().path()};
    const auto manager = manager::Manager::start(
        rig.loop, switches, Log{},
        {sources, config::load_settings(sources).value(), sources.default_folder / "state"});
    ASSERT_TRUE(manager.has_value());
    rig.settle();
    EXPECT_THAT(std::exchange(switches.modifiers, {}), ElementsAre(0x30000, 0x30000, 0x30000, 0x30000));

    rig.network.reboot("gpu002");
    rig.settle();
    EXPECT_THAT(switches.modifiers, ElementsAre(0x20002));
    EXPECT_THAT(rig.defects(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
