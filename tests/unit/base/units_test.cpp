#include "base/units.hpp"

#include "support/matchers.hpp"

namespace weft {
namespace {

TEST(Units, ADurationIsANumberAndAUnit) {
    EXPECT_EQ(parse_duration("500ms"), 500ms);
    EXPECT_EQ(parse_duration(" 0.1 S "), 100ms);
    EXPECT_EQ(parse_duration("1.5m"), 90s);
    EXPECT_EQ(parse_duration("30d"), 720h);
    for (const char* text : {"", "10", "s", "-1s", "1e3s", "1,5s", "infs", "nans", "1m30s", "99999999d"}) {
        EXPECT_THAT(parse_duration(text), test::FailsWith(ErrorCode::invalid_argument, "like 500ms")) << text;
    }
}

TEST(Units, ADurationIsShownInTheLargestWholeUnit) {
    for (const char* text : {"0s", "7ns", "1500us", "250ms", "90s", "2m", "36h", "7d"}) {
        EXPECT_EQ(format_duration(parse_duration(text).value()), text);
    }
}

TEST(Units, ARateIsInGigabits) {
    EXPECT_EQ(parse_bit_rate("2.5Gb/s"), BitRate{2'500'000'000});
    EXPECT_EQ(parse_bit_rate("100 Gb/sec"), BitRate::gigabits(100));
    EXPECT_EQ(parse_bit_rate("400gbps").value().bytes_per_second(), 50'000'000'000);
    EXPECT_THAT(parse_bit_rate("100"), test::FailsWith(ErrorCode::invalid_argument, "like 100Gb/s"));
    EXPECT_EQ(to_string(BitRate::gigabits(2.5)), "2.5 Gb/s");
    EXPECT_EQ(to_string(BitRate::gigabits(2400)), "2400 Gb/s");
}

}  // namespace
}  // namespace weft
