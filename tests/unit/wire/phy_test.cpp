// The layouts are held against mstreg and vendstat, in tests/interop.
#include "wire/phy.hpp"

#include <gtest/gtest.h>

namespace weft::wire {
namespace {

constexpr auto minus_three = static_cast<std::uint16_t>(-3);

TEST(ModuleInfo, LightIsInMicrowattsOrInDbm) {
    const ModuleInfo newer{.has_microwatts = 1, .highest_received_power = 3000};
    EXPECT_NEAR(newer.dbm_of(500), -3, 0.02);
    EXPECT_EQ(newer.dbm_of(0), -40);
    EXPECT_EQ(ModuleInfo{.has_microwatts = 0}.dbm_of(minus_three), -3);
}

TEST(ModuleInfo, FirmwareThatOnlyEchoesTheRequestForMicrowattsIsKnownByItsLimit) {
    const ModuleInfo older{.has_microwatts = 1, .highest_received_power = 5};
    EXPECT_EQ(older.dbm_of(minus_three), -3);
}

}  // namespace
}  // namespace weft::wire
