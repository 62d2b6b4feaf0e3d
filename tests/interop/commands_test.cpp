// The partition commands as an administrator types them, against weftd --simulate.
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::ContainsRegex;

struct PartitionCommands : testing::Test {
    PartitionCommands() {
        weftd.write_policy("partitions: [{name: red, pkey: 0x10, full: [gpu002, gpu003]}]\n");
        weftd.start({"--simulate"});
    }

    Weftd weftd;
};

TEST_F(PartitionCommands, HostsAreGivenToATenantAndTakenBack) {
    const Words create{"partition",    "create", "blue",      "--full",
                       "gpu[004-005]", "gpu020", "--limited", "storage01"};
    EXPECT_THAT(weftd.control(create + Words{"--dry-run"}), ExitsSaying(0, "4 ports would change"));
    EXPECT_THAT(weftd.control({"explain", "gpu004", "gpu020"}), ExitsSaying(1, "share no partition"));
    EXPECT_THAT(weftd.control(create).output, ContainsRegex("gains +blue .* limited +1 +storage01\n"));
    EXPECT_THAT(weftd.control({"explain", "gpu004", "gpu020"}), ExitsSaying(0, "can talk, in blue"));

    EXPECT_THAT(weftd.control({"partition", "add", "blue", "--limited", "gpu006", "gpu777"}).output,
                ContainsRegex("Pending: +gpu777"));
    EXPECT_THAT(weftd.control({"partition", "explain", "gpu006", "storage01"}),
                ExitsSaying(1, "only limited"));
    EXPECT_THAT(weftd.control({"partition", "remove", "blue", "gpu020"}), ExitsSaying(0, "loses"));
    EXPECT_THAT(weftd.control({"verify"}), ExitsWith(0));
    EXPECT_EQ(weftd.ask({"partition", "show", "blue"})["ports"].size(), 4);

    EXPECT_THAT(weftd.control({"undo"}), ExitsSaying(0, "gpu020"));
    EXPECT_THAT(weftd.control({"partition", "delete", "blue"}), ExitsSaying(0, "5 ports changed"));
    EXPECT_THAT(weftd.control({"partition", "audit"}), ExitsSaying(0, "delete blue"));
}

TEST_F(PartitionCommands, AnEditOutlivesARestartAndIsShownOnTopOfTheFile) {
    EXPECT_THAT(weftd.control({"partition", "add", "red", "gpu004"}), ExitsWith(0));
    weftd.stop();
    weftd.start({"--simulate"});
    EXPECT_THAT(weftd.control({"partition", "list"}).output,
                ContainsRegex("red +0x0010 +3 .* files, edited\n.*added to red +gpu004"));

    weftd.home().write("all.yaml", weftd.control({"partition", "export"}).output);
    EXPECT_THAT(weftd.control({"partition", "reset"}), ExitsSaying(0, "loses"));
    EXPECT_THAT(weftd.control({"plan", "all.yaml"}).output, ContainsRegex("gains +red .* gpu004"));
}

TEST_F(PartitionCommands, FilesAreReadByTheClientInEitherFormat) {
    weftd.home().write("old.conf", "red=0x10 : ALL_CAS=full ;\n");
    EXPECT_THAT(weftd.control({"plan", "old.conf"}), ExitsSaying(0, "gpu[001,004-032]"));
    weftd.home().write("typo.yaml", "partitions:\n  - nam: red\n");
    EXPECT_THAT(weftd.control({"partition", "plan", "typo.yaml"}), ExitsSaying(1, "typo.yaml:2:"));

    weftd.stop();
    EXPECT_THAT(weftd.control({"partition", "import", "old.conf"}), ExitsSaying(0, "full: [hosts]"));
}

TEST_F(PartitionCommands, EventsAreFollowedUntilTheDaemonStops) {
    Process follower{
        {{"weftctl", "--socket", weftd.socket, "events", "--follow", "--json"}, weftd.home().path()}};
    for (const std::string host : {"gpu004", "gpu005"}) {
        EXPECT_THAT(weftd.control({"partition", "add", "red", host}), ExitsWith(0));
        EXPECT_TRUE(eventually([&] { return follower.output().find("add " + host) != std::string::npos; }));
    }
    weftd.stop();
    EXPECT_THAT(follower.wait(), ExitsSaying(3, "no_daemon"));
}

}  // namespace
}  // namespace weft::test
