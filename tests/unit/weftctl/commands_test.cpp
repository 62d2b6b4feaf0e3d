#include <gmock/gmock.h>

#include "base/text.hpp"
#include "unit/admin/rig.hpp"
#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::ctl {
namespace {

using enum history::Counter;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The real commands over the real API, with no socket between them.
struct Weftctl : testing::Test, test::AdminRig {
    Outcome run(std::string_view line) {
        std::vector<std::string> words;
        for (const std::string_view word : split(line, ' ')) {
            if (!word.empty()) words.emplace_back(word);
        }
        return run_command_line(
            all_commands(), words,
            [&](const Daemon& daemon, const auto& request, Duration) {
                last_socket = daemon.socket;
                return instead.value_or(send(request));
            },
            stream);
    }

    JsonValue json(const std::string& line, ExitStatus expected = ExitStatus::done) {
        const Outcome outcome = run(line + " --json");
        EXPECT_EQ(outcome.status, expected) << line << ": " << outcome.out;
        EXPECT_EQ(outcome.err, "");
        return JsonValue::parse(outcome.out, 16).value();
    }

    std::optional<Result<api::Response>> instead;
    std::string last_socket;
    Stream stream;
};

TEST_F(Weftctl, StatusFailsForAProblemButNotForAWarning) {
    manager.partitions = {{"tenant-a", PKey{0x10}, 2, 0}};
    manager.problems = {{"slow_link", "A link is slow.", Problem::Severity::warning}};
    EXPECT_EQ(run("status").status, ExitStatus::done);

    manager.problems.push_back({"silent_node", "A node is silent."});
    const Outcome outcome = run("status");
    EXPECT_EQ(outcome.status, ExitStatus::refused);
    EXPECT_THAT(outcome.out,
                ContainsRegex("State +master, NOT HEALTHY\nFabric +2 host ports, 2 switches, 3 links"));
    EXPECT_THAT(outcome.out, testing::EndsWith("PARTITION  PKEY    FULL  LIMITED\n"
                                               "tenant-a   0x0010     2        0\n"
                                               "\nProblems\n  - A node is silent.\n"
                                               "\nWarnings\n  - A link is slow.\n"));
    EXPECT_EQ(json("status", ExitStatus::refused)["problems"].items().size(), 1);
}

TEST_F(Weftctl, NodesAndLinksAreTables) {
    EXPECT_EQ(run("nodes --type host").out,
              "NAME          TYPE  GUID                LID   UP  PKEYS\n"
              "gpu2 mlx5_0   host  0x0000000000000200   12  1/1  0x7fff,0x8010\n"
              "gpu10 mlx5_0  host  0x0000000000000100   20  1/1  0x7fff,0x8010\n");
    EXPECT_EQ(run("links leaf1").out,
              "FROM     LID  TO           LID  LINK       RATE  STATE\n"
              "leaf1:1    1  gpu2 mlx5_0   12  4xEDR  100 Gb/s  active\n"
              "leaf1:3    1  leaf10:3       2  4xEDR  100 Gb/s  active\n");
}

TEST_F(Weftctl, EmptyListsSayWhereToLookNext) {
    publish(std::make_shared<fabric::Fabric>());
    EXPECT_THAT(run("nodes").out, HasSubstr("weftctl status"));
    EXPECT_THAT(run("links").out, HasSubstr("weftctl status"));
    EXPECT_THAT(run("freeze list").out, HasSubstr("weftctl freeze create"));
}

TEST_F(Weftctl, CountersTakeANegativeImageAndShowRates) {
    const std::string first = sweep({{"leaf1:3", xmit_bytes, 62'500'000'000}});
    sweep();
    EXPECT_EQ(json("counters --image -1 leaf1:3")["image"].text(), first);
    const std::string text = run("counters leaf1:3 --delta --image=-1").out;
    EXPECT_THAT(text, ContainsRegex("xmit_bytes +62,500,000,000 +50 Gb/s\n"));
    EXPECT_THAT(text, ContainsRegex("qp1_dropped +- +-\n"));
    EXPECT_THAT(text, HasSubstr("4xEDR to leaf10:3 (LID 2)"));
}

TEST_F(Weftctl, FocusNamesBothEndsOfTheBusiestAndTheWorstLinks) {
    sweep({{"gpu10", xmit_bytes, 62'500'000'000},
           {"leaf10:3", symbol_errors, 1200},
           {"leaf10:3", link_downs, 1}});
    const std::string text = run("focus --limit 1").out;
    EXPECT_THAT(text, ContainsRegex("gpu10 mlx5_0 +20 +leaf10:1 +2 +4xEDR +50 Gb/s +50.0% +0.0%\n"));
    EXPECT_THAT(text, ContainsRegex("leaf10:3 +2 +leaf1:3 +1 +[0-9,]+ +1,200 symbol_errors \\+1\n"));
    EXPECT_THAT(text, HasSubstr("No link was congested."));
    EXPECT_THAT(run("focus --by integrity").out, Not(HasSubstr("Busiest")));
}

TEST_F(Weftctl, AFreezeIsCreatedRenewedMovedAndReleased) {
    sweep();
    const std::string id{json("freeze create")["id"].text()};
    const std::string live = sweep();
    EXPECT_EQ(json("freeze renew " + id)["id"].text(), id);
    EXPECT_THAT(run("freeze list").out, ContainsRegex(id + ".* 5 min +alice\n"));
    const JsonValue moved = json("freeze move " + id + " --image live");
    EXPECT_EQ(moved["image"].text(), live);
    const std::string release = fmt::format("freeze release {}", moved["id"].text());
    EXPECT_EQ(run(release).status, ExitStatus::done);
    EXPECT_EQ(run(release).status, ExitStatus::refused);
}

TEST_F(Weftctl, ARefusedReloadGivesItsCause) {
    reload_result = fail(ErrorCode::invalid_argument, "partitions.yaml:4:9: no such field");
    const Outcome outcome = run("reload");
    EXPECT_EQ(outcome.status, ExitStatus::refused);
    EXPECT_EQ(outcome.err, "weftctl: partitions.yaml:4:9: no such field\n");
    EXPECT_EQ(json("reload", ExitStatus::refused)["error"]["code"].text(), "refused");
}

TEST_F(Weftctl, AChangeSaysWhoGainsAndLosesWhatAndWhatToWatchFor) {
    reload_result->policy = {.revision = 7,
                             .summary = "read the policy files",
                             .written = true,
                             .ports = {{.guid = Guid{0x201},
                                        .name = "gpu2",
                                        .gained = {{PKey{0x8020}, "b"}},
                                        .lost = {{PKey{0x10}, "a"}},
                                        .moved = {{PKey{0x7fff}, "default"}},
                                        .host = "gpu2",
                                        .ports_of_host = 1}},
                             .pending = {"gpu7", "gpu8"},
                             .notes = {"b is new"}};
    EXPECT_EQ(run("reload").out,
              "CHANGE  PARTITION  PKEY    AS       PORTS  HOSTS\n"
              "loses   a          0x0010  limited      1  gpu2\n"
              "gains   b          0x8020  full         1  gpu2\n"
              "moves   default    0x7fff  limited      1  gpu2\n"
              "\n"
              "Done: read the policy files.\n"
              "The hardware has it: the keys of 1 port changed. Revision 7.\n"
              "Pending:  gpu[7-8]\n"
              "          (down or unknown; they get the change when they appear)\n"
              "Note:     b is new\n");
    reload_result->policy.written = false;
    EXPECT_THAT(run("reload").out, Not(HasSubstr("The hardware has it")));
}

TEST_F(Weftctl, VerifyFailsForDriftEvenIfItIsRepaired) {
    EXPECT_EQ(run("verify").status, ExitStatus::done);
    verification.drift = {{.port = "leaf1:1",
                           .planned = fabric::PKeyTable{{PKey{0x7fff}}},
                           .found = fabric::PKeyTable{{PKey{0x7fff}, PKey{}, PKey{0x8010}}},
                           .mended = true}};
    const Outcome outcome = run("partition verify");
    EXPECT_EQ(outcome.status, ExitStatus::refused);
    EXPECT_THAT(outcome.out, ContainsRegex("REPAIRED\nleaf1:1 +key at index 2 +- +0x8010 +yes\n\n"));
}

TEST_F(Weftctl, FollowingPrintsEachEventOfTheKindOnceAsALine) {
    std::string printed;
    int pauses = 0;
    stream.print = [&](const std::string& text) {
        printed += text;
        return pauses < 3;
    };
    stream.pause = [&](Duration) {
        recorded.record({.kind = ++pauses == 2 ? "link_up" : "link_down", .message = "a link"});
    };
    EXPECT_EQ(run("events --follow --json --kind link_down").status, ExitStatus::done);
    EXPECT_THAT(split(printed, '\n'), testing::ElementsAre(testing::StartsWith(R"({"sequence":1,)"),
                                                           testing::StartsWith(R"({"sequence":3,)"), ""));
}

TEST_F(Weftctl, TheSocketAndJsonOptionsGoBeforeOrAfterTheCommand) {
    EXPECT_EQ(run("--json --socket /one freeze list").out, "{\"freezes\":[]}\n");
    EXPECT_EQ(last_socket, "/one");
    EXPECT_EQ(run("freeze list --socket /other --json").out, "{\"freezes\":[]}\n");
    EXPECT_EQ(last_socket, "/other");
}

TEST_F(Weftctl, MisuseIsAUsageErrorAndSendsNothing) {
    for (const char* line :
         {"", "stats", "status now", "freeze", "freeze thaw", "counters", "freeze move frz-1",
          "status --dry-run", "partition add a", "partition add a b --full --both", "explain gpu2",
          "focus --by size", "focus --limit -1", "focus --limit 1 --limit 2", "freeze release a/renew"}) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, ExitStatus::usage) << line;
        EXPECT_EQ(outcome.out, "") << line;
        EXPECT_NE(outcome.err, "") << line;
        EXPECT_EQ(json(line, ExitStatus::usage)["error"]["code"].text(), "usage");
    }
    EXPECT_EQ(last_socket, "");
}

TEST_F(Weftctl, ASlipIsExplained) {
    EXPECT_THAT(run("stauts").err, HasSubstr("did you mean \"status\"?"));
    EXPECT_THAT(run("freeze relase frz-1").err, HasSubstr("did you mean \"release\"?"));
    EXPECT_THAT(run("focus --image").err, HasSubstr("--image needs a value"));
}

TEST_F(Weftctl, NoDaemonAndNoPermissionEndDifferently) {
    instead = fail(ErrorCode::unavailable, "nobody listens");
    EXPECT_EQ(json("status", ExitStatus::no_daemon)["error"]["code"].text(), "no_daemon");
    instead = api::Response{.body = "<html>"};
    EXPECT_EQ(json("status", ExitStatus::no_daemon)["error"]["code"].text(), "no_daemon");
    instead = fail(ErrorCode::permission_denied, "not for you");
    EXPECT_EQ(json("status", ExitStatus::refused)["error"]["code"].text(), "permission_denied");
}

TEST_F(Weftctl, ATenantsNameStaysText) {
    publish(test::two_leaves("evil\x1b]0;\a\r\"{}"));
    sweep();
    for (const char* line : {"nodes", "links", "focus", "counters 20"}) {
        EXPECT_THAT(run(line).out, HasSubstr("evil\\x1b]0;\\x07\\x0d\"{}")) << line;
        EXPECT_FALSE(json(line).fields().empty());
    }
}

TEST_F(Weftctl, GroupsAndFocusTakeAHostList) {
    sweep({{"gpu10", xmit_bytes, 62'500'000'000}, {"leaf1:1", rcv_switch_relay_errors, 120}});
    EXPECT_THAT(run("group list").out, ContainsRegex("hosts +2 +12.5% +50.0% +routing\n"));
    EXPECT_THAT(run("group info --hosts gpu[9-10]").out, HasSubstr("Not in this image: gpu9\n"));
    EXPECT_THAT(run("group nodes SWs --name leaf1").out, ContainsRegex("leaf1 +switch +1 +0x0+400 +0-1,3\n"));
    EXPECT_THAT(run("focus --by routing --hosts gpu2").out,
                ContainsRegex("leaf1:1 +1 +gpu2 mlx5_0 +12 +4xEDR +120 "));
    EXPECT_THAT(run("focus --by routing --hosts gpu10").out, HasSubstr("No link had unroutable packets."));
    EXPECT_THAT(run("focus --by bubble").out, HasSubstr("do not count bubbles"));
    EXPECT_THAT(run("group info host").err, HasSubstr("did you mean"));
    for (const char* line :
         {"image", "group info", "group ports", "group links", "vf list", "focus --lowest"}) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, ExitStatus::done) << line;
        EXPECT_THAT(split(outcome.out, '\n'), testing::Each(testing::SizeIs(testing::Le(80)))) << outcome.out;
    }
}

TEST_F(Weftctl, HelpAndTablesFitEightyColumns) {
    sweep({{"gpu10", xmit_bytes, 62'500'000'000},
           {"gpu10", symbol_errors, 9},
           {"gpu10", xmit_wait, 1'000'000}});
    std::vector<std::string> lines{"--help", "status",      "nodes",         "links",
                                   "focus",  "counters 20", "freeze create", "freeze list"};
    for (const Command& command : all_commands()) lines.push_back(fmt::format("{} --help", command.name));
    for (const std::string& line : lines) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, ExitStatus::done) << line;
        EXPECT_THAT(split(outcome.out, '\n'), testing::Each(testing::SizeIs(testing::Le(80)))) << outcome.out;
    }
}

}  // namespace
}  // namespace weft::ctl
