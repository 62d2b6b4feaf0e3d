#include <gmock/gmock.h>

#include "archive/archive.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "support/scratch.hpp"
#include "unit/admin/rig.hpp"
#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::ctl {
namespace {

// The real commands and API over a real history. In sweep N, counted from 1, gpu10 sends N gigabytes.
struct WeftctlHistory : testing::Test, test::AdminRig {
    WeftctlHistory() {
        history.subscribe([this](const history::ImagePtr& image) { disk.add(image); });
        for (std::uint64_t n = 1; n <= 36; ++n) {
            sweep({{"gpu10", history::Counter::xmit_bytes, n * gigabyte},
                   {"gpu10", history::Counter::symbol_errors, n == 5 ? 7U : 0U}});
        }
        loop.run_for(0s);
    }

    archive::CatalogPtr catalog() const override { return disk.catalog(); }

    Outcome run(std::string_view line) {
        std::vector<std::string> words;
        for (const std::string_view word : split(line, ' ')) words.emplace_back(word);
        return run_command_line(all_commands(), words,
                                [&](const auto&, const auto& request, Duration) {
                                    ++requests;
                                    return send(request);
                                },
                                {});
    }
    JsonValue json(const std::string& line) {
        return JsonValue::parse(run(line + " --json").out, 16).value();
    }
    std::string at(Duration time) const { return format_utc_time(manager.started + time); }
    std::uint64_t gigabytes_sent(const std::string& options) {
        return json("counters gpu10 --delta " + options)["counters"]["xmit_bytes"].count() / gigabyte;
    }

    static constexpr std::uint64_t gigabyte = 1'000'000'000;
    test::ScratchFolder folder;
    archive::Archive disk{loop, Log{}, folder.path() / "history", {.reserve = 0}};
    int requests = 0;
};

TEST_F(WeftctlHistory, SaysWhatIsKept) {
    const std::string text = run("history").out;
    EXPECT_THAT(text, testing::ContainsRegex(
                          "sweep +10 s +3 .* in memory\nfine +30 s +12 .* 6 min +1 d .*\ncoarse +5 min +1 "));
    EXPECT_THAT(split(text, '\n'), testing::Each(testing::SizeIs(testing::Le(80))));
}

TEST_F(WeftctlHistory, AQueryReachesOntoTheDiskAndSaysHowCoarseItIs) {
    EXPECT_EQ(gigabytes_sent("--image -2"), 34);
    EXPECT_EQ(gigabytes_sent("--image -3"), 31 + 32 + 33);
    EXPECT_EQ(gigabytes_sent("--image " + at(45s)), 4 + 5 + 6);
    EXPECT_EQ(gigabytes_sent("--from " + at(0s)), 36 * 37 / 2);

    const JsonValue range = json(fmt::format("counters gpu10 --from {} --to {}", at(35s), at(70s)));
    EXPECT_EQ(range["image_start"].text(), at(30s));
    EXPECT_EQ(range["image_end"].text(), at(90s));
    EXPECT_EQ(range["image_resolution_seconds"].number(), 30);
    EXPECT_EQ(gigabytes_sent(fmt::format("--image {}", range["image"].text())), 39);
}

TEST_F(WeftctlHistory, ARangeThatMakesNoSenseIsRefused) {
    EXPECT_THAT(run("counters gpu10 --to " + at(1min)).err, testing::HasSubstr("needs a start"));
    EXPECT_THAT(run("counters gpu10 --image -1 --from " + at(1min)).err, testing::HasSubstr("not both"));
    EXPECT_THAT(run(fmt::format("counters gpu10 --from {} --to {}", at(2min), at(1min))).err,
                testing::HasSubstr("must be before"));
    EXPECT_THAT(run("history series gpu10 --counter xmit_byte").err,
                testing::HasSubstr("did you mean \"xmit_bytes\""));
}

TEST_F(WeftctlHistory, AFreezeMovesBetweenDiskAndMemoryAndSurvivesAFailedMove) {
    const std::string first{json("freeze create --image " + at(5s))["id"].text()};
    EXPECT_EQ(json("freeze renew " + first)["id"].text(), first);
    EXPECT_EQ(run(fmt::format("freeze move {} --image {}", first, at(-1h))).status, ExitStatus::refused);
    EXPECT_EQ(gigabytes_sent("--image " + first), 1 + 2 + 3);

    const std::string second{json("freeze move " + first + " --image live")["id"].text()};
    const std::string third{json("freeze move " + second + " --image -3")["id"].text()};
    EXPECT_EQ(gigabytes_sent("--image " + third), 31 + 32 + 33);
    EXPECT_EQ(run("freeze release " + third).status, ExitStatus::done);
    EXPECT_THAT(json("freeze list")["freezes"].items(), testing::IsEmpty());
}

TEST_F(WeftctlHistory, AFrozenRangeIsNotTakenForAnImageWithinIt) {
    const std::string id{json("freeze create --from " + at(0s))["id"].text()};
    EXPECT_EQ(gigabytes_sent("--image " + id), 36 * 37 / 2);
    EXPECT_EQ(gigabytes_sent("--image " + at(45s)), 4 + 5 + 6);
}

TEST_F(WeftctlHistory, ASeriesShowsTrafficAndTheErrorsThatOccurred) {
    const std::string text = run("history series gpu10").out;
    EXPECT_THAT(text, testing::ContainsRegex("xmit_bytes +▂.*█ +14.8 Gb/s +28.8 Gb/s"));
    EXPECT_THAT(text, testing::HasSubstr("symbol_errors    ▁█▁▁"));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("link_downs")));

    const JsonValue reply = json("history series gpu10 --counter XMIT_BYTES,qp1_dropped --tier coarse");
    const JsonValue& first = reply["points"].items().front();
    EXPECT_EQ(first["per_second"]["xmit_bytes"].number(), 1.55e9);
    EXPECT_TRUE(first["deltas"]["qp1_dropped"].is_null());
}

TEST_F(WeftctlHistory, ANameStaysTextInASpreadsheet) {
    publish(test::two_leaves("=1+2,\"x\""));
    sweep();
    EXPECT_THAT(run("history series 20 --csv --counter xmit_bytes").out,
                testing::StartsWith(
                    fmt::format("port,start,end,period_seconds,xmit_bytes,xmit_bytes_per_second,flags\n"
                                "\"'=1+2,\"\"x\"\"\",{},{},30,6000000000,200000000,\n",
                                at(0s), at(30s))));
}

TEST_F(WeftctlHistory, AnExportAnswersAsTheDaemonDoesWithoutIt) {
    const std::string file = folder.path() / "copy.db";
    ASSERT_EQ(run("history export " + file).status, ExitStatus::done);
    for (const std::string& query :
         {"counters gpu10 --image " + at(45s), fmt::format("focus --from {} --to {}", at(30s), at(5min)),
          "history series leaf10:1 --csv --to " + at(5min), std::string{"links"}}) {
        const Outcome expected = run(query);
        ASSERT_EQ(expected.status, ExitStatus::done) << expected.err;
        requests = 0;
        EXPECT_EQ(run(fmt::format("--history {} {}", file, query)).out, expected.out);
        EXPECT_EQ(requests, 0);
    }
    EXPECT_THAT(run("--history " + file + " reload").err, testing::HasSubstr("needs a daemon"));
    EXPECT_THAT(run("--history " + file + ".missing links").err, testing::HasSubstr("No such file"));
    EXPECT_THAT(run("--history README.md links").err, testing::HasSubstr("not a history"));
}

}  // namespace
}  // namespace weft::ctl
