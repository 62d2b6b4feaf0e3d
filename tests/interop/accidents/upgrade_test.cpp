// A state folder of schema 4 opens whole. Weft 0.1.0 wrote schema_4/state.db on this site's fabric, with
// schema_4/partitions.yaml and these commands, and was then stopped. Never write it with a later version.
//
//   partition pin store 0x0002c90300000081                      the port of h8
//   partition remove red h4
//   partition add blue h4
//   partition add yellow h4                                     refused
//   partition delete grey
//   partition create green --pkey 0x30 --full h1 --limited h3
//   partition remove blue 0x0002c90300000061                    the port of h6
//   link drain leaf1:5
//   link disable leaf2:6
//   partition export > exported.yaml
#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr const char* limited_blue = "0x0020";
constexpr const char* limited_green = "0x0030";
constexpr const char* grey = "0x8040";

std::string schema_4(const std::string& name) {
    return bytes_of(std::filesystem::path{WEFT_SCHEMA_4} / name);
}

// Of each object in the list, these fields in one line.
Words lines_of(const Json& list, const Words& fields) {
    Words lines;
    for (const Json& each : list) {
        std::string line;
        for (const std::string& field : fields) {
            const Json& value = each.at(field);
            line +=
                (line.empty() ? "" : " | ") + (value.is_string() ? value.get<std::string>() : value.dump());
        }
        lines.push_back(line);
    }
    return lines;
}

class Schema4 : public Site {
protected:
    Schema4() {
        master.write_policy(schema_4("partitions.yaml"));
        master.home().write("state/state.db", schema_4("state.db"));
    }

    // Leaves the ports as the old daemon did: with its policy, and no M_Keys.
    void configure_the_fabric_as_before() {
        Weftd before{fabric.environment("h2")};
        std::string exported = schema_4("exported.yaml");
        before.write_policy(exported.replace(exported.find("store"), 5, "h8"));
        before.start({"--set", "protection.m_keys=false"});
        EXPECT_THAT(before.control({"link", "disable", "leaf2:6"}), ExitsWith(0));
        before.stop();
    }

    void upgrade() {
        configure_the_fabric_as_before();
        keys.start();
        master.start();
        EXPECT_TRUE(becomes_healthy(master));
    }

    void expect_undo_to_give(const std::map<std::string, Keys>& changed) {
        for (const auto& [host, tenant_keys] : changed) keys.expect(host, tenant_keys);
        EXPECT_THAT(master.control({"undo"}), ExitsWith(0));
        EXPECT_THAT(keys.differences(), IsEmpty());
    }
};

TEST_F(Schema4, KeepsThePolicyAndItsEdits) {
    upgrade();
    EXPECT_THAT(master.control({"reload"}), ExitsWith(0));

    EXPECT_EQ(master.control({"partition", "export"}).output, schema_4("exported.yaml"));
    Json list = master.ask({"partition", "list"});
    ASSERT_THAT(lines_of(list["partitions"], {"name", "source", "removed"}),
                ElementsAre(R"(red | files | ["h4"])", R"(blue | files | ["0x0002c90300000061"])",
                            "green | api | []", "default | implied | []"));
    EXPECT_THAT(lines_of(list["partitions"][1]["added"], {"member", "membership"}), ElementsAre("h4 | full"));
    EXPECT_THAT(lines_of(list["deleted"], {"name", "pkey"}), ElementsAre("grey | 0x0040"));
}

TEST_F(Schema4, KeepsTheAuditTrail) {
    upgrade();

    Json trail = master.ask({"partition", "audit"});
    Json& entries = trail["entries"];
    ASSERT_GE(entries.size(), 8U);
    entries.erase(entries.begin(), entries.end() - 8);  // the upgrade may add its own
    EXPECT_THAT(
        lines_of(entries, {"revision", "who", "what"}),
        ElementsAre("7 | root | remove 0x0002c90300000061 from blue",
                    "6 | root | create green with h1 (full) and h3 (limited)", "5 | root | delete grey",
                    "null | root | add h4 (full) to yellow", "4 | root | add h4 (full) to blue",
                    "3 | root | remove h4 from red", "2 | root | pin store to 0x0002c90300000081",
                    "1 | weftd | read the policy files"));
    EXPECT_THAT(entries[3]["refusal"].dump(), testing::HasSubstr("yellow"));
    EXPECT_EQ(entries[0]["time"], "2026-12-30T05:57:14.548Z");
}

TEST_F(Schema4, UndoesTheEarlierRevisions) {
    upgrade();

    expect_undo_to_give({{"h6", {blue}}});
    expect_undo_to_give({{"h1", {}}, {"h3", {red}}});
    expect_undo_to_give({{"h7", {grey}}});
    expect_undo_to_give({{"h4", {}}});
    expect_undo_to_give({{"h4", {red}}});
}

TEST_F(Schema4, KeepsThePins) {
    configure_the_fabric_as_before();
    keys.console(R"(Rename "h3" away)");
    keys.console(R"(Rename "h6" h3)");
    keys.console(R"(Rename "h7" store)");
    keys.start();

    master.start();
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_THAT(master.control({"verify"}), ExitsWith(0));
    EXPECT_EQ(keys.tenant_keys("h3"), (Keys{red, limited_green}));
    EXPECT_EQ(keys.tenant_keys("h8"), Keys{limited_blue});
}

TEST_F(Schema4, BringsUpABlankFabricWithItsKeysAndLinkHolds) {
    master.start();
    EXPECT_TRUE(becomes_healthy(master));

    const std::map<std::string, Keys> expected{
        {"h1", {green}}, {"h3", {red, limited_green}}, {"h4", {blue}}, {"h5", {blue}}, {"h6", {}},
        {"h7", {}},      {"h8", {limited_blue}}};
    for (const auto& [host, tenant_keys] : expected) EXPECT_EQ(keys.tenant_keys(host), tenant_keys) << host;
    EXPECT_THAT(lines_of(master.ask({"link", "list"})["holds"], {"name", "hold", "requested_by", "in_use"}),
                UnorderedElementsAre("leaf1:5 - spine1:1 | drained | root | false",
                                     "leaf2:6 - spine2:2 | disabled | root | false"));
    const std::size_t ends_up = 2 * (fabric.wiring().cable_count() - 1);
    EXPECT_TRUE(eventually([&] { return fabric.link_states()["Active"] == ends_up; }, soon));
}

}  // namespace
}  // namespace weft::test
