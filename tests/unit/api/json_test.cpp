#include "api/json.hpp"

#include <limits>

#include <gtest/gtest.h>

namespace weft::api {
namespace {

TEST(Json, WritesIdsAsStringsAndCountsInFull) {
    const Json json = Json::object({
        {"guid", Guid{0x2c90300000021}},
        {"pkeys", Json::array(std::vector{PKey{0x8010}, PKey{0x7fff}})},
        {"count", std::numeric_limits<std::uint64_t>::max()},
        {"priority", std::uint8_t{7}},
        {"up", true},
        {"none", std::optional<double>{}},
        {"infinite", std::numeric_limits<double>::infinity()},
    });
    EXPECT_EQ(json.text(),
              R"({"guid":"0x0002c90300000021","pkeys":["0x8010","0x7fff"],)"
              R"("count":18446744073709551615,"priority":7,"up":true,"none":null,"infinite":null})");
    EXPECT_EQ(JsonValue::parse(json.text(), 2).value()["count"].count(),
              std::numeric_limits<std::uint64_t>::max());
}

TEST(Json, EscapesWhatCouldEndAStringOrSteerATerminal) {
    EXPECT_EQ(Json("\"\\\x1b\x7f\xc2\x9b\xff").text(), R"("\"\\\u001b\u007f\u009b\ufffd")");
}

TEST(Json, TimesAreInUtcAndReadBack) {
    const WallTime time{1'740'794'400s};
    EXPECT_EQ(Json(time + 50ms).text(), R"("2025-03-01T02:00:00.050Z")");
    EXPECT_EQ(JsonValue::parse(Json(time).text(), 0).value().time(), time);
    EXPECT_EQ(JsonValue::parse(R"("9999-01-01T00:00:00Z")", 0).value().time(), std::nullopt);
}

TEST(Json, WhatIsMissingOrOfAnotherTypeReadsAsEmpty) {
    const JsonValue value = JsonValue::parse(R"({"name": 5})", 1).value();
    EXPECT_TRUE(value["no"]["such"].is_null());
    EXPECT_EQ(value["name"].text(), "");
    EXPECT_TRUE(value["name"].items().empty());
}

}  // namespace
}  // namespace weft::api
