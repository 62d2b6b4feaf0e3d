#include "history/image.hpp"

#include <gtest/gtest.h>

#include "support/busy_images.hpp"
#include "support/fabrics.hpp"

namespace weft::history {
namespace {

TEST(Image, HasPartsOnlyForTheLevelsInUse) {
    const ImagePtr image =
        test::BusyImages{test::Cabling{"Leaf-alice"}.build(), {.service_levels = 2}}.next();
    const fabric::PortIndex port = *image->fabric->manager_port();

    const PartColumns* second = image->find({Split::xmit_bytes_by_level, 1});
    ASSERT_NE(second, nullptr);
    EXPECT_GT(second->deltas[port], 0);
    EXPECT_EQ(image->find({Split::xmit_bytes_by_level, 2}), nullptr);
    EXPECT_EQ(image->lane_of(port, 1), wire::Lane{1});
}

TEST(Image, KnowsNoLaneWithoutLaneMaps) {
    const ImagePtr image = test::BusyImages{test::Cabling{"Leaf-alice"}.build()}.next();
    EXPECT_EQ(image->lane_of(*image->fabric->manager_port(), 0), std::nullopt);
}

}  // namespace
}  // namespace weft::history
