#include "wire/link_rate.hpp"

#include <gtest/gtest.h>

namespace weft::wire {
namespace {

// Extended speeds and the second mask; in that, the second extended speeds.
constexpr Capabilities every_speed{.mask = 0xc000, .mask2 = 0x0800};

struct SpeedCodes {
    const char* name;
    std::uint8_t base;
    std::uint8_t extended;
    std::uint8_t extended2;
    double lane_gigabits;
};

constexpr auto speed_codes = std::to_array<SpeedCodes>({
    {"SDR", 1, 0, 0, 2.5},
    {"DDR", 2, 0, 0, 5},
    {"QDR", 4, 0, 0, 10},
    {"FDR", 4, 1, 0, 14},
    {"EDR", 4, 2, 0, 25},
    {"HDR", 4, 4, 0, 50},
    {"NDR", 4, 8, 0, 100},
    {"XDR", 4, 8, 1, 200},
});

PortInfo showing(std::uint8_t width, const SpeedCodes& speed) {
    return {.width_active = width,
            .speed_active = speed.base,
            .extended2_speed_active = speed.extended2,
            .extended_speed_active = speed.extended};
}

TEST(LinkRate, EveryWidthAndSpeedIsReadNamedParsedAndShown) {
    using Width = std::pair<std::uint8_t, unsigned>;
    for (const auto& [code, lanes] : {Width{1, 1}, Width{2, 4}, Width{4, 8}, Width{8, 12}, Width{16, 2}}) {
        for (const SpeedCodes& speed : speed_codes) {
            const std::string name = fmt::format("{}x{}", lanes, speed.name);
            const LinkRate rate = active_rate(showing(code, speed), every_speed);
            EXPECT_EQ(to_string(rate), name);
            EXPECT_EQ(rate.nominal(), BitRate::gigabits(speed.lane_gigabits * lanes)) << name;
            EXPECT_EQ(parse_link_rate(name), rate) << name;
            PortInfo shown;
            show_active_rate(shown, rate);
            EXPECT_EQ(shown, showing(code, speed)) << name;
        }
    }
}

TEST(LinkRate, ExtendedFieldsCountOnlyWithTheirCapabilities) {
    const PortInfo info = showing(2, speed_codes.back());
    EXPECT_EQ(active_rate(info, {}).speed, Speed::qdr);
    EXPECT_EQ(active_rate(info, {.mask = 0x4000, .mask2 = 0x0800}).speed, Speed::ndr);
    EXPECT_EQ(active_rate(info, every_speed).speed, Speed::xdr);
}

TEST(LinkRate, UnknownCodesGiveNoRate) {
    for (const PortInfo& info : {PortInfo{}, showing(3, speed_codes.front()), showing(2, {.base = 8}),
                                 showing(2, {.base = 4, .extended = 3})}) {
        EXPECT_EQ(to_string(active_rate(info, every_speed)), "unknown");
        EXPECT_EQ(active_rate(info, every_speed).data(), BitRate{});
    }
    for (const char* text : {"", "4x", "3xHDR", "4xHDRx", "unknown"})
        EXPECT_FALSE(parse_link_rate(text)) << text;
}

TEST(LinkRate, TheLineCodeTakesItsShare) {
    EXPECT_EQ(parse_link_rate("4xqdr").value().data(), BitRate::gigabits(32));
    EXPECT_EQ(parse_link_rate("4xFDR10").value().data(), BitRate::gigabits(40));
    EXPECT_NEAR(parse_link_rate("4xFDR").value().data().in_gigabits(), 54.545, 0.001);
    EXPECT_EQ(parse_link_rate("2XHDR").value().data(), BitRate::gigabits(100));
}

}  // namespace
}  // namespace weft::wire
