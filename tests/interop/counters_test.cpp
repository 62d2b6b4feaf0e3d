// Values set at ibsim's console come out of weftctl.
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

class Counters : public testing::Test {
protected:
    void SetUp() override { weftd.start({"--set", "counters.interval=100ms", "--set", "counters.images=3"}); }

    void set_symbol_errors(unsigned count) {
        fabric.console(fmt::format(R"(PerformanceSet "leaf2"[1] PortCounters.SymbolErrorCounter={})", count));
        weftd.wait_for_next_image();
    }

    Json symbol_errors(const std::string& image = "live") const {
        return weftd.ask({"counters", "leaf2:1", "--image", image})["counters"]["symbol_errors"];
    }

    Ibsim fabric{leaves_and_spines(2, 1, 2)};
    Weftd weftd{fabric.environment()};
};

TEST_F(Counters, ShowWhatThePortCounted) {
    fabric.console(R"(PerformanceSet "h4"[1] PortCountersExtended.PortXmitData=5000000000)");
    set_symbol_errors(7);

    EXPECT_EQ(symbol_errors(), 7);
    EXPECT_GE(weftd.ask({"counters", "h4"})["counters"]["xmit_bytes"], 20'000'000'000);
}

TEST_F(Counters, DoNotFallWhenSomeoneResetsThem) {
    set_symbol_errors(7);
    fabric.tool({"perfquery", "--Reset_only", std::to_string(fabric.lids().at("leaf2")), "1"});
    weftd.wait_for_next_image();
    set_symbol_errors(2);

    EXPECT_EQ(symbol_errors(), 9);
}

TEST_F(Counters, AgreeWithPerfqueryBeforeAndAfterItResetsThem) {
    const std::string lid = std::to_string(fabric.lids().at("leaf2"));
    const auto perfquery = [&](const Words& words, const std::string& field) {
        const std::string output = fabric.tool(words);
        return std::stoull(output.substr(output.find_first_not_of('.', output.find(field) + field.size())));
    };
    const auto total = [&](const std::string& name) -> std::uint64_t {
        weftd.wait_for_next_image();
        return weftd.ask({"counters", "leaf2:1"})["counters"][name];
    };
    fabric.console(R"(PerformanceSet "leaf2"[1] PortCounters.PortRcvErrors=1234)");
    fabric.console(R"(PerformanceSet "leaf2"[1] PortCountersExtended.PortXmitData=5000000000)");
    EXPECT_EQ(total("rcv_errors"), perfquery({"perfquery", lid, "1"}, "PortRcvErrors:"));

    // MADs move the data counters, so the total lies between two readings.
    const std::uint64_t before = 4 * perfquery({"perfquery", "-x", lid, "1"}, "PortXmitData:");
    const std::uint64_t bytes = total("xmit_bytes");
    EXPECT_GE(bytes, before);
    EXPECT_LE(bytes, 4 * perfquery({"perfquery", "-x", lid, "1"}, "PortXmitData:"));

    fabric.tool({"perfquery", "-R", lid, "1"});
    fabric.tool({"perfquery", "-x", "-R", lid, "1"});
    EXPECT_EQ(total("rcv_errors"), 1234);
    EXPECT_THAT(total("xmit_bytes"), testing::AllOf(testing::Ge(bytes), testing::Lt(bytes + 10'000'000)));
}

TEST_F(Counters, ThatIbsimLacksAreNullAndThoseItHasAreNot) {
    weftd.wait_for_next_image();
    weftd.wait_for_next_image();
    const Json counters = weftd.ask({"counters", "leaf2:1"})["counters"];
    EXPECT_EQ(counters["head_of_queue_discards"], 0);
    EXPECT_EQ(counters["xmit_time_congested_ticks"], nullptr);
}

TEST_F(Counters, UserCountersClearWithoutTouchingTotals) {
    set_symbol_errors(7);
    EXPECT_THAT(weftd.control({"clear-counters", "leaf2", "--only", "symbol_errors"}), ExitsWith(0));
    set_symbol_errors(10);

    EXPECT_EQ(weftd.ask({"counters", "leaf2:1", "--user"})["counters"]["symbol_errors"], 3);
    EXPECT_EQ(symbol_errors(), 10);
    EXPECT_THAT(weftd.control({"clear-counters"}), ExitsSaying(1, "name a port"));
    EXPECT_THAT(weftd.control({"clear-counters", "--all", "--only", "symbol_erors"}),
                ExitsSaying(1, "symbol_errors"));
    EXPECT_THAT(weftd.control({"counters", "leaf2:1", "--user", "--delta"}), ExitsSaying(1, "no deltas"));
}

TEST_F(Counters, AFrozenImageAnswersAfterTheRingHasTurnedTwice) {
    set_symbol_errors(7);
    const std::string freeze = weftd.ask({"freeze", "create"})["id"];
    for (const unsigned count : {10, 20, 30}) set_symbol_errors(count);  // two images each

    EXPECT_EQ(symbol_errors(), 30);
    EXPECT_EQ(symbol_errors(freeze), 7);
    EXPECT_THAT(weftd.control({"freeze", "release", freeze}), ExitsWith(0));
    EXPECT_THAT(weftd.control({"counters", "leaf2:1", "--image", freeze}), ExitsWith(1));
}

}  // namespace
}  // namespace weft::test
