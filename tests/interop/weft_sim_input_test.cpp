// What weft-sim makes of its command line, its console and its sockets.
#include <csignal>

#include <endian.h>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "weft-sim/protocol.hpp"
#include "weft-sim/socket.hpp"
#include "wire/smp.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class WeftSimConsole : public testing::Test {
protected:
    Outcome ask_leaf(const std::string& attribute) const {
        return run({{"smpquery", "-D", attribute, "0,1"}, folder.path(), fabric.environment()});
    }

    Ibsim fabric{leaves_and_spines(2, 1, 2), Simulator::weft_sim};
    ScratchFolder folder;
};

TEST_F(WeftSimConsole, MovesCablesAndAddresses) {
    EXPECT_EQ(fabric.console(R"(unlink "h2"[1])"
                             "\r"),
              "");
    fabric.console(R"(Unlink "leaf2"[1])");
    fabric.console(R"(Link "h2"[1] "leaf2"[1])");
    fabric.console(R"(Baselid "h2"[1] 77)");
    fabric.console(R"(Guid "h2"[1] 0xabcdef)");
    EXPECT_THAT(fabric.tool({"ibnetdiscover", "--ports"}),
                testing::ContainsRegex("77 +1 0x0000000000abcdef [^\n]*'h2' - 'leaf2'"));
    EXPECT_THAT(fabric.console(R"(Dump "h2")"), HasSubstr(R"(to "leaf2"[1] lid 77)"));
    EXPECT_THAT(fabric.console("Route 77 1"), HasSubstr("does not reach"));
    EXPECT_THAT(fabric.console(R"(ReLink "h3")"), StartsWith("refused: "));
}

TEST_F(WeftSimConsole, LosesTheMadsThatItIsToldTo) {
    fabric.console(R"(Error "leaf1" 100 0x10)");
    EXPECT_NE(ask_leaf("nodedesc").status, 0);
    EXPECT_THAT(ask_leaf("nodeinfo"), ExitsWith(0));
    fabric.console(R"(Error "leaf1"[1] 100)");
    EXPECT_NE(ask_leaf("nodeinfo").status, 0);
    fabric.console(R"(Error "leaf1" 0)");
    EXPECT_THAT(ask_leaf("nodedesc"), ExitsSaying(0, "leaf1"));
}

TEST_F(WeftSimConsole, RefusesBadLinesAndChangesNothing) {
    const std::string before = fabric.console("Dump");
    for (const std::string& line : Words{"Lnk",
                                         "R",
                                         "Unlink",
                                         R"(Unlink "h1)",
                                         R"(Unlink "nobody")",
                                         R"(Unlink "h1"[)",
                                         R"(Unlink "h1"[2])",
                                         R"(Unlink "h1"[4294967297])",
                                         R"(Unlink "h1" now)",
                                         R"(Unlink "leaf1"[0])",
                                         R"(ReLink "h1")",
                                         R"(Link "h1"[1] "h2"[1])",
                                         R"(Link "leaf1"[0] "leaf2"[0])",
                                         R"(Error "h1" 101)",
                                         R"(Baselid "h1"[1] 0)",
                                         R"(Baselid "h1"[1] 5 8)",
                                         R"(PerformanceSet "h1" PortCounters.Nothing=1)",
                                         R"(PerformanceSet "h1" =)",
                                         R"(Flow "h1" "h2" fast)",
                                         R"(Flow "h1" "h2" 1Gb/s 0x8000)",
                                         "Stop 1",
                                         "Route 1 2",
                                         "X -1",
                                         "\xff\x1b[2J",
                                         "Clear \"h1\"" + std::string(2000, ' ')}) {
        EXPECT_THAT(fabric.console(line), StartsWith("refused: ")) << line;
    }
    EXPECT_EQ(fabric.console("Dump"), before);
}

TEST_F(WeftSimConsole, Quits) {
    fabric.process().type("Quit");
    EXPECT_THAT(fabric.process().wait(), ExitsSaying(0, "ready"));
}

TEST_F(WeftSimConsole, DoesNotShareItsSocket) {
    const Environment same{{"IBSIM_SOCKNAME", fabric.environment().at("IBSIM_SOCKNAME")}};
    EXPECT_THAT(run({{"weft-sim", folder.write("net", fabric.wiring().text())}, folder.path(), same}),
                ExitsSaying(1, "another simulator holds"));
}

TEST_F(WeftSimConsole, StopsReadingAPipeThatHasEnded) {
    folder.write("net", fabric.wiring().text());
    const Outcome outcome = run({{"bash", "-c",
                                  "true | " WEFT_PROGRAMS "/weft-sim net >/dev/null & sleep 1; "
                                  "awk '/syscr/ {print $2}' /proc/$!/io; kill $!"},
                                 folder.path(),
                                 {{"IBSIM_SOCKNAME", folder.path().filename()}}});
    EXPECT_LT(std::stoul(outcome.output), 1000);
}

TEST(WeftSimStart, NamesWhatIsWrong) {
    const ScratchFolder folder;
    const Environment own{{"IBSIM_SOCKNAME", folder.path().filename()}};
    EXPECT_THAT(run({{"weft-sim"}, folder.path(), own}), ExitsSaying(2, "Usage"));
    EXPECT_THAT(run({{"weft-sim", "missing.net"}, folder.path(), own}), ExitsSaying(1, "missing.net"));
}

