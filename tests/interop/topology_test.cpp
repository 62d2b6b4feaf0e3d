// weftctl topology against the programs whose files it writes and reads.
#include <algorithm>

#include "base/text.hpp"
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

std::vector<std::string> sorted_records(const std::string& topology) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(topology, '\n')) {
        if (!line.empty() && !line.starts_with('#')) lines.emplace_back(line);
    }
    std::ranges::sort(lines);
    return lines;
}

TEST(TopologyFiles, WeftPrintsTheLinesThatIbnetdiscoverPrints) {
    const Ibsim ibsim{ring_of_switches(4)};
    Weftd weftd{ibsim.environment()};
    weftd.start();
    EXPECT_EQ(sorted_records(weftd.control({"topology"}).output),
              sorted_records(ibsim.tool({"ibnetdiscover"})));
}

TEST(TopologyFiles, IbsimAndTheSimulatorLoadWhatWeftPrints) {
    Weftd original;
    original.start({"--simulate"});
    const std::string text = original.control({"topology"}).output;
    const std::string file = original.home().write("saved.topo", text);

    const Ibsim ibsim{text};
    Weftd on_ibsim{ibsim.environment()};
    on_ibsim.start();
    EXPECT_THAT(on_ibsim.control({"topology", "diff", file}), ExitsSaying(0, "No difference"));

    Weftd simulated;
    simulated.start({"--simulate", file});
    EXPECT_EQ(simulated.control({"topology"}).output, text);
}

TEST(TopologyFiles, IbsimTakesNoNameForAnOption) {
    Weftd original;
    original.start({"--simulate",
                    original.home().write(
                        "odd.topo", "Ca 1 \"h\" # \"a\" w=99 #1 lid 7\"\n[1] \"s\"[1]\n\nSwitch 4 \"s\"\n")});
    const Ibsim ibsim{original.control({"topology"}).output};
    EXPECT_THAT(ibsim.tool({"ibnetdiscover"}), testing::HasSubstr(R"("a\x22 w\x3d99 #1 lid 7")"));
}

TEST(TopologyFiles, AFileFromIbnetdiscoverShowsTheCablePulledSince) {
    Ibsim ibsim{ring_of_switches(4)};
    Weftd weftd{ibsim.environment()};
    weftd.start();
    const std::string file = weftd.home().write("saved.topo", ibsim.tool({"ibnetdiscover", "-f", "-g"}));
    EXPECT_THAT(weftd.control({"topology", "diff", file}), ExitsWith(0));

    ibsim.console(R"(Unlink "s2"[2])");
    EXPECT_TRUE(eventually([&] { return weftd.control({"topology", "diff", file}).status == 1; }));
    const Json difference = weftd.ask({"topology", "diff", file});
    EXPECT_EQ(difference["same"], false);
    ASSERT_EQ(difference["links"].size(), 1) << difference;
    EXPECT_EQ(difference["links"][0]["change"], "missing");
}

TEST(TopologyFiles, SoDoTheListsOfPortsThatTheStockToolsPrint) {
    Ibsim ibsim{ring_of_switches(4)};
    Weftd weftd{ibsim.environment()};
    weftd.start();
    std::vector<std::string> files;
    for (const Words& tool : {Words{"ibnetdiscover", "-p"}, {"iblinkinfo"}, {"iblinkinfo", "-l", "-p"}}) {
        files.push_back(weftd.home().write(std::to_string(files.size()), "$ a prompt\n" + ibsim.tool(tool)));
        EXPECT_THAT(weftd.control({"topology", "diff", files.back()}), ExitsSaying(0, "No difference"));
    }
    const std::string whole = weftd.home().write("saved.topo", ibsim.tool({"ibnetdiscover"}));

    ibsim.console(R"(Unlink "s2")");
    EXPECT_TRUE(eventually([&] { return weftd.ask({"topology", "diff", whole})["nodes"].size() > 1; }));
    const Json wanted = weftd.ask({"topology", "diff", whole});
    for (const std::string& file : files) {
        const Json difference = weftd.ask({"topology", "diff", file});
        EXPECT_EQ(difference["links"].size(), wanted["links"].size()) << difference;
        EXPECT_EQ(difference["nodes"][0]["change"], "missing") << difference;
        EXPECT_EQ(difference["nodes"].size(), wanted["nodes"].size()) << difference;
    }
}

}  // namespace
}  // namespace weft::test
