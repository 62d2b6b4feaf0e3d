// OpenSM, the stock tools and weftd on weft-sim.
#include <csignal>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class OnWeftSim : public testing::Test {
protected:
    bool comes_to(std::size_t active_ends) const {
        return eventually([&] { return fabric.link_states()["Active"] == active_ends; });
    }
    std::string lid(const std::string& node) const { return std::to_string(fabric.lids().at(node)); }
    bool comes_to_say(const Words& tool, const std::string& pattern) const {
        return eventually([&] { return testing::Value(fabric.tool(tool), ContainsRegex(pattern)); });
    }

    Ibsim fabric{leaves_and_spines(2, 2, 2), Simulator::weft_sim};
};

class OpenSmOnWeftSim : public OnWeftSim {
protected:
    void SetUp() override { ASSERT_TRUE(comes_to_log("SUBNET UP")) << log(); }

    Command opensm_command() {
        home.write("opensm.log", "");
        home.write("partitions.conf", "Default=0x7fff, ipoib: ALL=full;\ntenant=0x10: ALL_CAS=full;\n");
        Environment environment = fabric.environment();
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home.path();
        const Words flush_each_line{"-d2", "-f", home.path() / "opensm.log"};
        return {Words{"opensm", "--config", "/dev/null", "--qos", "--Pconfig", "partitions.conf"} +
                    flush_each_line,
                home.path(), environment};
    }
    std::string log() const { return read_text_file(home.path() / "opensm.log", 1U << 24).value(); }
    bool comes_to_log(const std::string& text) const {
        return eventually([&] { return log().find(text) != std::string::npos; });
    }

    ScratchFolder home;
    Process opensm{opensm_command()};
};

TEST_F(OpenSmOnWeftSim, BringsTheFabricUpWithoutAnError) {
    EXPECT_EQ(fabric.link_states()["Active"], 16U);
    EXPECT_EQ(fabric.lids().size(), 8U);
    EXPECT_THAT(fabric.trace(fabric.lids().at("h1"), fabric.lids().at("h4")), testing::SizeIs(4));
    EXPECT_EQ(fabric.pkeys("h3"), (std::set<unsigned>{0xffff, 0x8010}));
    EXPECT_THAT(fabric.tool({"smpquery", "portinfo", lid("leaf2"), "1"}),
                ContainsRegex("PartEnforceInb:\\.+1\nPartEnforceOutb:\\.+1"));
    EXPECT_THAT(fabric.tool({"ibqueryerrors"}), HasSubstr("0 bad nodes"));
    EXPECT_THAT(log(), Not(HasSubstr("ERR ")));
}

TEST_F(OpenSmOnWeftSim, AnswersOtherHosts) {
    const auto on_h4 = [&](const Words& words) {
        return run({words, home.path(), fabric.environment("h4")});
    };
    EXPECT_THAT(on_h4({"sminfo"}), ExitsSaying(0, "SMINFO_MASTER"));
    EXPECT_THAT(on_h4({"sminfo", "-D", "0,1,3,1,1"}), ExitsSaying(0, "SMINFO_MASTER"));
    EXPECT_THAT(on_h4({"saquery", "GIR", lid("h2")}), ExitsSaying(0, "GUIDInfo Record"));
    const Outcome path = on_h4({"saquery", "--src-to-dst", lid("h4") + ":" + lid("h2")});
    EXPECT_THAT(path.output, ContainsRegex("dlid\\.+" + lid("h2")));
    EXPECT_THAT(path.output, Not(ContainsRegex("dlid\\.+0\n"))) << "the answer's length must get through";
}

TEST_F(OpenSmOnWeftSim, WritesMulticastTables) {
    // A group gets routes once it has two members.
    for (const char* host : {"h2", "h4"}) {
        EXPECT_THAT(run({{"osmtest", "-f", "m", "-M2"}, home.path(), fabric.environment(host)}),
                    ExitsWith(0));
    }
    EXPECT_TRUE(comes_to_say({"ibroute", "-M", lid("leaf2")}, "0xc0[0-9a-f]+ +x"));
    EXPECT_THAT(log(), Not(HasSubstr("MAD completed in error")));
}

