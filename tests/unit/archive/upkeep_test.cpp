// How the history keeps to its limits, and lives through stops, crashes and bad disks.
#include <csignal>
#include <fstream>
#include <random>

#include <sys/resource.h>

#include "archive/series.hpp"
#include "unit/archive/rig.hpp"

namespace weft::archive {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::IsEmpty;

struct Upkeep : testing::Test, ArchiveRig {
    void edit_file(std::string_view sql) const {
        ASSERT_THAT(store::Database::open(file()).value().execute(sql), Succeeds());
    }
    std::int64_t ask_file(std::string_view sql) const {
        return store::Database::open(file()).value().query_integer(sql).value();
    }
};

// While it lasts, this process can write to no file, as on a disk that is full.
class NoRoom {
public:
    NoRoom() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit none{0, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &none);
    }
    NoRoom(const NoRoom&) = delete;
    NoRoom& operator=(const NoRoom&) = delete;
    ~NoRoom() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::ignore = std::signal(SIGXFSZ, handler_);
    }

private:
    sighandler_t handler_;
    rlimit before_{};
};

TEST_F(Upkeep, ACleanStopLosesNothingEvenOfItsQueue) {
    run(40s);
    for (int i = 0; i < 4; ++i) disk->add(sweeps.emplace_back(source.next()));
    restart();
    EXPECT_TRUE(deltas_of(range(0s, 1h).value()) == deltas_of(sweeps));
}

TEST_F(Upkeep, AKillLosesOnlyWhatWasNotYetAStoredImage) {
    EXPECT_EXIT((run(100s), std::ignore = std::raise(SIGKILL)), testing::KilledBySignal(SIGKILL), "");
    while (sweeps.size() < 9) sweeps.push_back(source.next());
    restart();
    EXPECT_TRUE(deltas_of(range(0s, 1h).value()) == deltas_of(sweeps));

    change_fabric(cabling, 10s);
    run(20s);
    EXPECT_TRUE(adds_up(read_image({disk->catalog(), {stored(Tier::coarse).at(1)}}).value()));
    EXPECT_THAT(disk->problems(), IsEmpty());
}

TEST_F(Upkeep, ALayoutHasOneCopyHoweverOftenItReturns) {
    const Cabling whole = cabling;
    cabling.unplug("Leaf", "bob");
    run(1min);
    for (int flap = 0; flap < 4; ++flap) {
        change_fabric(flap % 2 == 0 ? cabling : whole);
        run(1min);
    }
    EXPECT_EQ(ask_file("SELECT count(*) FROM layouts"), 2 * 3);  // two topologies, and no memberships
}

TEST_F(Upkeep, EachTierIsKeptForItsOwnTime) {
    settings.fine_keep = 5min;
    settings.coarse_keep = 20min;
    run(50min);
    EXPECT_EQ(stored(Tier::fine).front().start, midnight + 40min);  // whole chains go
    EXPECT_EQ(stored(Tier::coarse).front().start, midnight + 20min);
    EXPECT_TRUE(adds_up(range(25min, 50min).value()));
}

TEST_F(Upkeep, TheOldestGoEarlyToKeepWithinTheSize) {
    run(20min);
    settings.max_size = disk->catalog()->file_bytes / 2;
    for (int step = 0; step < 30; ++step) {
        run(30s);
        ASSERT_LE(disk->catalog()->file_bytes, settings.max_size);
    }
    EXPECT_TRUE(adds_up(range(34min, 35min).value()));
    disk.reset();
    EXPECT_LE(std::filesystem::file_size(file()), settings.max_size);
}

TEST_F(Upkeep, ItStopsGrowingWhenTheDiskIsNearlyFull) {
    run(15min);
    const std::uint64_t before = disk->catalog()->file_bytes;
    settings.reserve = ~0ULL;
    run(10min);
    EXPECT_LE(disk->catalog()->file_bytes, before);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_disk_full", "history.reserve")));
    EXPECT_EQ(stored(Tier::fine).back().end, midnight + 25min);
    // Each new image took the room of old ones, and no more.
    EXPECT_GT(disk->catalog()->file_bytes, before / 3);
}

TEST_F(Upkeep, AFullDiskCostsOnlyDetailAndHeals) {
    run(1min);
    std::vector<Problem> meanwhile;
    {
        const NoRoom full;
        run(2min);
        meanwhile = disk->problems();
    }
    EXPECT_THAT(meanwhile, ElementsAre(IsProblem("history_not_written", "history.db")));
    run(30s);
    EXPECT_THAT(disk->problems(), IsEmpty());
    restart();
    EXPECT_TRUE(deltas_of(range(0s, 1h).value()) == deltas_of(sweeps));
}

TEST_F(Upkeep, ASlowDiskFillsABoundedQueue) {
    for (std::size_t i = 0; i < Archive::most_waiting + 4; ++i) disk->add(source.next());
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_behind", "lacks 3 images")));
    loop.run_for(0s);
    run(10s);
    EXPECT_THAT(disk->problems(), IsEmpty());
}

TEST_F(Upkeep, AFileThatIsNoDatabaseIsSetAside) {
    disk.reset();
    folder.write("history.db", std::string(4096, 'x'));
    restart();
    run(1min);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_damaged", "damaged-1.db")));
    EXPECT_EQ(std::filesystem::file_size(folder.path() / "damaged-1.db"), 4096);
    EXPECT_THAT(select(midnight + 5s), Succeeds());

    std::filesystem::remove(folder.path() / "damaged-1.db");
    run(10s);
    EXPECT_THAT(disk->problems(), IsEmpty());
}

TEST_F(Upkeep, ALaterReleasesFileIsLeftAlone) {
    run(1min);
    disk.reset();
    edit_file("PRAGMA user_version = 99");
    restart();
    run(1min);
    EXPECT_THAT(disk->problems(), ElementsAre(IsProblem("history_not_written", "newer Weft")));
    EXPECT_EQ(ask_file("SELECT count(*) FROM images"), 3);
}

TEST_F(Upkeep, ChangedBytesGiveAnErrorOrTheRightNumbers) {
    constexpr unsigned seed = 4;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random{seed};
    run(2min);
    disk.reset();
    std::ifstream in{file(), std::ios::binary};
    const std::string sound{std::istreambuf_iterator<char>{in}, {}};
    int refused = 0;
    for (int round = 0; round < 200; ++round) {
        std::string bytes = sound;
        for (int i = 0; i < 6; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
        const ScratchFolder copy;
        const auto read = [&]() -> Result<ImagePtr> {
            const Timeline all{WEFT_TRY(read_catalog(copy.write("history.db", bytes))), {}};
            WEFT_TRY(read_series(WEFT_TRY(all.cover({midnight, midnight + 1h}, Tier::sweep)), "bob",
                                 {history::Counter::rcv_bytes}));
            return read_image(WEFT_TRY(all.select(midnight + 100s)));
        };
        const Result<ImagePtr> image = read();
        refused += image ? 0 : 1;
        ASSERT_TRUE(!image || adds_up(*image)) << round;
    }
    EXPECT_GT(refused, 0);
}

TEST_F(Upkeep, NothingIsWrittenWhileItIsOff) {
    settings.enabled = false;
    restart();
    run(1min);
    EXPECT_EQ(range(30s, 1h).value()->composition().sweeps, 3);  // from memory
    disk.reset();
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace weft::archive
