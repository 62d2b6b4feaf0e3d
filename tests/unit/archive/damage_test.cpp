// Damage costs only the damaged images, and is said.
#include <algorithm>
#include <filesystem>

#include "archive/export.hpp"
#include "archive/series.hpp"
#include "base/file.hpp"
#include "fabric/names.hpp"
#include "unit/archive/rig.hpp"

namespace weft::archive {
namespace {

using namespace test;
using testing::Contains;
using testing::ElementsAre;

struct Damage : testing::Test, ArchiveRig {
    void edit_file(std::string_view sql) const {
        ASSERT_THAT(store::Database::open(file()).value().execute(sql), Succeeds());
    }
    void spoil(const Entry& entry) const {
        edit_file(fmt::format("UPDATE blocks SET data = zeroblob(99) WHERE id = {} * 65536 + 1", entry.row));
    }
    Result<std::size_t> export_to(const std::filesystem::path& path) const {
        const Plan plan = timeline().cover({midnight, midnight + 24h}).value();
        return write_export(path,
                            [&](const std::string& cursor) { return export_page(timeline(), plan, cursor); });
    }
    // The fine images that can be read, each of which must be right.
    std::size_t sound_images(const CatalogPtr& catalog) const {
        CatalogReader reader{*catalog};
        return std::ranges::count_if(catalog->entries, [&](const Entry& entry) {
            const Result<ImagePtr> image = reader.load(entry);
            EXPECT_TRUE(!image || adds_up(*image)) << entry.row;
            return image && entry.tier == Tier::fine;
        });
    }
};

TEST_F(Damage, OneBadBlockCostsOneImageAndItsChainOnlyItsTotals) {
    run(3min);
    spoil(stored(Tier::fine).at(3));
    EXPECT_THAT(select(midnight + 100s), FailsWith(ErrorCode::io_error, "is damaged from"));
    run(10s);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_damaged", "damaged-1.db")));

    const ImagePtr next = select(midnight + 130s).value();
    EXPECT_TRUE(adds_up(next));
    EXPECT_THAT(flag_names(next->readings[resolve_port(*next->fabric, "alice").value()]),
                Contains("totals_incomplete"));
    EXPECT_TRUE(totals_of(*select(midnight + 90s).value()) == totals_of(*sweeps.at(8)));
    EXPECT_EQ(range(90s, 150s).value()->damaged, 1);
    const Plan fine = timeline().cover({midnight, midnight + 2min}, Tier::fine).value();
    EXPECT_EQ(read_series(fine, "alice", {history::Counter::xmit_bytes}).value().damaged, 1);
}

TEST_F(Damage, FinerImagesStandInForADamagedOne) {
    run(5min);
    spoil(stored(Tier::coarse).at(1));
    const ImagePtr all = range(0s, 5min).value();
    EXPECT_EQ(all->damaged, 0);
    EXPECT_TRUE(deltas_of(all) == deltas_of(sweeps));
    run(10s);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_damaged", "damaged-1.db")));
}

TEST_F(Damage, ATopologyThatAllImagesShareHasACopy) {
    run(5min);
    edit_file("UPDATE layouts SET data = zeroblob(99) WHERE id IN (SELECT topology FROM images)");
    EXPECT_EQ(sound_images(disk->catalog()), 10);
}

TEST_F(Damage, AFileThatWasCutShortLosesOnlyItsEndAndTheHistoryGoesOn) {
    run(100min);
    disk.reset();
    std::filesystem::resize_file(file(), std::filesystem::file_size(file()) - 4096);
    const CatalogPtr as_a_file = read_catalog(file()).value();
    EXPECT_TRUE(*as_a_file->is_damaged);
    EXPECT_GE(sound_images(as_a_file), 180);

    restart();
    run(2min);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_damaged", "queries read what is sound")));
    EXPECT_TRUE(adds_up(range(0s, 90min).value()));
    EXPECT_TRUE(adds_up(range(100min, 102min).value()));
    EXPECT_GT(range(95min, 102min).value()->damaged, 0);
}

TEST_F(Damage, AnExportTakesWhatIsSoundAndCountsTheRest) {
    run(5min);
    spoil(stored(Tier::fine).at(3));
    EXPECT_EQ(export_to(folder.path() / "copy.db"), 1);
    const CatalogPtr copy = read_catalog(folder.path() / "copy.db").value();
    EXPECT_EQ(sound_images(copy), 9);
    const ImagePtr last = read_image(Timeline{copy, {}}.select(midnight + 290s).value()).value();
    EXPECT_TRUE(last->readings[resolve_port(*last->fabric, "alice").value()].totals_incomplete);
}

TEST_F(Damage, WhoeverReadsAnExportIsToldWhereItLacksImages) {
    run(5min);
    spoil(stored(Tier::fine).at(3));
    spoil(stored(Tier::coarse).at(3));  // its fine images stand in
    edit_file(fmt::format("UPDATE images SET tier = 9 WHERE id = {}", stored(Tier::fine).at(9).row));
    restart();
    run(1min);
    ASSERT_THAT(export_to(folder.path() / "copy.db"), Succeeds());

    const Timeline copy{read_catalog(folder.path() / "copy.db").value(), {}};
    const auto lost_between = [&](Duration from, Duration to) {
        return read_image(copy.cover({midnight + from, midnight + to}, Tier::fine).value()).value()->damaged;
    };
    EXPECT_EQ(lost_between(0s, 60s), 0);
    EXPECT_EQ(lost_between(60s, 150s), 1);
    EXPECT_EQ(lost_between(120s, 240s), 0);
    EXPECT_EQ(lost_between(240s, 330s), 1);
}

TEST_F(Damage, AWrongBitInARowCostsOnlyThatImage) {
    run(5min);
    disk.reset();
    const std::string sound = read_binary_file(file(), 1U << 30).value();
    for (const char* column : {"id", "chain", "tier", "last_sweep", "start_ms", "end_ms", "topology"}) {
        const ScratchFolder copy;
        const std::filesystem::path path = copy.write("history.db", sound);
        ASSERT_THAT(store::Database::open(path).value().execute(
                        fmt::format("UPDATE images SET {0} = {0} + (1 << 20) WHERE id = 4", column)),
                    Succeeds());
        const CatalogPtr catalog = read_catalog(path).value();
        EXPECT_TRUE(*catalog->is_damaged) << column;
        EXPECT_EQ(sound_images(catalog), 9) << column;
        EXPECT_EQ(Timeline(catalog, {}).entries().front().start, midnight) << column;
    }
}

TEST_F(Damage, AnEmptiedFileIsSaidAndADamagedOneGoesWhenItIsTooOld) {
    settings.coarse_keep = 1h;
    restart();
    run(1min);
    disk.reset();
    std::filesystem::resize_file(file(), 0);
    restart();
    run(30min);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_damaged", "none of it can be read")));
    run(2h);
    EXPECT_THAT(disk->problems(), testing::IsEmpty());
}

TEST_F(Damage, NoLostPageGoesUnsaidOrGivesWrongCounts) {
    constexpr std::size_t page = 1024;
    run(30min);
    disk.reset();
    const std::string sound = read_binary_file(file(), 1U << 30).value();
    std::size_t unreadable = 0;
    for (std::size_t at = page; at < sound.size(); at += page) {
        const ScratchFolder copy;
        const Result<CatalogPtr> catalog =
            read_catalog(copy.write("history.db", std::string{sound}.replace(at, page, page, '\0')));
        const Result<Plan> plan = catalog
                                      ? Timeline{*catalog, {}}.cover({midnight, midnight + 1h}, Tier::fine)
                                      : fail(catalog.error());
        const Result<ImagePtr> all = plan ? read_image(*plan) : fail(plan.error());
        unreadable += all ? 0 : 1;
        ASSERT_TRUE(!all || (*all)->damaged > 0 || deltas_of(*all) == deltas_of(sweeps)) << at / page;
    }
    EXPECT_LE(unreadable, 4);  // the schema, and the roots of three tables
}

}  // namespace
}  // namespace weft::archive
