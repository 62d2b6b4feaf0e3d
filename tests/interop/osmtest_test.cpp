// OpenSM's conformance program and the stock saquery, against weftd with its default settings.
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class AskedByStockTools : public testing::Test {
protected:
    void SetUp() override {
        weftd.start();
        ASSERT_TRUE(eventually([this] { return fabric.link_states()["Active"] == 16; }));
    }

    // The manager is on h1.
    Command on_another_host(const Words& words) const {
        return {words, folder.path(), fabric.environment("h3")};
    }

    // Only the end of its output, which has a few lines for each refusal that it provokes.
    Outcome osmtest(const Words& flags) const {
        constexpr std::size_t kept = 4'000;
        // Some flows send 100,000 requests.
        Outcome outcome = Process{on_another_host(Words{"osmtest"} + flags)}.wait(4 * patience);
        outcome.output.erase(0, std::max(outcome.output.size(), kept) - kept);
        return outcome;
    }

    std::string saquery(const Words& words) const {
        const Outcome outcome = run(on_another_host(Words{"saquery"} + words));
        EXPECT_THAT(outcome, ExitsWith(0));
        return outcome.output;
    }

    Ibsim fabric{leaves_and_spines(2, 2, 2)};
    Weftd weftd{fabric.environment()};
    ScratchFolder folder;
};

// The order matters, against OpenSM too. osmtest removes only the three groups that fit in a table cut by the
// shim, and mode 3 fails if it then finds one of its own. Those that mode 2 leaves behind come first.
TEST_F(AskedByStockTools, OsmtestMakesJoinsAndLeavesGroups) {
    for (const char* mode : {"-M2", "-M3"})
        EXPECT_THAT(osmtest({"-f", "m", mode}), ExitsSaying(0, "\"Multicast\" PASS")) << mode;
}

TEST_F(AskedByStockTools, OsmtestPassesItsLongestMulticastFlow) {
    EXPECT_THAT(osmtest({"-f", "m", "-M4"}), ExitsSaying(0, "\"Multicast\" PASS"));
}

TEST_F(AskedByStockTools, OsmtestSubscribesToEvents) {
    EXPECT_THAT(osmtest({"-f", "e"}), ExitsSaying(0, "\"Event Forwarding\" PASS"));
}

TEST_F(AskedByStockTools, OsmtestReadsTheLaneTablesOfItsInventory) {
    ASSERT_THAT(osmtest({"-f", "c"}), ExitsSaying(0, "\"Create Inventory\" PASS"));
    EXPECT_THAT(osmtest({"-f", "q"}), ExitsSaying(0, "\"QoS: VLArb and SLtoVL\" PASS"));
}

TEST_F(AskedByStockTools, OsmtestFloodsItWithQueries) {
    EXPECT_THAT(osmtest({"-f", "f"}), ExitsSaying(0, "\"Stress SA\" PASS"));
}

TEST_F(AskedByStockTools, SaqueryDescribesTheFabric) {
    const std::map<std::string, unsigned> lids = fabric.lids();
    const auto lid = [&](const char* node) { return std::to_string(lids.at(node)); };
    const auto guid = [&](const char* node) {
        return fmt::format("{:#018x}", fabric.wiring().port_guid({node}).value());
    };

    EXPECT_THAT(saquery({"ClassPortInfo"}), ContainsRegex(R"(Class version\.+2)"));
    EXPECT_THAT(saquery({"NodeRecord", lid("h2")}),
                AllOf(HasSubstr(guid("h2")), ContainsRegex(R"(NodeDescription\.+h2)")));
    EXPECT_THAT(saquery({"PortInfoRecord", lid("leaf1") + "/2"}), ContainsRegex(R"(LinkState:\.+Active)"));
    EXPECT_THAT(saquery({"LinkRecord", lid("h4")}), ContainsRegex(R"(ToLID\.+)" + lid("leaf2") + "\n"));
    EXPECT_THAT(saquery({"SMInfoRecord"}), AllOf(HasSubstr(guid("h1")), ContainsRegex(R"(SMState\.+3)")));
    EXPECT_THAT(saquery({"LFTRecord", lid("leaf1")}), HasSubstr("\t" + lid("h2") + "\t2\n"));
    EXPECT_THAT(saquery({"--smkey", "1", "PKeyTableRecord", lid("h2")}), HasSubstr("0xffff"));
}

TEST_F(AskedByStockTools, SaqueryFindsAPathAndTheBroadcastGroup) {
    const std::map<std::string, unsigned> lids = fabric.lids();
    EXPECT_THAT(
        saquery({"--src-to-dst", fmt::format("{}:{}", lids.at("h3"), lids.at("h2"))}),
        AllOf(ContainsRegex(fmt::format("dlid\\.+{}\n", lids.at("h2"))), ContainsRegex(R"(pkey\.+0xFFFF)"),
              ContainsRegex(R"(mtu\.+0x84)"), ContainsRegex(R"(rate\.+0x83)")));
    EXPECT_THAT(saquery({"MCMemberRecord"}), HasSubstr("ff12:401b:ffff::ffff:ffff"));
}

}  // namespace
}  // namespace weft::test
