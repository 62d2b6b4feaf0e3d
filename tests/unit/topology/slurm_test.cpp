#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "topology/formats.hpp"
#include "unit/topology/wired.hpp"

namespace weft::topology {
namespace {

using test::wired;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> switch_lines(const fabric::Fabric& fabric) {
    const std::string text = to_slurm(fabric).value();
    std::vector<std::string> lines;
    for (const std::string_view line : split(trim(text), '\n')) {
        if (!line.starts_with('#')) lines.emplace_back(line);
    }
    return lines;
}

TEST(Slurm, TheSpinesOfAPodAreOneSwitchAndSoAreTheCores) {
    const std::vector<std::string> lines = switch_lines(*test::three_level_fat_tree(4).build());
    ASSERT_EQ(lines.size(), 8 + 4 + 1);
    EXPECT_EQ(lines[0], "SwitchName=Leaf0.0 Nodes=host[0-1]");
    EXPECT_EQ(lines[8], "SwitchName=Spine0.0 Switches=Leaf0.[0-1]");
    EXPECT_EQ(lines[12], "SwitchName=Core0.0 Switches=Spine0.0,Spine1.0,Spine2.0,Spine3.0");
}

TEST(Slurm, TheRailsOfAGroupOfHostsAreOneLeaf) {
    const fabric::Fabric rails =
        wired("A1:1-a:1 A2:1-b:1 A1:2-c:1 A2:2-d:1 B1:1-e:1 B2:1-f:1 A1:8-S:1 A2:8-S:2 B1:8-S:3 B2:8-S:4",
              {{"a", "gpu1 mlx5_0"},
               {"b", "gpu1 mlx5_1"},
               {"c", "gpu2 mlx5_0"},
               {"d", "gpu2 mlx5_1"},
               {"e", "gpu3 mlx5_0"},
               {"f", "gpu3 mlx5_1"}});
    EXPECT_THAT(switch_lines(rails), ElementsAre("SwitchName=A1 Nodes=gpu[1-2]", "SwitchName=B1 Nodes=gpu3",
                                                 "SwitchName=S Switches=A1,B1"));
}

TEST(Slurm, AHostOnTwoLeavesIsListedOnceAndJoinsNothing) {
    EXPECT_THAT(switch_lines(*test::Cabling{"A-a1 A-a2 A-nfs B-nfs B-b1 B-b2 A-S B-S"}.build()),
                ElementsAre("SwitchName=A Nodes=a[1-2],nfs", "SwitchName=B Nodes=b[1-2]",
                            "SwitchName=S Switches=A,B"));
}

TEST(Slurm, NoSwitchHasBothHostsAndSwitches) {
    test::Cabling tree = test::two_level_fat_tree(2, 3);
    tree.connect("Spine0", "manager");
    EXPECT_THAT(switch_lines(*tree.build()),
                testing::IsSupersetOf(
                    {"SwitchName=Spine0 Nodes=manager", "SwitchName=Spine0-up Switches=Leaf[0-1],Spine0"}));
    EXPECT_EQ(switch_lines(*test::ring(3, 1).build()).back(), "SwitchName=S0-up Switches=S[0-2]");
}

TEST(Slurm, AdaptersThatNameNoOneHostAreLeftOutAndSaidToBe) {
    const fabric::Fabric fabric = wired("L:1-gpu1:1 L:2-a:1 L:3-b:1 L:4-c:1 M:1-d:1 L:5-e:1 L:8-M:8",
                                        {{"a", "MT4129 ConnectX7   Mellanox Technologies"},
                                         {"b", "localhost HCA-1"},
                                         {"c", "ubuntu mlx5_0"},
                                         {"d", "ubuntu mlx5_0"},
                                         {"e", "gpu[1-9],x\\"}});
    EXPECT_THAT(switch_lines(fabric), ElementsAre("SwitchName=L Nodes=gpu1"));
    const std::string text = to_slurm(fabric).value();
    EXPECT_THAT(text, HasSubstr("# Left out, as \"localhost HCA-1\" names no host: 0x"));
    EXPECT_THAT(text, HasSubstr("# Left out, as \"ubuntu\" names several hosts: 0x"));
    EXPECT_THAT(text, testing::Not(HasSubstr("\\\n")));
}

TEST(Slurm, TheNodeNameMapOutranksAHostThatTakesTheName) {
    const fabric::Fabric fabric = wired("L:1-a:1 M:1-gpu1:1 M:2-gpu1:2 L:8-M:8");
    EXPECT_THAT(
        switch_lines(test::with_node(fabric, "a", [](auto& node) { node.given_name = "gpu1 in rack 4"; })),
        ElementsAre("SwitchName=L Nodes=gpu1"));
}

TEST(Slurm, SwitchesWithoutAUsableNameGoByTheirGuids) {
    const fabric::Fabric fabric =
        wired("L:1-a:1 M:1-b:1 L:8-S:1 M:8-S:2", {{"L", "switch"}, {"M", "switch"}, {"S", "x Nodes=a"}});
    EXPECT_THAT(switch_lines(fabric),
                testing::AllOf(testing::SizeIs(3),
                               testing::Each(testing::ContainsRegex("^SwitchName=switch-[0-9a-f]{16} "))));
}

TEST(Slurm, NoListHasTextAfterItsBrackets) {
    EXPECT_THAT(switch_lines(*test::Cabling{"L-n1ib L-n2ib L-r1n09 L-r1n10"}.build()),
                ElementsAre("SwitchName=L Nodes=r1n[09-10],n1ib,n2ib"));
}

TEST(Slurm, AFileWithoutHostsIsRefused) {
    EXPECT_THAT(to_slurm(wired("L:1-localhost:1")), test::FailsWith(ErrorCode::refused, "node-name map"));
}

}  // namespace
}  // namespace weft::topology
