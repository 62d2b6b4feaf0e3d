#include "config/port_groups.hpp"

#include "config/settings_file.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

Result<Settings> load_groups(const std::string& text) {
    const test::ScratchFolder folder;
    return load_settings({.settings_file = folder.write("weft.yaml", text)});
}

TEST(PortGroups, AreReadInOrderFromListsOrLines) {
    const Settings settings =
        load_groups(
            "\xef\xbb\xbfgroups:\r\n  storage: [\"OSS[1-2]\", \"MDS*\", 0x0002c90300000021]\r\n\r\n"
            "  rack1: gpu1, leaf1\r\n  spare:\r\n")
            .value();
    const std::vector<PortGroup> expected{
        {"storage", {{HostName{"oss1"}, HostName{"oss2"}, Guid{0x0002c90300000021}}, {"mds*"}}},
        {"rack1", {{HostName{"gpu1"}, HostName{"leaf1"}}}},
        {"spare"}};
    EXPECT_EQ(settings.groups, expected);
}

TEST(PortGroups, AreRefusedWithThePlaceAndTheCause) {
    const auto refused = [](const char* words) {
        return test::FailsWith(ErrorCode::invalid_argument, words);
    };
    EXPECT_THAT(load_groups("groups:\n  HFIs: [a]\n"), refused(":2:3: \"HFIs\" is the name of a built-in"));
    EXPECT_THAT(load_groups("groups: {a: x, A: y}"), refused("letter case"));
    EXPECT_THAT(load_groups("groups: {a/b: x}"), refused("not a group's name"));
    EXPECT_THAT(load_groups("groups: {a: \"gpu[01-16]*\"}"), refused("no brackets"));
    EXPECT_THAT(load_groups("groups: [a]"), refused("is a section"));
    EXPECT_THAT(load_groups("group: {a: x}"), refused("did you mean \"groups\""));
    EXPECT_THAT(load_groups("groups: {a: \"n[1-2000000]\"}"), refused("too many"));
}

}  // namespace
}  // namespace weft::config
