#include "weftctl/format.hpp"

#include <gmock/gmock.h>

#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

TEST(Format, CountsKeepEveryDigit) {
    EXPECT_EQ(as_count(999), "999");
    EXPECT_EQ(as_count(18446744073709551615U), "18,446,744,073,709,551,615");
    EXPECT_EQ(as_counted(2000, "switch", "switches"), "2,000 switches");
}

TEST(Format, RatesAreInBitsWithThreeDigits) {
    EXPECT_EQ(as_bit_rate(0), "0 b/s");
    EXPECT_EQ(as_bit_rate(1234567890), "9.88 Gb/s");
    EXPECT_EQ(as_bit_rate(124999999.9), "1 Gb/s");
}

TEST(Format, ARareErrorNeverRoundsToNone) {
    EXPECT_EQ(as_number(0.00001), "<0.001");
    EXPECT_EQ(as_number(0.25), "0.25");
    EXPECT_EQ(as_number(12345.6), "12,346");
}

TEST(Format, SpansUseAtMostTwoUnits) {
    EXPECT_EQ(as_span(0.25), "250 ms");
    EXPECT_EQ(as_span(9.999), "10 s");
    EXPECT_EQ(as_span(59.99), "1 min");
    EXPECT_EQ(as_span(3725), "1 h 2 min");
    EXPECT_EQ(as_span(187200), "2 d 4 h");
}

TEST(Format, WhatIsMissingIsADashAndNeverZero) {
    for (const auto format : {as_number, as_percent, as_bit_rate, as_span})
        EXPECT_EQ(format(std::nullopt), "-");
    EXPECT_THAT((std::vector{as_text(std::optional<Guid>{}), as_text(""), as_count(std::nullopt),
                             as_time(std::nullopt), as_lid(Lid{})}),
                testing::Each("-"));
}

TEST(Table, AlignsByWidthOnTheScreenAndShowsControlCharacters) {
    Table table{{{"NAME"}, {"LID", Align::right}, {"NOTE"}}};
    table.add({"zürich", "7", ""});
    table.add({"東京", "1234", "a\x1b[2J\n"});
    EXPECT_EQ(table.text(),
              "NAME     LID  NOTE\n"
              "zürich     7\n"
              "東京    1234  a\\x1b[2J\\x0a\n");
}

}  // namespace
}  // namespace weft::ctl
