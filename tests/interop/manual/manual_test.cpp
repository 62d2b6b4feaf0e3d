// The examples in the manual work as they are printed.
#include <regex>

#include <wordexp.h>

#include "base/text.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"
#include "weftctl/command_line.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::test {
namespace {

// These need more than one simulated manager has, and tests of their own run them. Here they are only parsed.
constexpr const char* needs_more = R"(weftctl (probe|ports|top|handover|import-opensm|m-key)\b)";

// A daemon that has just started has no last night, and no socket in /run.
const std::vector<std::pair<const char*, const char*>> stand_ins{
    {R"(--from \d\d:\d\d --to \d\d:\d\d)", "--from '1h ago'"},
    {R"(--image "\d+[dh] ago")", "--image live"},
    {"/run/weft/admin.sock", "$$WEFT_SOCKET"},
    {"curl ", "curl --silent --fail "},
    {"sudo ", ""},
};

struct Example {
    std::string language;
    std::string text;
};

std::vector<Example> examples_in(const std::filesystem::path& page) {
    std::vector<Example> examples;
    bool is_inside = false;
    const std::string text = read_text_file(page, 1 << 20).value();
    for (const std::string_view line : split(text, '\n')) {
        if (trim(line).starts_with("```")) {
            is_inside = !is_inside;
            if (is_inside) examples.push_back({std::string{trim(line).substr(3)}});
        } else if (is_inside) {
            examples.back().text += std::string{line} + '\n';
        }
    }
    return examples;
}

// The lines that ask the daemon something.
Words commands_in(const Example& example) {
    const std::regex command{R"(^\s*(?:\$ )?((?:sudo |\w+=\$\()?(?:weftctl|curl --unix-socket) .*))"};
    Words commands;
    for (const std::string_view view : split(example.text, '\n')) {
        const std::string line{view};
        const bool is_typed =
            example.language == "sh" || (example.language == "console" && line.starts_with("$ "));
        if (std::smatch match; is_typed && std::regex_match(line, match, command))
            commands.push_back(match[1]);
    }
    return commands;
}

void expect_parsed(const std::string& line) {
    wordexp_t expanded{};
    const std::string bare = std::regex_replace(line, std::regex{"^(sudo )?weftctl | +[#|>].*"}, "");
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
    ASSERT_EQ(::wordexp(bare.c_str(), &expanded, WRDE_NOCMD), 0) << line;
    const Words words{expanded.we_wordv, expanded.we_wordv + expanded.we_wordc};
    ::wordfree(&expanded);
    ctl::Commands commands = ctl::all_commands();
    for (ctl::Command& command : commands)
        command.action = [](const auto& /*invocation*/, const auto& /*send*/) { return ctl::Outcome{}; };
    EXPECT_EQ(ctl::run_command_line(commands, words, nullptr, {}).err, "") << line;
}

// An unhealthy fabric, two ports that cannot talk and a difference are answers, with nothing on standard
// error.
std::string script_for(const Example& example) {
    std::string script;
    for (std::string line : commands_in(example)) {
        if (std::regex_search(line, std::regex{needs_more})) {
            expect_parsed(line);
            continue;
        }
        for (const auto& [printed, typed] : stand_ins)
            line = std::regex_replace(line, std::regex{printed}, typed);
        script += line + "\n(($? <= 1)) || echo \"line $LINENO failed\" >&2\n";
    }
    return script;
}

std::string with_single_spaces(std::string_view text) {
    return std::regex_replace(std::string{text}, std::regex{" +"}, " ");
}

void expect_same_headings(const Example& example, const std::string& output) {
    for (const std::string_view line : split(example.text, '\n')) {
        if (std::regex_match(line.begin(), line.end(), std::regex{"[A-Z_]+( +[A-Z_/]+){2,}"})) {
            EXPECT_THAT(with_single_spaces(output), testing::HasSubstr(with_single_spaces(line)));
        }
    }
}

class ManualPage : public testing::TestWithParam<std::string> {
protected:
    void start_daemon() {
        const std::string policy = read_text_file("examples/two-tenants.yaml", 1 << 20).value();
        weftd.write_policy(policy);
        weftd.home().write("new.yaml", policy);
        weftd.home().write("weft.yaml",
                           "groups: {storage: ['storage*']}\n"
                           "counters: {interval: 100ms}\n"
                           "congestion_control: {enabled: true, log_interval: 100ms}\n");
        weftd.start({"--simulate"});
        ASSERT_TRUE(eventually([&] { return weftd.control({"image", "--image", "-6"}).status == 0; }));
        ASSERT_TRUE(eventually([&] { return weftd.ask({"congestion"})["total"] > 0; }));
    }

