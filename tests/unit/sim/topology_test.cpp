#include "sim/topology.hpp"

#include <algorithm>

#include "sim/hardware.hpp"
#include "sim/random.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::sim {
namespace {

using test::FailsWith;
using testing::SizeIs;

constexpr std::string_view discovered = R"(#
# Topology file: generated on Sun Oct  5 21:59:42 2014

vendid=0x2c9
devid=0xc738
sysimgguid=0xf452140300000003
switchguid=0xf452140300000000(f452140300000000)
Switch	36 "S-f452140300000000"		# "MF0;ib5:SX6036/U1" enhanced port 0 lid 128 lmc 0
[7]	"H-24be05ffff980030"[2](24be05ffff9800ff) 		# "my #1 "lid 9" 1xSDR" lid 104 4xFDR10
[8][ext 3]	"R-0000000000000500"[1](501) 		# "gateway" lid 5 2xNDR s=4 w=2 v=4

Non-Chassis Nodes

vendid=0x1175
caguid=0x24be05ffff980030
Ca	2 "H-24be05ffff980030"		# "my #1 "lid 9" 1xSDR"
[2](24be05ffff9800ff) 	"S-f452140300000000"[7]		# lid 104 lmc 2 "MF0;ib5:SX6036/U1" lid 128 4xFDR10

rtguid=0x500
Rt	1 "R-0000000000000500"		# "gateway"
[1](501) 	"S-f452140300000000"[8][ext 3]		# lid 65535 lmc 0 "MF0;ib5:SX6036/U1" lid 128 2xNDR
)";

TEST(Topology, ConnectsTheLowestFreePortsUnlessTold) {
    Topology topology;
    topology.add_switch("s", 4);
    topology.connect({"s", 1}, {"s", 3});
    topology.connect({"s"}, {"s"});
    EXPECT_EQ(topology.cables[1].one.port, PortNumber{2});
    EXPECT_EQ(topology.cables[1].other.port, PortNumber{4});
    EXPECT_THROW(topology.connect({"s"}, {"s"}), std::invalid_argument);
    EXPECT_THROW(topology.node("t"), std::invalid_argument);
}

TEST(Topology, GeneratesFabricsOfTheStatedSize) {
    EXPECT_THAT(fat_tree({.leaves = 4, .spines = 2, .hosts_per_leaf = 3}).cables, SizeIs(12 + 8));
    EXPECT_THAT(three_level_fat_tree(4).nodes, SizeIs(16 + 20));
    EXPECT_THAT(three_level_fat_tree(4).cables, SizeIs(3 * 16));
    EXPECT_THAT(torus(3, 4).cables, SizeIs(12 + 24));
    EXPECT_THAT(random_fabric({.switches = 10, .degree = 4}).cables, SizeIs(10 + 20));
    EXPECT_EQ(fat_tree().node("gpu003").description, "gpu003 mlx5_0");
}

TEST(TopologyFile, ReadsWhatIbnetdiscoverPrints) {
    Topology topology = parse_topology(discovered, "net").value();
    const NodeSpec& leaf = topology.node("S-f452140300000000");
    EXPECT_EQ(leaf.description, "MF0;ib5:SX6036/U1");
    EXPECT_EQ(leaf.system_guid, Guid{0xf452140300000003});
    EXPECT_EQ(leaf.model.device_id, 0xc738);
    EXPECT_TRUE(leaf.model.enhanced_port0);
    EXPECT_EQ(leaf.ports[0].lid, Lid{128});

    const NodeSpec& host = topology.node("H-24be05ffff980030");
    EXPECT_EQ(host.description, R"(my #1 "lid 9" 1xSDR)");
    EXPECT_EQ(host.model.vendor_id, 0x1175);
    EXPECT_THAT(host.ports[2], testing::FieldsAre(Guid{0x24be05ffff9800ff}, Lid{104}, 2));

    EXPECT_EQ(topology.node("gateway").type, wire::NodeType::router);
    ASSERT_THAT(topology.cables, SizeIs(2));
    EXPECT_EQ(to_string(topology.cables[0].rate), "4xFDR10");
    EXPECT_EQ(to_string(topology.cables[1].rate), "2xNDR");
}

