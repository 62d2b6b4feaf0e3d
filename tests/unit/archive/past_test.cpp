// What the history answers.
#include <random>

#include "archive/export.hpp"
#include "archive/series.hpp"
#include "fabric/names.hpp"
#include "history/merge.hpp"
#include "unit/archive/rig.hpp"

namespace weft::archive {
namespace {

using namespace test;
using enum history::Counter;
using testing::Each;
using testing::ElementsAre;
using testing::Property;
using testing::SizeIs;

struct Past : testing::Test, ArchiveRig {};

TEST_F(Past, EveryStoredImageIsTheSumOfItsSweepsAndEndsOnARoundTime) {
    run(25min);
    EXPECT_THAT(stored(Tier::fine), testing::AllOf(SizeIs(50), Each(Property(&Entry::span, 30s))));
    EXPECT_THAT(stored(Tier::coarse), testing::AllOf(SizeIs(25), Each(Property(&Entry::span, 1min))));
    EXPECT_THAT(stored(Tier::summary), testing::AllOf(SizeIs(2), Each(Property(&Entry::span, 12min))));
    for (const Entry& entry : disk->catalog()->entries) {
        const ImagePtr image = read_image({disk->catalog(), {entry}}).value();
        ASSERT_TRUE(adds_up(image)) << entry.row;
        ASSERT_TRUE(totals_of(*image) == totals_of(*sweeps.at((entry.end - midnight) / 10s - 1)))
            << entry.row;
    }
}

TEST_F(Past, AHostThatDiedKeepsItsCountsAndItsCable) {
    run(20s);
    cabling.unplug("Leaf", "bob");
    cabling.connect("Leaf", "dave");
    change_fabric(cabling);
    run(40s);

    const ImagePtr coarse = read_image({disk->catalog(), {stored(Tier::coarse).at(0)}}).value();
    EXPECT_TRUE(adds_up(coarse));
    const fabric::Fabric& fabric = *coarse->fabric;
    const fabric::PortIndex bob = resolve_port(fabric, "bob").value();
    EXPECT_EQ(port_label(fabric, fabric[bob].peer.value()), "Leaf:2");
    EXPECT_THAT(flag_names(coarse->readings[bob]), ElementsAre("partly_stale"));
    EXPECT_NEAR(to_seconds(coarse->readings[bob].period), 20, 0.01);
    EXPECT_EQ(coarse->totals[xmit_bytes][bob], coarse->deltas[xmit_bytes][bob]);
    EXPECT_NEAR(to_seconds(coarse->readings[resolve_port(fabric, "dave").value()].period), 40, 0.01);
}

TEST_F(Past, MergedFlagsAreTheUnionOfTheirParts) {
    Image earlier = *source.next();
    Image later = *source.next();
    const fabric::PortIndex alice = resolve_port(*later.fabric, "alice").value();
    earlier.readings[alice].unexpected_clear = true;
    earlier.readings[alice].saturated.insert(xmit_wait);
    later.readings[alice].clear_failed = true;
    later.readings[alice].status = history::ReadingStatus::no_response;
    EXPECT_THAT(flag_names(history::merge(earlier, later)->readings[alice]),
                ElementsAre("partly_stale", "saturated", "unexpected_clear", "clear_failed"));
}

TEST_F(Past, ARangeIsMadeOfTheCoarsestImagesThatFit) {
    run(27min);
    const Plan plan = timeline().cover({midnight + 10min + 40s, midnight + 25min + 10s}).value();
    std::vector<Tier> tiers;
    std::ranges::transform(plan.entries, std::back_inserter(tiers), &Entry::tier);
    EXPECT_THAT(tiers, ElementsAre(Tier::fine, Tier::coarse, Tier::summary, Tier::coarse, Tier::fine));

    const ImagePtr image = read_image(plan).value();
    EXPECT_EQ(image->start, midnight + 10min + 30s);
    EXPECT_EQ(image->end, midnight + 25min + 30s);
    EXPECT_EQ(image->composition().resolution, 30s);
    EXPECT_TRUE(deltas_of(select(image->sweeps()).value()) == deltas_of(image));
}

TEST_F(Past, AnyRangeCountsEachOfItsSweepsOnce) {
    constexpr unsigned seed = 3;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random{seed};
    settings.fine_keep = 2min;
    for (int round = 0; round < 40; ++round) {
        run(10s * (1 + random() % 9));
        if (round % 7 == 6) restart();
        if (round % 9 == 8) cabling.add_hosts("Leaf", 1);
        if (round % 9 == 8) change_fabric(cabling);
        const Duration all = sweeps.back()->end - midnight;
        const Duration from = all - 1s * (1 + random() % (round % 2 == 0 ? 60 : all / 1s));
        const Duration to = std::max(from, Duration{}) + 1s * (1 + random() % 200);
        const ImagePtr image = range(from, to).value();
        ASSERT_TRUE(adds_up(image)) << round;
        ASSERT_LE(image->start, midnight + std::max(from, Duration{})) << round;
        ASSERT_GE(image->end, midnight + std::min(to, all)) << round;
    }
}

TEST_F(Past, AGapIsReportedAndNeverBridgedByAStoredImage) {
    run(40s);
    change_fabric(cabling, 1h);
    run(50s);
    EXPECT_THAT(select(midnight + 30min), FailsWith(ErrorCode::not_found, "no image covers"));
    EXPECT_THAT(range(10min, 20min), FailsWith(ErrorCode::not_found, "no image lies between"));
    EXPECT_EQ(range(0s, 2h).value()->composition().covered, 90s);
}

TEST_F(Past, StepsBackGoOnFromMemoryThroughEachTier) {
    settings.fine_keep = 1min;
    run(30min);
    std::vector<Duration> spans;
    WallTime reached = sweeps.back()->end;
    for (std::uint64_t steps = 0; reached > midnight; ++steps) {
        const Entry entry = timeline().select(history::BeforeLive{steps}).value().entries.at(0);
        ASSERT_TRUE(entry.start < reached && reached <= entry.end) << steps;
        reached = entry.start;
        if (spans.empty() || spans.back() != entry.span()) spans.push_back(entry.span());
    }
    EXPECT_THAT(spans, ElementsAre(10s, 30s, 1min));
    EXPECT_THAT(select(history::BeforeLive{1000}), FailsWith(ErrorCode::not_found, "the oldest is -"));
}

TEST_F(Past, ASweepsIdNeverGivesTheImageThatItWentInto) {
    run(3min);
    const ImagePtr holder = select(midnight + 25s).value();
    EXPECT_EQ(holder->composition().resolution, 30s);
    for (const ImagePtr& sweep : std::span{sweeps}.first(3)) {
        EXPECT_THAT(select(sweep->id),
                    FailsWith(ErrorCode::expired, "part of " + to_string(holder->sweeps())));
    }
    restart();
    EXPECT_EQ(select(history::parse_selector(to_string(holder->sweeps()), midnight).value()).value()->end,
              holder->end);
}

TEST_F(Past, ASeriesFollowsItsPortAcrossChangesOfTheFabric) {
    cabling = two_level_fat_tree(12, 16);
    source = BusyImages{cabling.build(), {.start = midnight}};
    run(1min);
    cabling.unplug("Leaf0", "host0");
    change_fabric(cabling);
    run(70s);
    const Plan plan = timeline().cover({midnight, midnight + 1h}, Tier::sweep).value();

    const Series series = read_series(plan, "host191", {unicast_xmit_packets}).value();
    ASSERT_THAT(series.points, SizeIs(3 + 4));
    std::uint64_t sum = 0;
    for (const Point& point : series.points) sum += point.deltas.at(0);
    EXPECT_EQ(sum, (deltas_of(sweeps).at({series.fabric->id_of(series.port), "unicast_xmit_packets"})));

    const Series gone = read_series(plan, "host0", {xmit_bytes}).value();
    EXPECT_TRUE(gone.points.at(1).reading.has_deltas());
    EXPECT_FALSE(gone.points.at(2).reading.has_deltas());
    EXPECT_THAT(read_series(plan, "nobody", {}), FailsWith(ErrorCode::not_found, "nobody"));
}

TEST_F(Past, AnExportHoldsItsRangeAndNothingBefore) {
    run(14min + 10s);
    const Plan plan = timeline().cover({midnight + 150s, midnight + 1h}).value();
    const auto fetch = [&](const std::string& cursor) { return export_page(timeline(), plan, cursor); };
    const std::filesystem::path path = folder.path() / "copy.db";
    ASSERT_THAT(write_export(path, fetch), Succeeds());
    EXPECT_THAT(write_export(path, fetch), FailsWith(ErrorCode::conflict, "exists already"));

    const ImagePtr all =
        read_image(Timeline{read_catalog(path).value(), {}}.cover({midnight, midnight + 1h}).value()).value();
    EXPECT_EQ(all->start, midnight + 150s);
    EXPECT_TRUE(adds_up(all));
    EXPECT_TRUE(totals_of(*all) == totals_of(*sweeps.back()));
}

TEST_F(Past, AnExportThatFailsLeavesNoFile) {
    EXPECT_THAT(write_export(folder.path() / "copy.db", [](const auto&) { return std::string{"noise"}; }),
                testing::Not(Succeeds()));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace weft::archive
