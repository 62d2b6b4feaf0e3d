#include "partition/lane_plan.hpp"

#include <random>

#include <gmock/gmock.h>

namespace weft::partition {
namespace {

struct Wish {
    std::uint8_t level = 0;
    std::optional<unsigned> percent;
};

LanePlan lanes_for(const std::vector<Wish>& wishes, const LanePlan* previous = nullptr) {
    config::Policy policy;
    for (const auto& [level, percent] : wishes) {
        policy.partitions.push_back({.pkey = PKey{policy.partitions.size() + 1},
                                     .service_level = level,
                                     .bandwidth_percent = percent});
    }
    return plan_lanes(virtual_fabrics_of(policy), policy.qos, previous);
}

unsigned lane_of(const LanePlan& plan, std::size_t lanes, std::size_t level) {
    return plan.for_lanes(lanes).map.lanes.at(level).value();
}

TEST(LanePlan, IsInUseOnlyWithAServiceLevelOrABandwidth) {
    EXPECT_FALSE(lanes_for({{0}, {0}}).in_use);
    EXPECT_TRUE(lanes_for({{1}}).in_use);
    EXPECT_TRUE(lanes_for({{0, 40}}).in_use);
}

TEST(LanePlan, BandwidthsOfAServiceLevelAddUpAndTheOthersShareWhatIsLeft) {
    EXPECT_EQ(lanes_for({{1, 30}, {1, 10}, {2}, {2}, {3, 20}}).for_lanes(8).shares,
              (LaneShares{2000, 4000, 2000, 2000}));
}

TEST(LanePlan, AServiceLevelKeepsItsLaneWhenAnotherArrives) {
    const LanePlan before = lanes_for({{9}});
    const LanePlan after = lanes_for({{9}, {3}}, &before);
    EXPECT_EQ(lane_of(before, 4, 9), 3);
    EXPECT_EQ(lane_of(after, 4, 9), 3);
    EXPECT_EQ(lane_of(after, 4, 3), 2);
}

TEST(LanePlan, ServiceLevelsShareALaneOnlyUntilOneIsFree) {
    const LanePlan crowded = lanes_for({{1}, {2}, {3}, {4}});
    EXPECT_TRUE(crowded.for_lanes(4).is_crowded);
    EXPECT_FALSE(crowded.for_lanes(8).is_crowded);
    EXPECT_EQ(lane_of(lanes_for({{2}, {3}, {4}}, &crowded), 4, 4), 1);
}

TEST(Arbitration, WeightsAreWholePacketsInTheProportionOfTheShares) {
    using wire::Lane;
    EXPECT_EQ(arbitrate({6000, 4000}, 8), (wire::VlArbBlock{{{{Lane{0}, 192}, {Lane{1}, 128}}}}));
    EXPECT_EQ(arbitrate({1000, 0, 9000}, 8),
              (wire::VlArbBlock{{{{Lane{0}, 64}, {Lane{2}, 255}, {Lane{2}, 255}, {Lane{2}, 64}}}}));
}

TEST(Arbitration, AShortTableFallsShortOfUnevenShares) {
    EXPECT_NEAR(shortfall({1000, 9000}, 2), 0.1, 1e-9);
    EXPECT_NEAR(shortfall({1000, 9000}, 8), 0, 1e-9);
}

void expect_every_level_to_get_a_turn(const LaneLayout& layout, std::size_t lanes, std::size_t capacity) {
    const auto turns = arbitrate(layout.shares, capacity).entries;
    EXPECT_EQ(layout.map.lanes[0], wire::Lane{0});
    for (const wire::Lane lane : layout.map.lanes) {
        EXPECT_LT(lane.value(), lanes);
        EXPECT_TRUE(std::ranges::any_of(
            turns, [&](wire::VlArbEntry turn) { return turn.lane == lane && turn.weight >= 64; }));
    }
    EXPECT_THAT(std::span{turns}.subspan(capacity), testing::Each(wire::VlArbEntry{}));
}

TEST(LanePlan, NoSequenceOfEditsStarvesAServiceLevelOrOverrunsAPort) {
    LanePlan plan;
    for (unsigned seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        std::mt19937 random{seed};
        std::vector<Wish> wishes(random() % 20);
        unsigned left = 100;
        for (Wish& wish : wishes) {
            wish.level = static_cast<std::uint8_t>(random() % wire::service_level_count);
            if (left > 0 && random() % 2 == 0) wish.percent = 1 + random() % left;
            left -= wish.percent.value_or(0);
        }
        plan = lanes_for(wishes, &plan);
        EXPECT_EQ(lanes_for(wishes, &plan), plan);
        for (std::size_t lanes = 1; lanes <= wire::most_data_lanes; ++lanes) {
            expect_every_level_to_get_a_turn(plan.for_lanes(lanes), lanes, lanes + random() % 18);
        }
    }
}

}  // namespace
}  // namespace weft::partition
