#include "daemon/command_line.hpp"

#include <sstream>

#include "support/matchers.hpp"

namespace weft::daemon {
namespace {

class Flags : public testing::Test {
protected:
    tl::expected<Invocation, ExitStatus> parse(std::vector<const char*> arguments) {
        arguments.insert(arguments.begin(), "weftd");
        return parse_command_line(arguments, out, errors);
    }

    std::ostringstream out;
    std::ostringstream errors;
};

TEST_F(Flags, NoneIsNeeded) {
    const Invocation invocation = parse({}).value();

    EXPECT_EQ(invocation.sources.default_folder, "/etc/weft");
    EXPECT_EQ(invocation.sources.policy_file, std::nullopt);
    EXPECT_EQ(invocation.state_folder, "/var/lib/weft");
    EXPECT_EQ(invocation.socket, "/run/weft/admin.sock");
    EXPECT_FALSE(invocation.simulate);
}

TEST_F(Flags, OverridesKeepTheirOrderAndTheirText) {
    EXPECT_THAT(parse({"--set", "a=1", "--set=b=[x,y]", "--set", "a=2"}).value().sources.overrides,
                testing::ElementsAre("a=1", "b=[x,y]", "a=2"));
}

TEST_F(Flags, TheTopologyIsOptional) {
    const Invocation built_in = parse({"--simulate", "--observe"}).value();
    EXPECT_TRUE(built_in.simulate && built_in.observe);
    EXPECT_EQ(built_in.topology, std::nullopt);

    EXPECT_EQ(parse({"--simulate", "site.topo"}).value().topology, "site.topo");
}

TEST_F(Flags, ASimulationKeepsItsStateApartUnlessToldOtherwise) {
    EXPECT_EQ(parse({"--simulate"}).value().state_folder, "/var/lib/weft/simulated");
    EXPECT_EQ(parse({"--simulate", "--state-dir", "here"}).value().state_folder, "here");
}

TEST_F(Flags, AnEmptyPolicyNameIsNotTakenForNoPolicy) {
    EXPECT_EQ(parse({"--partitions", ""}).value().sources.policy_file, "");
}

TEST_F(Flags, TheVersionIsAnAnswerAndAMistakeIsNot) {
    EXPECT_EQ(parse({"--version"}).error(), ExitStatus::done);
    EXPECT_THAT(out.str(), testing::MatchesRegex("weftd [0-9.]+\n"));

    EXPECT_EQ(parse({"--partition", "x"}).error(), ExitStatus::usage);
    EXPECT_THAT(errors.str(), testing::EndsWith("see weftd --help\n"));
}

}  // namespace
}  // namespace weft::daemon
