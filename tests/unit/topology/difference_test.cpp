#include "topology/difference.hpp"

#include <gmock/gmock.h>

#include "fabric/names.hpp"
#include "unit/topology/wired.hpp"

namespace weft::topology {
namespace {

using test::wired;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> changes(const fabric::Fabric& before, const fabric::Fabric& after) {
    const auto cable = [](const fabric::Fabric& fabric, std::optional<fabric::PortIndex> end) {
        return end ? fmt::format(" {}-{}", port_label(fabric, *end), port_label(fabric, *fabric[*end].peer))
                   : "";
    };
    const auto node = [](const fabric::Fabric& fabric, std::optional<fabric::NodeIndex> index) {
        return index ? ' ' + fabric[*index].description : "";
    };
    const Difference difference = compare(before, after);
    std::vector<std::string> told;
    told.reserve(difference.nodes.size() + difference.cables.size());
    for (const auto& [change, was, is] : difference.nodes) {
        told.push_back(fmt::format("{}{}{}", to_string(change), node(before, was), node(after, is)));
    }
    for (const auto& [change, was, is] : difference.cables) {
        told.push_back(fmt::format("{}{}{}", to_string(change), cable(before, was), cable(after, is)));
    }
    return told;
}

std::vector<std::string> changes(std::string_view before, std::string_view after) {
    return changes(wired(before), wired(after));
}

TEST(Difference, ANewNameIsNoChange) {
    EXPECT_THAT(changes(wired("L:1-a:1 L:7-S:1"), wired("L:1-a:1 L:7-S:1", {{"a", "b"}, {"L", "Z"}})),
                IsEmpty());
}

TEST(Difference, ACableThatIsPulledIsMissingAndOneThatIsAddedIsNew) {
    EXPECT_THAT(changes("L:7-S:1 L:8-S:2", "L:7-S:1"), ElementsAre("missing L:8-S:2"));
    EXPECT_THAT(changes("L:7-S:1", "L:7-S:1 L:1-a:1"), ElementsAre("new a", "new L:1-a:1"));
}

TEST(Difference, FewerLanesOrALowerSpeedIsDegraded) {
    EXPECT_THAT(
        changes("L:6-S:1 L:7-S:2 L:8-S:3@4xEDR", "L:6-S:1@1xHDR L:7-S:2@2xNDR L:8-S:3"),
        ElementsAre("degraded L:6-S:1 L:6-S:1", "degraded L:7-S:2 L:7-S:2", "upgraded L:8-S:3 L:8-S:3"));
    EXPECT_THAT(changes("L:7-S:1@unknown", "L:7-S:1"), IsEmpty());
}

TEST(Difference, HostsThatSwapPortsHaveBothMoved) {
    EXPECT_THAT(changes("L:1-a:1 M:1-b:1", "L:1-b:1 M:1-a:1"),
                ElementsAre("moved a:1-L:1 a:1-M:1", "moved b:1-M:1 b:1-L:1"));
}

TEST(Difference, UplinksThatGoRoundInARingHaveAllMoved) {
    EXPECT_THAT(changes("L:6-S:1 L:7-T:1 L:8-U:1", "L:6-T:1 L:7-U:1 L:8-S:1"),
                ElementsAre("moved S:1-L:6 S:1-L:8", "moved T:1-L:7 T:1-L:6", "moved U:1-L:8 U:1-L:7"));
    EXPECT_THAT(changes("L:6-S:1 M:6-T:1", "L:6-T:1 M:6-S:1"),
                ElementsAre("moved L:6-S:1 L:6-T:1", "moved M:6-T:1 M:6-S:1"));
}

TEST(Difference, ACableMayMoveAtEitherEndOrAtBoth) {
    EXPECT_THAT(changes("L:1-a:1", "L:1-a:2"), ElementsAre("moved L:1-a:1 L:1-a:2"));
    EXPECT_THAT(changes("L:7-S:1", "L:8-S:2"), ElementsAre("moved L:7-S:1 L:8-S:2"));
}

TEST(Difference, AReplacedSwitchIsOneChangeAndItsMiscabledHostAnother) {
    EXPECT_THAT(changes("L:1-a:1 L:2-b:1 L:7-S:1", "N:1-a:1 N:3-b:1 N:7-S:1"),
                ElementsAre("replaced L N", "moved b:1-L:2 b:1-N:3"));
}

TEST(Difference, AHostThatWasReplacedWithItsSwitchIsRecognisedThroughIt) {
    EXPECT_THAT(changes("L:1-a:1 L:7-S:1", "N:1-c:1 N:7-S:1"), ElementsAre("replaced L N", "replaced a c"));
}

TEST(Difference, NeitherAKnownHostNorASwitchReplacesAHost) {
    EXPECT_THAT(changes("L:1-a:1 L:2-b:1", "L:1-b:1"),
                ElementsAre("missing a", "missing L:1-a:1", "moved b:1-L:2 b:1-L:1"));
    EXPECT_THAT(changes("L:1-a:1", "L:1-S:1"),
                ElementsAre("missing a", "new S", "missing L:1-a:1", "new L:1-S:1"));
}

TEST(Difference, AnAggregationNodeIsAPartOfItsSwitch) {
    const fabric::Fabric plain = wired("L:1-a:1 L:8-sharp:1");
    const fabric::Fabric with_sharp = test::with_node(plain, "sharp", [&](fabric::Node& node) {
        node.system_guid = plain[plain.switches().front()].system_guid;
    });
    EXPECT_THAT(changes(with_sharp, wired("L:1-a:1")), IsEmpty());
}

}  // namespace
}  // namespace weft::topology
