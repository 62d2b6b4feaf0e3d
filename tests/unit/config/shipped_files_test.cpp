// The files that ship with Weft. Those that repeat the table of settings are made from it.
#include <cstdlib>
#include <fstream>
#include <regex>

#include "base/file.hpp"
#include "config/policy_file.hpp"
#include "config/setting_table.hpp"
#include "config/settings_file.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

using test::contents_of;

void expect_current(const char* file, const std::string& wanted) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the test has one thread
    if (std::getenv("WEFT_REWRITE")) std::ofstream{file} << wanted;
    EXPECT_EQ(contents_of(file), wanted) << file << " is stale; run this test with WEFT_REWRITE=1";
}

std::string default_of(const Setting& row) {
    const std::string shown = row.value.show(Settings{});
    return shown.empty() ? "\"\"" : shown;
}

std::string reference_table() {
    std::string table = "| Key | Default | Values | Takes effect | Meaning |\n|---|---|---|---|---|\n";
    for (const Setting& row : setting_table()) {
        table += fmt::format("| `{}` | `{}` | {} | {} | {} |\n", row.key, default_of(row), row.value.accepted,
                             row.takes_effect == TakesEffect::on_reload ? "reload" : "restart", row.meaning);
    }
    return table;
}

std::string commented_sections() {
    std::string text;
    std::string_view previous;
    for (const Setting& row : setting_table()) {
        const std::string_view section = row.key.substr(0, row.key.find('.'));
        if (std::exchange(previous, section) != section) text += fmt::format("\n{}:", section);
        text += fmt::format("\n  # {}\n  # {}\n  #{}: {}\n", row.meaning, row.values_in_words(),
                            row.key.substr(section.size() + 1), default_of(row));
    }
    return text;
}

TEST(ShippedFiles, SettingsPageIsCurrent) {
    constexpr std::string_view start = "<!-- generated -->\n";
    const std::string page = contents_of("docs/settings.md");
    expect_current("docs/settings.md", page.substr(0, page.find(start) + start.size()) + reference_table() +
                                           page.substr(page.find("<!-- end -->")));
}

TEST(ShippedFiles, SettingsFileIsCurrent) {
    const std::string file = contents_of("config/weft.yaml");
    expect_current("config/weft.yaml", file.substr(0, file.find("\n\n") + 1) + commented_sections());
}

TEST(ShippedFiles, SettingsAreTheDefaultsWithOrWithoutTheirHashes) {
    EXPECT_EQ(load_settings({.default_folder = "config"}), Settings{});

    const test::ScratchFolder folder;
    const std::string bare = std::regex_replace(contents_of("config/weft.yaml"), std::regex{"#(\\w)"}, "$1");
    ASSERT_THAT(bare, testing::HasSubstr("\n  priority: 0\n"));
    EXPECT_EQ(load_settings({.settings_file = folder.write("weft.yaml", bare)}), Settings{});
}

TEST(ShippedFiles, PolicyIsOneOpenPartitionWithIpoib) {
    const Partition open{.name = "default",
                         .pkey = default_partition,
                         .members = {{Keyword::all, Membership::full}},
                         .ipoib = Ipoib{}};
    EXPECT_EQ(load_policy("config/partitions.yaml"), Policy{{open}});
}

TEST(ShippedFiles, PolicyExamplesAreValid) {
    const std::string bare =
        std::regex_replace(contents_of("config/partitions.yaml"), std::regex{"\n  # ([- ] )"}, "\n  $1");
    const Result<Policy> policy = parse_policy(bare, "partitions.yaml");
    ASSERT_THAT(policy, test::Succeeds());
    EXPECT_EQ(policy->partitions.size(), 3);
}

}  // namespace
}  // namespace weft::config