TEST_F(OpenSmOnWeftSim, FollowsCablesAndReboots) {
    fabric.console(R"(Clear "h3")");
    EXPECT_TRUE(comes_to_log("Removed port"));
    fabric.console(R"(ReLink "h3")");
    EXPECT_TRUE(comes_to(16));
    fabric.console(R"(Reboot "spine2")");
    EXPECT_TRUE(comes_to(16));
}

TEST_F(OpenSmOnWeftSim, HearsOfAForgedKey) {
    fabric.console(R"(Forge "h3" "h2" 1Gb/s 0x8020)");
    EXPECT_TRUE(comes_to_log("LID1 " + lid("h3") + ", LID2 " + lid("h2") + ", PKey 0x8020")) << log();
    EXPECT_THAT(fabric.tool({"perfquery", lid("leaf2"), "1"}),
                ContainsRegex("RcvConstraintErrors:\\.+[1-9]"));
    EXPECT_THAT(fabric.tool({"perfquery", "-x", lid("h2"), "1"}), ContainsRegex("PortRcvData:\\.+0\n"));

    EXPECT_EQ(fabric.console(R"(Flow "h3" "h2" 1Gb/s 0x10)"), "flow 2\n");
    EXPECT_TRUE(comes_to_say({"perfquery", "-x", lid("h2"), "1"}, "PortRcvData:\\.+[1-9]"));
}

TEST_F(OpenSmOnWeftSim, IsNotSentAClassThatItHasNotRegistered) {
    run({{"ibping", "-c", "1", lid("h1")}, home.path(), fabric.environment("h4")});
    EXPECT_THAT(fabric.tool({"sminfo"}), HasSubstr("SMINFO_MASTER"));
}

TEST_F(OpenSmOnWeftSim, LosesItsPortWhenItIsKilled) {
    const Words own_port{"smpquery", "-D", "portinfo", "0"};
    EXPECT_THAT(fabric.tool(own_port), HasSubstr("IsSM"));
    opensm.signal(SIGKILL);
    opensm.wait();
    EXPECT_THAT(fabric.tool(own_port), Not(HasSubstr("IsSM")));
    EXPECT_EQ(fabric.console("Attached"), "");
}

TEST_F(OnWeftSim, WeftdEnforcesPartitionsAndReadsCounters) {
    Weftd weftd{fabric.environment()};
    weftd.write_policy(fmt::format("partitions: [{{name: tenant, pkey: 0x10, full: [{}, {}]}}]",
                                   fabric.wiring().port_guid({"h2"}), fabric.wiring().port_guid({"h3"})));
    weftd.start({"--set", "counters.interval=200ms"});
    ASSERT_TRUE(comes_to(16));
    EXPECT_EQ(fabric.console("Audit"), "audit: 0 defects\n");
    EXPECT_THAT(fabric.tool({"smpquery", "portinfo", lid("leaf2"), "2"}),
                ContainsRegex("PartEnforceInb:\\.+1"));

    fabric.console(R"(Flow "h2" "h3" 10Gb/s 0x10)");
    fabric.console(R"(Forge "h4" "h3" 10Gb/s 0x8010)");
    fabric.console(R"(PerformanceSet "h3"[1] PortCounters.SymbolErrorCounter=9)");
    const auto counters = [&](const std::string& port) -> Json {
        return weftd.ask({"counters", port})["counters"];
    };
    EXPECT_TRUE(eventually([&] { return counters("h3")["rcv_bytes"] > 0; }));
    EXPECT_TRUE(eventually([&] { return counters("h3")["symbol_errors"] == 9; }));
    EXPECT_TRUE(eventually([&] { return counters("leaf2:2")["rcv_constraint_errors"] > 0; }));
}

}  // namespace
}  // namespace weft::test
