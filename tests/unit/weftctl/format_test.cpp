#include "weftctl/format.hpp"

#include <gtest/gtest.h>

#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

JsonValue parsed(std::string_view text) {
    return JsonValue::parse(text, 4).value();
}

TEST(Format, CountsKeepEveryDigit) {
    EXPECT_EQ(as_count(parsed("999")), "999");
    EXPECT_EQ(as_count(parsed("18446744073709551615")), "18,446,744,073,709,551,615");
    EXPECT_EQ(as_counted(parsed("2000"), "switch", "switches"), "2,000 switches");
}

TEST(Format, RatesAreInBitsWithThreeDigits) {
    EXPECT_EQ(as_bit_rate(parsed("0")), "0 b/s");
    EXPECT_EQ(as_bit_rate(parsed("1234567890")), "9.88 Gb/s");
    EXPECT_EQ(as_bit_rate(parsed("124999999.9")), "1 Gb/s");
}

TEST(Format, ARareErrorNeverRoundsToNone) {
    EXPECT_EQ(as_number(parsed("0.00001")), "<0.001");
    EXPECT_EQ(as_number(parsed("0.25")), "0.25");
    EXPECT_EQ(as_number(parsed("12345.6")), "12,346");
}

TEST(Format, SpansUseAtMostTwoUnits) {
    EXPECT_EQ(as_span(parsed("0.25")), "250 ms");
    EXPECT_EQ(as_span(parsed("9.999")), "10 s");
    EXPECT_EQ(as_span(parsed("59.99")), "1 min");
    EXPECT_EQ(as_span(parsed("3725")), "1 h 2 min");
    EXPECT_EQ(as_span(parsed("187200")), "2 d 4 h");
}

TEST(Format, WhatIsMissingIsADashAndNeverZero) {
    for (const auto format :
         {as_text, as_count, as_number, as_percent, as_bit_rate, as_span, as_time, as_lid}) {
        EXPECT_EQ(format(JsonValue{}), "-");
    }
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
