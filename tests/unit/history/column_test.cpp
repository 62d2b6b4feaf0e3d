#include "history/column.hpp"

#include <random>

#include <gtest/gtest.h>

namespace weft::history {
namespace {

TEST(Column, GivesBackValuesOfEveryWidth) {
    for (unsigned seed = 0; seed < 64; ++seed) {
        std::mt19937_64 random{seed};
        std::vector<std::uint64_t> values(1 + (random() % 1500));
        for (std::uint64_t& value : values) value = random() >> seed;
        const Column column{values};
        for (std::size_t port = 0; port < values.size(); ++port) {
            ASSERT_EQ(column[fabric::PortIndex{port}], values[port]) << "seed " << seed;
        }
    }
}

TEST(Column, ZerosTakeNoMemoryAndSmallValuesLittle) {
    std::vector<std::uint64_t> values(70'000);
    EXPECT_EQ(Column{values}.bytes_beyond({}), 0);
    EXPECT_EQ(Column{}[fabric::PortIndex{69'999}], 0);

    values.assign(values.size(), 255);
    EXPECT_EQ(Column{values}.bytes_beyond({}), values.size());
}

TEST(Column, OneChangedPortCostsOneBlock) {
    std::vector<std::uint64_t> values(70'000, 1ULL << 40);
    const Column earlier{values};
    ++values[12'345];
    const Column later{values, earlier};

    EXPECT_LE(later.bytes_beyond(earlier), 4096);
    EXPECT_EQ(later[fabric::PortIndex{12'345}], earlier[fabric::PortIndex{12'345}] + 1);
}

}  // namespace
}  // namespace weft::history