TEST(TopologyFile, GivesTheShortFormTheGuidsThatIbsimWould) {
    Topology topology = parse_topology(
                            "Hca 1 \"h0\"\n[1] \"s0\"[1]\n\nHca 2 \"h1\"\n\nSwitch 8 \"s0\"\n"
                            "[1] \"h0\"[1]\n[2] \"h1\"[2]\n\nSwitch 8 \"s1\"",
                            "net")
                            .value();
    EXPECT_EQ(topology.node("h0").ports[1].guid, Guid{0x100001});
    EXPECT_EQ(topology.node("h1").ports[2].guid, Guid{0x100004});
    EXPECT_EQ(topology.node("s1").guid, Guid{0x200001});
    EXPECT_FALSE(topology.node("s0").model.enhanced_port0);
    ASSERT_THAT(topology.cables, SizeIs(2));
    EXPECT_EQ(to_string(topology.cables[1].rate), "4xSDR");
}

TEST(TopologyFile, ReadsAFileSavedFromATerminalOnWindows) {
    std::string saved = "\xef\xbb\xbf[root@mgmt ~]# ibnetdiscover\r\nSwitch maintenance is on Friday\r\n";
    for (const char letter : discovered) {
        if (letter == '\n') saved += '\r';
        saved += letter == '\t' ? ' ' : letter;
    }
    const test::ScratchFolder folder;
    const auto topology = read_topology(folder.write("net", saved));
    ASSERT_THAT(topology, test::Succeeds());
    EXPECT_THAT(topology->nodes, SizeIs(3));
    EXPECT_THAT(topology->cables, SizeIs(2));
}

TEST(TopologyFile, NamesTheLineAndCauseOfAnError) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"Hca 1 \"s\"", "net:2: node \"s\" appears twice"},
        {"Hca 255 \"h\"", "net:2: the number of ports must be a number from 1 to 254"},
        {"Hca 1 h", "net:2: expected a node's id"},
        {"[5] \"s\"[1]", "net:2: \"s\" has 4 ports, so no port 5"},
        {"[1] \"s\"[5]", "net:2: \"s\" has 4 ports, so no port 5"},
        {"[1] \"s\"[1]", "net:2: a port cannot be cabled to itself"},
        {"[1] \"t\"[1]", "net:2: the file has no node \"t\""},
        {"[1] \"s\"[2]\n[3] \"s\"[2]", "net:3: an earlier line cables port 2"},
        {"[1] \"s\"[2]\n[1] \"s\"[3]", "net:3: an earlier line cables port 1"},
        {"[1] \"s\"[2] # 4xABC", "net:2: \"4xabc\" is not a link rate"},
        {"[1] \"s\"[2] # lid 70000", "net:2: a LID must be"},
        {"devid=0x10000", "net:2: \"0x10000\" is not a value for devid"},
        {"Swich 8 \"t\"", "net:2: expected a node or a port"},
    };
    for (const auto& [lines, message] : cases) {
        EXPECT_THAT(parse_topology("Switch 4 \"s\"\n" + lines, "net"),
                    FailsWith(ErrorCode::invalid_argument, message));
    }
    EXPECT_THAT(parse_topology("partitions: []", "net"), FailsWith(ErrorCode::invalid_argument, "no node"));
}

TEST(TopologyFile, RefusesAFabricBeyondItsLimits) {
    std::string text;
    for (int number = 0; number < 2000; ++number) text += fmt::format("Switch 254 \"s{}\"\n", number);
    EXPECT_THAT(parse_topology(text, "net"), FailsWith(ErrorCode::limit_exceeded, "500000 ports"));
    EXPECT_THAT(parse_topology(std::string(2000, 'x'), "net"),
                FailsWith(ErrorCode::limit_exceeded, "longer"));
}

TEST(TopologyFile, ADamagedFileIsRefusedOrCanBeBuilt) {
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        Random random{seed};
        std::string text{discovered};
        for (int edit = 0; edit < 3; ++edit)
            text[random.below(text.size())] = text[random.below(text.size())];
        const auto topology = parse_topology(text, "net");
        if (topology) {
            EXPECT_NO_THROW(Hardware{*topology}) << "seed " << seed;
        } else {
            EXPECT_THAT(topology.error().message, testing::StartsWith("net:")) << "seed " << seed;
        }
    }
}

}  // namespace
}  // namespace weft::sim
