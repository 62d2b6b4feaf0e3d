#include "base/wall_time.hpp"

#include <cstdlib>
#include <ctime>
#include <optional>

#include "support/matchers.hpp"

namespace weft::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): the time zone is the process's, and tests run on one thread
class WallTimeInBerlin : public testing::Test {
protected:
    void SetUp() override {
        if (const char* zone = std::getenv("TZ")) zone_before_ = zone;
        setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
        tzset();
    }
    void TearDown() override {
        zone_before_ ? setenv("TZ", zone_before_->c_str(), 1) : unsetenv("TZ");
        tzset();
    }

    static std::string read(std::string_view text, std::string_view now = "2025-03-01T12:00:00Z") {
        const Result<WallTime> time = parse_wall_time(text, parse_wall_time(now, {}).value());
        return time ? format_utc_time(*time) : time.error().message;
    }

private:
    std::optional<std::string> zone_before_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(WallTimeInBerlin, ReadsTheSpellingsOfIso8601) {
    for (const char* text : {"2025-03-01T13:05:00Z", "2025-03-01t13:05z", " 2025-03-01 14:05:00+01:00\r\n",
                             "2025-03-01T08:05:00-0500", "2025-03-01 18:35:00 +05:30", "2025-03-01T14:05+01",
                             "2025-03-01T14:05:00"}) {
        EXPECT_EQ(read(text), "2025-03-01T13:05:00.000Z") << text;
    }
    EXPECT_EQ(read("2025-03-01T13:05:00.25Z"), "2025-03-01T13:05:00.250Z");
    EXPECT_EQ(read("2025-03-01T13:05:00,123456789Z"), "2025-03-01T13:05:00.123Z");
    EXPECT_EQ(read("2025-07-01"), "2025-06-30T22:00:00.000Z");
}

TEST_F(WallTimeInBerlin, ATimeOfDayIsTheLatestThatHasPassed) {
    EXPECT_EQ(read("2:00"), "2025-03-01T01:00:00.000Z");
    EXPECT_EQ(read("13:00:00"), "2025-03-01T12:00:00.000Z");
    EXPECT_EQ(read("13:00:01"), "2025-02-28T12:00:01.000Z");
    EXPECT_EQ(read("00:10", "2025-03-01T23:30Z"), "2025-03-01T23:10:00.000Z");
}

TEST_F(WallTimeInBerlin, ATimeOfDaySurvivesTheChangeOfClocks) {
    EXPECT_EQ(read("02:30", "2025-03-30T10:00Z"), "2025-03-29T01:30:00.000Z");  // skipped today
    EXPECT_EQ(read("02:30", "2025-10-26T10:00Z"), "2025-10-26T01:30:00.000Z");  // shown twice
    EXPECT_EQ(read("02:30", "2025-10-26T01:00Z"), "2025-10-26T00:30:00.000Z");  // and only once so far
}

TEST_F(WallTimeInBerlin, CountsBackFromNow) {
    EXPECT_EQ(read("10m ago"), "2025-03-01T11:50:00.000Z");
    EXPECT_EQ(read("1.5 h AGO"), "2025-03-01T10:30:00.000Z");
}

TEST_F(WallTimeInBerlin, RefusesWhatIsNoTime) {
    for (const char* text :
         {"", "14", "24:00", "12:60", "12:5", "12:00:", "12:00:00.", "2025-02-30", "01/02/2025", "9999-01-01",
          "1969-12-31", "2025-03-01T", "2025-03-01T12:00+1", "2025-03-30T02:30", "2025-03-01T12:00Zulu",
          "ago", "-5m ago", "99999999999d ago"}) {
        EXPECT_THAT(parse_wall_time(text, {}), FailsWith(ErrorCode::invalid_argument, "write one like"))
            << text;
    }
}

TEST_F(WallTimeInBerlin, ShowsPeopleTheirLocalTime) {
    EXPECT_EQ(format_local_time(parse_wall_time("2025-07-01T12:00:59.9Z", {}).value()),
              "2025-07-01 14:00:59");
}

}  // namespace
}  // namespace weft::test
