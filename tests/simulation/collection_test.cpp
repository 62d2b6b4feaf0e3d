// What a whole manager collects from simulated agents.
#include "history/port_report.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using history::Counter;
using history::Split;

constexpr std::string_view tenants_on_two_levels = R"(partitions:
  - {name: a, pkey: 0x10, full: [hosts], service_level: 1}
  - {name: b, pkey: 0x20, full: [hosts], service_level: 2}
)";

// With deltas, and with user counters for totals.
class Sight {
public:
    Sight(Rig& rig, const Site& site, std::optional<std::string> virtual_fabric = {})
        : image_(finish(rig.loop, site.manager().user_counters(std::move(virtual_fabric))).value()),
          port_(image_->fabric->find_end_port(rig.network.guid({"gpu001"})).value()) {}

    const history::Image& image() const { return *image_; }
    const history::Reading& reading() const { return image_->readings[port_]; }
    double rate(Counter counter) const { return rate_per_second(*image_, port_, counter).value(); }
    double rate(history::Part part) const {
        return static_cast<double>(image_->find(part)->deltas[port_]) / to_seconds(reading().period);
    }
    bool is_saturated(history::Part part) const { return image_->find(part)->saturated[port_] != 0; }
    std::uint64_t user(history::Part part) const { return image_->find(part)->totals[port_]; }

private:
    history::ImagePtr image_;
    fabric::PortIndex port_;
};

void collect_for_tenants(Rig& rig) {
    rig.site.set("counters.enabled=true");
    rig.site.write_policy(tenants_on_two_levels);
    rig.bring_up();
}

void send_on_level(Rig& rig, std::uint8_t level, unsigned gigabits) {
    rig.network.traffic().add_flow({.source = {"gpu001"},
                                    .destination = {"gpu003"},
                                    .rate = BitRate::gigabits(gigabits),
                                    .partition = PKey{0x10 * level},
                                    .service_level = level});
    rig.loop.run_for(30s);
}

TEST(Collection, GivesEachLevelItsRateEvenIfOneOutrunsItsCounter) {
    Rig rig;
    collect_for_tenants(rig);
    send_on_level(rig, 1, 8);
    send_on_level(rig, 2, 80);

    const Sight sight{rig, rig.site};
    EXPECT_NEAR(sight.rate({Split::xmit_bytes_by_level, 1}), 1e9, 1e6);
    EXPECT_NEAR(sight.rate({Split::xmit_bytes_by_level, 2}), 10e9, 1e7);
    EXPECT_EQ(sight.rate({Split::xmit_bytes_by_level, 0}), 0);
    EXPECT_FALSE(sight.is_saturated({Split::xmit_bytes_by_level, 2}));
    EXPECT_EQ(sight.image().find({Split::xmit_bytes_by_level, 3}), nullptr);
    EXPECT_EQ(sight.image().managers.self.state, wire::SmState::master);

    send_on_level(rig, 1, 40);
    EXPECT_TRUE(Sight(rig, rig.site).is_saturated({Split::xmit_bytes_by_level, 2}));
}

TEST(Collection, ChargesWaitingToTheLaneThatWaited) {
    Rig rig;
    collect_for_tenants(rig);
    rig.network.traffic().add_flow({{"gpu002"}, {"gpu003"}, BitRate::gigabits(200), PKey{0x10}, 1});
    rig.network.traffic().add_flow({{"gpu004"}, {"gpu003"}, BitRate::gigabits(200), PKey{0x10}, 1});
    send_on_level(rig, 2, 100);

    const Sight sight{rig, rig.site};
    const auto wait_of = [&](std::uint8_t level) {
        const fabric::PortIndex port = *sight.image().fabric->manager_port();
        return sight.rate({Split::xmit_wait_by_lane, sight.image().lane_of(port, level)->value()});
    };
    EXPECT_GT(wait_of(2), 0);
    EXPECT_EQ(wait_of(1), 0);
    EXPECT_EQ(sight.reading().bytes_per_wait_tick, 32 * 4);
}

TEST(Collection, ClearsOneVirtualFabricsUserCountersAlone) {
    Rig rig;
    collect_for_tenants(rig);
    send_on_level(rig, 1, 8);
    ASSERT_THAT(finish(rig.loop, rig.site.manager().clear_user_counters({.virtual_fabric = "a"})),
                Succeeds());

    constexpr history::Part part{Split::xmit_bytes_by_level, 1};
    EXPECT_EQ(Sight(rig, rig.site, "a").user(part), 0);
    EXPECT_GT(Sight(rig, rig.site, "b").user(part), 0);
    EXPECT_GT(Sight(rig, rig.site).user(part), 0);
}

TEST(Collection, FollowsAgentsThatRedirectAndAsksForNoLevelsWithoutTenants) {
    sim::Topology topology = sim::fat_tree();
    for (sim::NodeSpec& node : topology.nodes) node.model.counters_queue_pair = 7;
    Rig rig{std::move(topology)};
    rig.site.set("counters.enabled=true");
    rig.bring_up();
    rig.network.traffic().add_flow({{"gpu001"}, {"gpu003"}, BitRate::gigabits(8)});
    rig.loop.run_for(30s);

    EXPECT_NEAR(Sight(rig, rig.site).rate(Counter::xmit_bytes), 1e9, 1e6);
    EXPECT_THAT(Sight(rig, rig.site).image().parts, IsEmpty());
    EXPECT_THAT(rig.site.problems(), Not(Contains(IsProblem("counters_stale", ""))));
}

TEST(Collection, AnObserverLearnsPartitionsFromTheTablesAndClearsOnlyIfAllowed) {
    Rig rig;
    rig.site.write_policy(tenants_on_two_levels);
    rig.bring_up();
    rig.site.crash();
    rig.network.reset_mad_counts();
    rig.network.set_counter({"gpu001"}, wire::PortCounter::rcv_fecn_packets, 4'000'000'000);
    const auto clears = [&] {
        return rig.network.mads_sent({wire::MadClass::performance, wire::Method::set});
    };

    Site observer{rig.loop, rig.network, {"gpu002"}};
    observer.only_observe();
    observer.set("counters.enabled=true");
    ASSERT_TRUE(observer.becomes(sm::Role::observing));
    rig.settle();
    const Sight sight{rig, observer};
    EXPECT_EQ(sight.image().virtual_fabrics->front().name, "pkey-0x0010");
    EXPECT_EQ(sight.image().managers.self.state, wire::SmState::not_active);
    EXPECT_EQ(observer.manager().status().partitions.front().full_members, 4);
    EXPECT_EQ(clears(), 0);

    rig.tamper_with_keys({"gpu003"}, {0x7fff, 0x8010});
    rig.network.reset_mad_counts();
    observer.files().write("weft.yaml", "counters: {clear_when_observing: true}");
    ASSERT_THAT(observer.reload(), Succeeds());
    rig.network.traffic().add_flow({{"gpu002"}, {"gpu001"}, BitRate::gigabits(1), PKey{0x10}});
    rig.loop.run_for(1min);
    EXPECT_EQ(clears(), 1);
    EXPECT_EQ(observer.manager().status().partitions.at(1).full_members, 3);
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

}  // namespace
}  // namespace weft::test
