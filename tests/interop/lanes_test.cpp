// Service levels and bandwidths reach the tables that smpquery reads.
#include <sstream>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

// The same lanes from every input, the given low-priority turns, and none of high priority.
void expect_lane_tables(const Ibsim& fabric, const std::string& lanes, const std::string& turns) {
    for (const auto& [node, port] : std::map<std::string, std::string>{{"h2", "1"}, {"leaf1", "2"}}) {
        const std::string lid = std::to_string(fabric.lids().at(node));
        const std::string maps = fabric.tool({"smpquery", "sl2vl", lid, port});
        EXPECT_THAT(maps, testing::HasSubstr(lanes)) << node;
        std::istringstream rows{maps};
        for (std::string row; std::getline(rows, row);) {
            if (row.starts_with("ports:")) {
                EXPECT_THAT(row, testing::EndsWith(lanes)) << node;
            }
        }

        const std::string arbitration = fabric.tool({"smpquery", "vlarb", lid, port});
        EXPECT_THAT(arbitration, testing::HasSubstr(turns)) << node;
        EXPECT_THAT(arbitration, testing::HasSubstr("WEIGHT: |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |"))
            << node;
    }
}

TEST(VirtualFabrics, BecomeLaneTablesWhichArePutRightAfterwards) {
    Ibsim fabric{leaves_and_spines(2, 1, 2)};
    Weftd weftd{fabric.environment()};
    weftd.write_policy("partitions: [{name: a, pkey: 0x10, service_level: 1, bandwidth: 40%}]");
    weftd.start();
    expect_lane_tables(fabric, "| 0| 1| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0|",
                       "|0x0 |0x1 |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |\nWEIGHT: |0xC0|0x80|0x0 |");

    const std::size_t sets = weftd.sets_sent();
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    EXPECT_EQ(weftd.sets_sent(), sets);

    weftd.write_policy("partitions: [{name: a, pkey: 0x10}]");
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    expect_lane_tables(fabric, "| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0| 0|",
                       "|0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |0x0 |\nWEIGHT: |0x40|0x0 |");
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
}

}  // namespace
}  // namespace weft::test
