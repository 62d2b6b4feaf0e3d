#include "wire/records.hpp"

#include <gmock/gmock.h>

namespace weft::wire {
namespace {

template <class Struct>
std::pair<std::size_t, std::size_t> count_and_bits() {
    const std::span<const Component> components = components_of<Struct>();
    return {components.size(), components.back().offset + components.back().width};
}

TEST(Components, CoverEachRecordAsTheSpecificationCountsThem) {
    using ::testing::Pair;
    EXPECT_THAT(count_and_bits<NodeRecord>(), Pair(15, 108 * 8));
    EXPECT_THAT(count_and_bits<PortInfoRecord>(), Pair(58, 68 * 8));
    EXPECT_THAT(count_and_bits<SwitchInfoRecord>(), Pair(21, 24 * 8));
    EXPECT_THAT(count_and_bits<PathRecord>(), Pair(23, 58 * 8));
    EXPECT_THAT(count_and_bits<MemberRecord>(), Pair(18, 49 * 8 + 1));
    EXPECT_THAT(count_and_bits<ServiceRecord>(), Pair(37, 176 * 8));
    EXPECT_THAT(count_and_bits<InformInfoRecord>(), Pair(16, 60 * 8));
}

TEST(Components, AreNamedAsLinuxSetsThem) {
    {
        using enum PathRecord::Part;
        EXPECT_EQ(ComponentMask::of(destination, source, traffic_class, path_count, pkey).value(), 0x340cU);
    }
    using enum MemberRecord::Part;
    EXPECT_EQ(ComponentMask::of(mgid, port_gid, pkey, join_state).value(), 0x10083U);
}

TEST(RateCodes, AreComparedBySpeedAndNotByNumber) {
    EXPECT_EQ(code_within(BitRate::gigabits(800)), RateCode{23});
    EXPECT_EQ(code_within(BitRate::gigabits(99)), RateCode{9});
    EXPECT_EQ(next_below(RateCode{3}), RateCode{5});
    EXPECT_EQ(next_below(RateCode{2}), std::nullopt);
    EXPECT_TRUE((Selected{RateCode{5}, Selector::greater_than}.accepts(RateCode{3})));
    EXPECT_EQ(bit_rate(RateCode{63}), BitRate{});
}

}  // namespace
}  // namespace weft::wire