TEST(WeftSimStart, OutlivesItsInput) {
    for (const std::string input : {"< script", "< /dev/null", "<&-", "< <(cat script)"}) {
        const ScratchFolder folder;
        folder.write("net", leaves_and_spines(1, 1, 1).text());
        folder.write("script", "Rename h1 renamed");
        Environment environment{{"IBSIM_SOCKNAME", folder.path().filename()}};
        Process simulator{
            {{"bash", "-c", "exec " WEFT_PROGRAMS "/weft-sim net " + input}, folder.path(), environment}};
        ASSERT_TRUE(eventually([&] { return !simulator.output().empty(); })) << simulator.errors();

        environment["LD_PRELOAD"] = WEFT_SHIM;
        ASSERT_TRUE(std::filesystem::exists(WEFT_SHIM));
        const std::string name = input.find("script") != std::string::npos ? "renamed" : "h1";
        EXPECT_TRUE(eventually([&] {
            return testing::Value(run({{"smpquery", "-D", "nodedesc", "0"}, folder.path(), environment}),
                                  ExitsSaying(0, name));
        })) << input;
        simulator.signal(SIGTERM);
        EXPECT_THAT(simulator.wait(), ExitsWith(0)) << input;
    }
}

// The test takes the place of libumad2sim.
class WeftSimSockets : public WeftSimConsole {
protected:
    using Control = weft_sim::Control;

    std::string named(const char* suffix) const { return fabric.environment().at("IBSIM_SOCKNAME") + suffix; }
    weft_sim::SocketName address(const char* suffix) const {
        return weft_sim::SocketName::of(named(suffix)).value();
    }

    template <class Message>
    static Message receive(const weft_sim::Socket& socket) {
        Message message;
        EXPECT_TRUE(eventually([&] { return socket.receive(weft_sim::bytes_of(message)).has_value(); }));
        return message;
    }

    Control answer_to(const weft_sim::ControlMessage& message,
                      std::size_t size = sizeof(weft_sim::ControlMessage)) {
        control.send(weft_sim::bytes_of(message).first(size), address(":ctl"));
        return receive<weft_sim::ControlMessage>(control).type;
    }

    Control greet(const weft_sim::Greeting& greeting) {
        weft_sim::ControlMessage message{.type = Control::connect};
        message.put(greeting);
        return answer_to(message);
    }

    void join() {
        ASSERT_EQ(greet({.id = 0}), Control::connect);
        ASSERT_TRUE(input.connect(address(":out0")));
    }

    void ask_through(unsigned port) {
        const auto route = wire::DirectedRoute{}.then(PortNumber{1})->then(PortNumber{port}).value();
        const weft_sim::MadMessage request{
            .destination_lid = permissive_lid.value(),
            .length = htobe64(wire::mad_size),
            .mad = wire::directed_smp(route, wire::Method::get, wire::AttributeId::node_info, 0)};
        ASSERT_TRUE(
            eventually([&] { return input.send(weft_sim::bytes_of(request)) == weft_sim::Sent::yes; }));
    }

    weft_sim::Socket control = weft_sim::Socket::bind(named(":ctl0")).value();
    weft_sim::Socket input = weft_sim::Socket::bind(named(":in0")).value();
};

TEST_F(WeftSimSockets, RefuseMalformedControlMessages) {
    EXPECT_EQ(answer_to({.type = Control::connect}, 5), Control::refusal);
    EXPECT_EQ(answer_to({.magic = 1, .type = Control::connect}), Control::refusal);
    EXPECT_EQ(answer_to({.slot = 0xffff'ffff, .type = Control::get_port_info}), Control::refusal);
    EXPECT_EQ(greet({.id = 1}), Control::refusal) << "it has no such input socket";
    weft_sim::Greeting endless;
    endless.node.fill('x');
    EXPECT_EQ(greet(endless), Control::refusal);
    join();
    EXPECT_EQ(answer_to({.type = Control{99}}), Control::refusal);
}

TEST_F(WeftSimSockets, RefuseMalformedMadsAndHandBackUnroutableOnes) {
    join();
    const weft_sim::MadMessage too_long{.length = htobe64(4096)};
    input.send(weft_sim::bytes_of(too_long));
    input.send(weft_sim::bytes_of(too_long).first(3));
    ask_through(200);
    EXPECT_EQ(be32toh(receive<weft_sim::MadMessage>(input).error_number), 110U);
    EXPECT_THAT(fabric.process().output(), HasSubstr("refused: process 0 sent 3 bytes"));
}

TEST_F(WeftSimSockets, ServeOthersWhileOneClientDoesNotRead) {
    constexpr int burst = 1000;
    join();
    for (int sent = 0; sent < burst; ++sent) ask_through(2);
    EXPECT_THAT(ask_leaf("nodedesc"), ExitsSaying(0, "leaf1"));
    for (int answered = 0; answered < burst; ++answered) {
        ASSERT_TRUE(receive<weft_sim::MadMessage>(input).mad.header().is_response());
    }
}

}  // namespace
}  // namespace weft::test
