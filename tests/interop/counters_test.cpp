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