    Outcome run_script(const std::string& script) const {
        return run({{"bash", "--norc", "-c", "PATH=" WEFT_PROGRAMS ":$PATH\n" + script},
                    weftd.home().path(),
                    {{"WEFT_SOCKET", weftd.socket}}});
    }

    // From a fabric with no policy. Every command succeeds, and prints what the page shows.
    void follow_as_printed(const std::string& topology) {
        weftd.start({"--simulate", std::filesystem::absolute(topology)});
        std::size_t commands = 0;
        for (const Example& example : examples_in(GetParam())) {
            if (example.language != "console") continue;
            std::string session;
            for (const std::string& command : commands_in(example)) {
                const Outcome outcome = run_script(command);
                EXPECT_THAT(outcome, ExitsWith(0)) << command;
                session += fmt::format("$ {}\n{}", command, outcome.output);
                ++commands;
            }
            EXPECT_EQ(session, example.text);
        }
        EXPECT_GT(commands, 0);
    }

    Weftd weftd;
};

TEST_P(ManualPage, CommandsWorkOnTheSimulatedFabric) {
    if (GetParam().ends_with("/gpu-cloud.md")) {
        follow_as_printed("examples/gpu-cloud.topo");
        return;
    }
    bool has_started = false;
    for (const Example& example : examples_in(GetParam())) {
        const std::string script = script_for(example);
        if (script.empty()) continue;
        if (!std::exchange(has_started, true)) start_daemon();
        const Outcome outcome = run_script(script);
        // The secret alone goes to standard output.
        EXPECT_EQ(std::regex_replace(outcome.errors, std::regex{"Made the \\w+ token .*\n"}, ""), "")
            << script;
        expect_same_headings(example, outcome.output);
    }
}

TEST_P(ManualPage, SettingsAndPoliciesAreValid) {
    const auto secrets = weftd.home().write("keys.yaml", "shared_secret: one-for-the-manual\n");
    std::filesystem::permissions(secrets, std::filesystem::perms::owner_read);
    for (const Example& example : examples_in(GetParam())) {
        if (example.language != "yaml" || example.text.starts_with("# prometheus.yml")) continue;
        const bool is_policy = std::regex_search(example.text, std::regex{"(^|\n)partitions:"});
        const Words check{"weftd", "--check", "--secrets", secrets, is_policy ? "--partitions" : "--config"};
        EXPECT_THAT(run({check + Words{weftd.home().write("example.yaml", example.text)}, "/"}), ExitsWith(0))
            << example.text;
    }
}

Words manual_pages() {
    Words pages{WEFT_SOURCE "/README.md"};
    for (const auto& entry : std::filesystem::recursive_directory_iterator{WEFT_SOURCE "/docs"}) {
        if (entry.path().extension() == ".md") pages.push_back(entry.path());
    }
    std::ranges::sort(pages);
    return pages;
}

INSTANTIATE_TEST_SUITE_P(Each, ManualPage, testing::ValuesIn(manual_pages()), [](const auto& page) {
    return std::regex_replace(std::filesystem::path{page.param}.stem().native(), std::regex{"-"}, "_");
});

}  // namespace
}  // namespace weft::test
