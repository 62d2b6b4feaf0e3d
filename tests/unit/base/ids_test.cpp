#include "base/ids.hpp"

#include "support/matchers.hpp"

namespace weft {
namespace {

TEST(Ids, AGuidIsTakenInEachStockSpelling) {
    for (const char* text : {"0x0002c90300000021", "0X2C90300000021", "0002c90300000021",
                             "0002:C903:0000:0021", "00:02:c9:03:00:00:00:21"}) {
        EXPECT_EQ(parse_guid(text), Guid{0x0002c90300000021}) << text;
    }
    EXPECT_EQ(parse_guid("0xffffffffffffffff"), Guid{UINT64_MAX});
}

TEST(Ids, WhatOnlyResemblesAGuidIsRefused) {
    for (const char* text : {"", "0x", "21", "002c90300000021", "0x00002c90300000021", "2:c903:0:21",
                             "0002:c903:0000", "0x2g", "0x-1", " 0x21"}) {
        EXPECT_THAT(parse_guid(text), test::FailsWith(ErrorCode::invalid_argument, "is not a GUID")) << text;
    }
}

TEST(Ids, AreShownAsTheStockToolsShowThem) {
    EXPECT_EQ(fmt::format("{} {} {} {}", Guid{0x21}, PKey{0x10}, Lid{17}, PortNumber{65}),
              "0x0000000000000021 0x0010 17 65");
}

TEST(Ids, UnicastLidsEndBeforeMulticast) {
    EXPECT_FALSE(is_unicast(Lid{0}));
    EXPECT_TRUE(is_unicast(Lid{1}));
    EXPECT_TRUE(is_unicast(Lid{0xbfff}));
    EXPECT_FALSE(is_unicast(Lid{0xc000}));
}

TEST(Ids, AKeyIsABaseAndAMembershipBit) {
    EXPECT_EQ(PKey{0x8010}.base(), PKey{0x10});
    EXPECT_EQ(PKey{0x10}.as_full(), PKey{0x8010});
    EXPECT_TRUE(PKey{0xffff}.is_full());
    EXPECT_FALSE(default_partition.is_full());
    EXPECT_FALSE(PKey{0x8000}.is_valid());
}

}  // namespace
}  // namespace weft
