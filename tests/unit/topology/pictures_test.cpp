#include <gmock/gmock.h>

#include "fabric/names.hpp"
#include "topology/formats.hpp"
#include "unit/topology/wired.hpp"

namespace weft::topology {
namespace {

using test::wired;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Shading loads(const fabric::Fabric& fabric, const std::map<std::string, double>& percents = {}) {
    Shading shading{.measure = "utilization", .unit = "%", .period = "today", .bands = percent_bands()};
    shading.values.resize(fabric.ports().size());
    for (const auto& [port, percent] : percents) shading.values[resolve_port(fabric, port).value()] = percent;
    return shading;
}

TEST(Pictures, ALineHasTheColourOfItsBusiestCableInEitherDirection) {
    const fabric::Fabric fabric = wired("L:1-a:1 L:7-S:1 L:8-S:2");
    const std::string svg = to_svg(fabric, loads(fabric, {{"L:7", 10}, {"L:8", 5}, {"S:2", 95}}));
    EXPECT_THAT(svg, ContainsRegex(fmt::format(
                         "stroke=\"{}\"[^>]*><title>L:8 - S:2, 4xHDR, 95%\nL:7 - S:1, 4xHDR, 10%<",
                         percent_bands().back().colour)));
    EXPECT_THAT(svg, HasSubstr("<title>L:1 - a:1, 4xHDR, no reading</title>"));
    EXPECT_THAT(svg, ContainsRegex("from 90%</text>.*Highest utilization.*>L:8 - S:2, 4xHDR, 95%</text>"));
}

TEST(Pictures, ASingleErrorShowsAndTheThresholdShowsMore) {
    const Shading errors{.bands = score_bands(100)};
    EXPECT_EQ(errors.band_of(0).label, "0");
    EXPECT_EQ(errors.band_of(0.001).label, "above 0");
    EXPECT_EQ(errors.band_of(100).label, "from 100, the threshold");
    EXPECT_EQ(errors.band_of(std::nullopt).label, "no reading");
}

TEST(Pictures, DotHasARankForEachLevelAndAnEdgeForEachCable) {
    const fabric::Fabric fabric = wired("L:1-a:1 L:7-S:1 L:8-S:2");
    const std::string dot = to_dot(fabric, loads(fabric));
    EXPECT_THAT(dot, ContainsRegex("level0.*\"a\".*level1.*\"L\".*level2.*\"S\""));
    EXPECT_THAT(dot, ContainsRegex("L:1 - a:1.*L:7 - S:1.*L:8 - S:2"));
}

TEST(Pictures, ANameStaysText) {
    const fabric::Fabric fabric = wired("L:1-a:1", {{"L", "</text><b>&\x1b"}, {"a", R"(x", URL="&lt;\)"}});
    EXPECT_THAT(
        to_svg(fabric, loads(fabric)),
        testing::AllOf(HasSubstr(R"(>&lt;/text&gt;&lt;b&gt;&amp;\x1b</text>)"), Not(HasSubstr("<b>"))));
    EXPECT_THAT(to_dot(fabric, loads(fabric)), HasSubstr(R"([label="x\", URL=\"&amp;lt;\\", shape)"));
}

TEST(Pictures, SwitchesOfOneNameAreToldApartByTheirLids) {
    const fabric::Fabric fabric = wired("L:1-M:1 L:2-L:3", {{"L", "Quantum"}, {"M", "Quantum"}});
    EXPECT_THAT(to_svg(fabric, loads(fabric)), HasSubstr(">Quantum (LID 0)</text>"));
}

TEST(Pictures, TwoHostsNeedNoSwitch) {
    const fabric::Fabric fabric = wired("a:1-b:1");
    EXPECT_THAT(to_svg(fabric, loads(fabric, {{"a", 30}})), HasSubstr("a:1 - b:1, 4xHDR, 30%</text>"));
}

}  // namespace
}  // namespace weft::topology
