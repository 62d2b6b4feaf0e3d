#include "local/port.hpp"

#include <map>

#include "support/matchers.hpp"

namespace weft::local {
namespace {

TEST(RateOfCodes, KnowsEveryWidthAndNoOther) {
    const std::map<unsigned, unsigned> lanes_by_code{{1, 1}, {2, 4}, {4, 8}, {8, 12}, {16, 2}};
    for (unsigned code = 0; code < 256; ++code) {
        EXPECT_EQ(rate_of_codes(static_cast<std::uint8_t>(code), 1).lanes,
                  lanes_by_code.contains(code) ? lanes_by_code.at(code) : 0)
            << code;
    }
}

TEST(RateOfCodes, KnowsEverySpeedAndNoOther) {
    using NameAndGigabits = std::pair<std::string_view, double>;
    const std::map<unsigned, NameAndGigabits> by_code{
        {1, {"SDR", 2.5}}, {2, {"DDR", 5}},   {4, {"QDR", 10}},    {8, {"FDR10", 10}}, {16, {"FDR", 14}},
        {32, {"EDR", 25}}, {64, {"HDR", 50}}, {128, {"NDR", 100}}, {256, {"XDR", 200}}};
    for (unsigned code = 0; code <= 1024; ++code) {
        const wire::LinkRate rate = rate_of_codes(1, code);
        const NameAndGigabits expected =
            by_code.contains(code) ? by_code.at(code) : NameAndGigabits{"unknown", 0};
        EXPECT_EQ(NameAndGigabits(to_string(rate.speed), rate.nominal().in_gigabits()), expected) << code;
    }
}

TEST(RateOfCodes, TwoLanesOfHdrAre100Gigabits) {
    EXPECT_EQ(rate_of_codes(16, 64).nominal(), BitRate::gigabits(100));
}

TEST(StateName, KnowsFiveStates) {
    std::vector<std::string_view> names;
    for (std::uint8_t code = 0; code <= 6; ++code) names.push_back(state_name(wire::PortState{code}));
    EXPECT_THAT(names,
                testing::ElementsAre("unknown", "Down", "Init", "Armed", "Active", "ActiveDefer", "unknown"));
}

GidEntry entry(unsigned index, const char* gid, GidType type) {
    return {GidIndex{index}, parse_gid(gid).value(), type};
}

TEST(RecommendedGid, GoesByTypeThenIpVersionThenIndex) {
    std::vector<GidEntry> best_last{
        entry(20, "::ffff:192.0.2.1", GidType::unknown), entry(12, "fe80::1", GidType::roce_v1),
        entry(10, "::ffff:192.0.2.1", GidType::roce_v1), entry(9, "2001:db8::1", GidType::roce_v2),
        entry(3, "::ffff:192.0.2.1", GidType::roce_v2),  entry(7, "::ffff:192.0.2.2", GidType::roce_v2),
        entry(0, "fe80::2", GidType::infiniband)};
    for (; !best_last.empty(); best_last.pop_back()) EXPECT_EQ(recommended_gid(best_last), best_last.back());
    EXPECT_EQ(recommended_gid(best_last), std::nullopt);
}

TEST(KeyOfPartition, PrefersTheFullKey) {
    const Port port{
        .pkeys = {{PKeyIndex{0}, PKey{0x7fff}}, {PKeyIndex{2}, PKey{0x0010}}, {PKeyIndex{5}, PKey{0x8010}}}};
    EXPECT_EQ(key_of_partition(port, PKey{0x10}).value().index, PKeyIndex{5});
    EXPECT_EQ(key_of_partition(port, PKey{0xffff}).value().key, PKey{0x7fff});
    EXPECT_EQ(key_of_partition(port, PKey{0x20}), std::nullopt);
}

}  // namespace
}  // namespace weft::local
