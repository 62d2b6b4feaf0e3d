#include "history/history.hpp"

#include "base/wall_time.hpp"
#include "support/matchers.hpp"

namespace weft::history {
namespace {

using test::FailsWith;
using test::Succeeds;

class ThreeImageRing : public testing::Test {
protected:
    void wait(Duration time) { now = {now.steady + time, now.wall + time}; }

    ImagePtr sweep(unsigned times = 1) {
        for (unsigned done = 0; done < times; ++done) {
            wait(10s);
            history.add(std::make_shared<const Image>(Image{.id = next_id(ImageId{}, now.wall),
                                                            .start = now.wall - 10s,
                                                            .end = now.wall,
                                                            .interval = 10s}),
                        now);
        }
        return history.images().back();
    }

    Result<ImagePtr> select(std::string_view text) {
        return history.select(WEFT_TRY(parse_selector(text, now.wall)), now);
    }
    Result<Freeze> hold(const Selector& image, std::optional<FreezeId> replaced = {}) {
        return history.freeze(WEFT_TRY(history.select(image, now)), "alice", replaced, now);
    }
    FreezeId freeze(std::uint64_t steps = 0) { return hold(BeforeLive{steps}).value().id; }

    Now now{TimePoint{1h}, std::chrono::sys_days{std::chrono::year{2026} / 1 / 1}};
    History history{{.images = 3, .frozen_images = 2, .lease = 100s}};
};

TEST_F(ThreeImageRing, SaysWhyThereIsNoImageYet) {
    EXPECT_THAT(select("live"), FailsWith(ErrorCode::unavailable, "counters.enabled"));
}

TEST_F(ThreeImageRing, CountsBackFromTheLiveImage) {
    const ImagePtr oldest = sweep(2);
    const ImagePtr live = sweep(2);
    EXPECT_EQ(select("live"), live);
    EXPECT_EQ(select(" LIVE\n"), live);
    EXPECT_EQ(select("-0"), live);
    EXPECT_EQ(select("-2"), oldest);
    EXPECT_THAT(select("-3"),
                FailsWith(ErrorCode::not_found, "the oldest is -2; the history holds 3 images, from"));
    EXPECT_THAT(select("-18446744073709551615"), FailsWith(ErrorCode::not_found, "the oldest is -2"));
}

TEST_F(ThreeImageRing, RefusesWhatNamesNoImage) {
    sweep();
    for (const char* text :
         {"", "1", "+1", "-", "--1", "-1.5", "img-", "img-xyz", "frz-11111111111111111", "dead"}) {
        EXPECT_THAT(select(text), FailsWith(ErrorCode::invalid_argument, "names no image")) << text;
    }
}

TEST_F(ThreeImageRing, AnImageIdExpiresWithItsImage) {
    const ImagePtr image = sweep();
    sweep(2);
    EXPECT_EQ(select(to_string(image->id)), image);
    sweep();
    EXPECT_THAT(select(to_string(image->id)), FailsWith(ErrorCode::expired, "no longer kept"));
    EXPECT_THAT(select("img-ffffffffffffffff"), FailsWith(ErrorCode::not_found, "the history holds"));
}

TEST_F(ThreeImageRing, ATimeSelectsTheImageWhoseDeltasCoverIt) {
    const ImagePtr first = sweep();
    const ImagePtr second = sweep();
    const ImagePtr live = sweep();
    EXPECT_EQ(select(format_utc_time(first->end)), first);
    EXPECT_EQ(select(format_utc_time(first->end + 1ms)), second);
    EXPECT_EQ(select("15s ago"), second);
    EXPECT_THAT(select("1m ago"), FailsWith(ErrorCode::not_found, format_local_time(first->start)));

    wait(3s);
    EXPECT_EQ(select("1s ago"), live);
    EXPECT_THAT(select(format_utc_time(now.wall + 1s)), FailsWith(ErrorCode::not_found, "no image covers"));
    wait(1h);
    EXPECT_THAT(select("1s ago"), FailsWith(ErrorCode::not_found, "no image covers"));
}

TEST_F(ThreeImageRing, AFrozenImageAnswersAfterTheRingHasTurnedOverTwice) {
    const ImagePtr image = sweep();
    const FreezeId id = freeze();
    sweep(7);
    EXPECT_EQ(select(to_string(id)), image);
    EXPECT_EQ(select(to_string(image->id)), image);
    EXPECT_EQ(select(format_utc_time(image->end)), image);
    EXPECT_EQ(history.images().size(), 3);
}

TEST_F(ThreeImageRing, EachHoldHasItsOwnLease) {
    sweep();
    const FreezeId idle = freeze();
    const FreezeId renewed = freeze();
    const FreezeId used = freeze();
    wait(99s);
    EXPECT_EQ(history.renew(renewed, now).value().lease_ends, now.steady + 100s);
    EXPECT_THAT(history.select(used, now), Succeeds());
    wait(1s);

    EXPECT_EQ(history.freezes(now).size(), 2);
    EXPECT_THAT(history.select(idle, now), FailsWith(ErrorCode::expired, "lease"));
    EXPECT_THAT(history.renew(idle, now), FailsWith(ErrorCode::expired, "lease"));
    EXPECT_THAT(hold({}, idle), FailsWith(ErrorCode::expired, "lease"));
    EXPECT_THAT(history.release(renewed, now), Succeeds());
    EXPECT_THAT(history.release(used, now), Succeeds());
}

TEST_F(ThreeImageRing, SettingTheClockEndsNoLeaseAndRepeatsNoId) {
    sweep();
    const FreezeId first = freeze();
    now.wall += 24h;
    EXPECT_THAT(history.renew(first, now), Succeeds());
    now.wall -= 48h;
    EXPECT_GT(freeze(), first);
}

TEST_F(ThreeImageRing, AnImageIsFreedWhenItsLastHoldEnds) {
    const std::weak_ptr<const Image> image = sweep();
    const FreezeId released = freeze();
    freeze();
    sweep(3);
    EXPECT_THAT(history.release(released, now), Succeeds());
    EXPECT_THAT(history.release(released, now), FailsWith(ErrorCode::not_found, "no freeze"));
    EXPECT_FALSE(image.expired());
    sweep(7);
    EXPECT_TRUE(image.expired());
}

TEST_F(ThreeImageRing, LimitsFrozenImagesAndHolds) {
    sweep(3);
    freeze(0);
    freeze(1);
    EXPECT_THAT(hold(BeforeLive{2}), FailsWith(ErrorCode::limit_exceeded, "counters.frozen_images"));
    while (history.freezes(now).size() < History::most_freezes) freeze(0);
    EXPECT_THAT(hold({}), FailsWith(ErrorCode::limit_exceeded, "256 freezes"));
    EXPECT_THAT(hold(BeforeLive{1}, history.freezes(now).back().id), Succeeds());
}

TEST_F(ThreeImageRing, TheOnlyHolderOfAnImageCanMoveWithAFullTable) {
    const ImagePtr target = sweep();
    sweep(2);
    freeze(0);
    const FreezeId old = freeze(1);
    const Freeze moved = hold(BeforeLive{2}, old).value();

    EXPECT_EQ(history.select(moved.id, now), target);
    EXPECT_THAT(history.select(old, now), FailsWith(ErrorCode::not_found, "no freeze"));
}

TEST_F(ThreeImageRing, AFailedMoveKeepsTheOldHold) {
    const ImagePtr image = sweep(3);
    const FreezeId id = freeze(0);
    freeze(0);
    freeze(1);
    EXPECT_THAT(hold(BeforeLive{9}, id), FailsWith(ErrorCode::not_found, "no image -9"));
    EXPECT_THAT(hold(BeforeLive{2}, id), FailsWith(ErrorCode::limit_exceeded, "2 images"));
    EXPECT_EQ(history.select(id, now), image);
}

TEST_F(ThreeImageRing, SmallerLimitsShrinkTheRingAndKeepTheHolds) {
    const ImagePtr oldest = sweep();
    sweep(2);
    const FreezeId id = freeze(2);
    history.set_limits({.images = 2, .frozen_images = 0, .lease = 5s});

    EXPECT_EQ(history.images().size(), 2);
    EXPECT_THAT(hold({}), FailsWith(ErrorCode::limit_exceeded, "0 images"));
    wait(50s);
    EXPECT_EQ(history.renew(id, now).value().lease, 5s);
    EXPECT_EQ(history.select(id, now), oldest);
}

}  // namespace
}  // namespace weft::history
