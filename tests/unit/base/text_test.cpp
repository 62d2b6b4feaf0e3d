#include "base/text.hpp"

#include <random>

#include <gmock/gmock.h>

#include "base/spelling.hpp"

namespace weft {
namespace {

TEST(Text, TrimsSplitsAndLowers) {
    EXPECT_EQ(trim(" \ta b\r\n"), "a b");
    EXPECT_EQ(trim(" \n"), "");
    EXPECT_THAT(split("a,,b,", ','), testing::ElementsAre("a", "", "b", ""));
    EXPECT_EQ(to_lower("GPU-Z@[É"), "gpu-z@[É");
}

TEST(Text, ANumberIsTheWholeTextAndFits) {
    EXPECT_EQ(parse_unsigned("010"), 10);
    EXPECT_EQ(parse_unsigned("0XfF"), 255);
    EXPECT_EQ(parse_unsigned("18446744073709551615"), UINT64_MAX);
    for (const char* text :
         {"", "0x", "-1", "+1", " 1", "1 ", "1.0", "ff", "0x0x1", "18446744073709551616"}) {
        EXPECT_EQ(parse_unsigned(text), std::nullopt) << text;
    }
}

TEST(Text, PrintableLeavesSafeTextAlone) {
    EXPECT_EQ(printable("gpu001 \"né\" 節点 🧵"), "gpu001 \"né\" 節点 🧵");
}

TEST(Text, PrintableEscapesControlsAndBrokenEncodings) {
    EXPECT_EQ(printable("a\x1b[2J\n\x7f"), R"(a\x1b[2J\x0a\x7f)");
    EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)") << "a C1 control";
    EXPECT_EQ(printable("\xe2\x80\x8f"), R"(\xe2\x80\x8f)") << "a direction mark";
    EXPECT_EQ(printable("\xc0\xaf"), R"(\xc0\xaf)") << "an overlong form";
    EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
    EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)") << "past the last code point";
    EXPECT_EQ(printable("\xe2\x82"), R"(\xe2\x82)") << "cut short";
}

TEST(Text, PrintableTwiceIsPrintableOnce) {
    for (unsigned seed = 0; seed < 500; ++seed) {
        std::mt19937 random{seed};
        std::string bytes(24, ' ');
        for (char& byte : bytes) byte = static_cast<char>(random());
        const std::string safe = printable(bytes);
        ASSERT_EQ(printable(safe), safe) << "seed " << seed;
    }
}

TEST(Text, QuotedInputIsSafeAndShort) {
    EXPECT_EQ(in_quotes("a\tb"), R"("a\x09b")");
    EXPECT_EQ(in_quotes(std::string(81, 'x')), '"' + std::string(80, 'x') + "...\"");
}

TEST(Text, CountsAndListsReadAsEnglish) {
    EXPECT_EQ(counted(1, "port"), "1 port");
    EXPECT_EQ(counted(0, "port"), "0 ports");
    EXPECT_EQ(counted(2, "switch", "switches"), "2 switches");
    const std::vector<std::string> items{"a", "b", "c", "d"};
    EXPECT_EQ(listed({}), "");
    EXPECT_EQ(listed(std::span{items}.first(1)), "a");
    EXPECT_EQ(listed(std::span{items}.first(3)), "a, b and c");
    EXPECT_EQ(listed(items), "a, b, c and 1 more");
}

TEST(Spelling, SuggestsACloseWordOrElseListsThemAll) {
    const std::vector<std::string_view> words{"full", "limited", "service_level"};
    EXPECT_EQ(suggest("FULL", words), R"(did you mean "full"?)");
    EXPECT_EQ(suggest("limtied", words), R"(did you mean "limited"?)");
    EXPECT_EQ(suggest("service-lvl", words), R"(did you mean "service_level"?)");
    EXPECT_EQ(suggest("members", words), "choose from full, limited, service_level");
}

}  // namespace
}  // namespace weft
