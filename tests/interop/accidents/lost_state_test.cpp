// The state is lost, old or damaged after changes through the API.
#include <csignal>

#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Not;

class LostState : public Site {
protected:
    void change_tenants() {
        move_h4_to_blue();
        create_green_with_h8();
    }

    std::string database() const { return bytes_of(master.state_folder / "state.db"); }
    void write_database(const std::string& bytes) const { master.home().write("state/state.db", bytes); }

    // The two texts differ in one bit.
    void flip_bit(const std::string& text, const std::string& flipped) const {
        std::string bytes = database();
        ASSERT_NE(bytes.find(text), std::string::npos);
        for (auto at = bytes.find(text); at != std::string::npos; at = bytes.find(text, at))
            bytes.replace(at, text.size(), flipped);
        write_database(bytes);
    }

    void start_and_expect_hold(const Words& flags = {}) {
        master.launch(flags);
        ASSERT_TRUE(holds(master));
        EXPECT_THAT(master.control({"reload"}), ExitsWith(1));
        EXPECT_THAT(master.control({"partition", "add", "red", "h1"}), ExitsWith(1));
        master.control({"verify"});  // which must mend nothing
        EXPECT_TRUE(holds(master));
        EXPECT_THAT(keys.differences(), testing::IsEmpty());
    }

    void start_on_hold_with_an_empty_database() {
        bring_up();
        change_tenants();
        master.stop();
        write_database("");
        start_and_expect_hold();
    }
};

TEST_F(LostState, ALostFolderLeadsToAHold) {
    bring_up();
    change_tenants();
    master.stop();
    remove_all(master.state_folder);

    ASSERT_NO_FATAL_FAILURE(start_and_expect_hold());
    EXPECT_TRUE(reports_problem(master, "m_key_unknown"));
}

TEST_F(LostState, ALostFolderIsMadeGoodFromThePortsOnceTheLeasesEnd) {
    const Words short_lease{"--set", "protection.m_key_lease=2s", "--set", "sm.poll_interval=250ms"};
    bring_up(short_lease);
    change_tenants();
    master.stop();
    remove_all(master.state_folder);
    ASSERT_NO_FATAL_FAILURE(start_and_expect_hold(short_lease));

    EXPECT_TRUE(eventually([&] { return !message_of(master, "m_key_unknown"); }, soon));
    EXPECT_TRUE(holds(master));
    EXPECT_THAT(master.control({"accept", "ports"}), ExitsWith(0));
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_TRUE(has_m_key("leaf2"));
}

TEST_F(LostState, ADeletedDatabaseLeadsToAHold) {
    bring_up();
    change_tenants();
    master.stop();
    remove(master.state_folder / "state.db");

    start_and_expect_hold();
    EXPECT_EQ(message_of(master, "m_key_unknown"), std::nullopt) << "the secret is still there";
}

TEST_F(LostState, AnEmptyDatabaseLeadsToAHoldThatOutlastsARestart) {
    ASSERT_NO_FATAL_FAILURE(start_on_hold_with_an_empty_database());

    master.stop();
    start_and_expect_hold();
}

TEST_F(LostState, ADatabaseThatIsCutShortLeadsToAHold) {
    bring_up();
    change_tenants();
    master.stop();
    const std::string whole = database();
    write_database(whole.substr(0, whole.size() / 2));

    start_and_expect_hold();
}

TEST_F(LostState, ALiveCopyFromBeforeTheChangesLeadsToAHold) {
    bring_up();
    const std::string copy = database();
    change_tenants();
    master.stop();
    write_database(copy);

    start_and_expect_hold();
}

TEST_F(LostState, ALiveCopyFromAfterTheChangesIsWhole) {
    bring_up();
    change_tenants();
    const std::string copy = database();
    master.stop();
    write_database(copy);

    master.start();
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_THAT(partitions_of(master), Contains("green"));
}

TEST_F(LostState, ABitThatFlipsInAStoredGuidLeadsToAHold) {
    bring_up();
    keys.expect("h3", {red, green});
    ASSERT_THAT(master.control({"partition", "create", "green", "--pkey", "0x30", "--full", guid("h3")}),
                ExitsWith(0));
    master.stop();
    ASSERT_NO_FATAL_FAILURE(flip_bit("[" + guid("h3"), "[" + guid("h1")));

    start_and_expect_hold();
}

TEST_F(LostState, ABitThatFlipsInAStoredNameLeadsToAHold) {
    bring_up();
    keys.expect("h3", {red, green});
    ASSERT_THAT(master.control({"partition", "create", "green", "--pkey", "0x30", "--full", "h3"}),
                ExitsWith(0));
    master.stop();
    ASSERT_NO_FATAL_FAILURE(flip_bit("[h3", "[h1"));

    start_and_expect_hold();
}

TEST_F(LostState, AManagerThatHoldsStillRunsTheFabricAndIgnoresSighup) {
    ASSERT_NO_FATAL_FAILURE(start_on_hold_with_an_empty_database());

    master.process().signal(SIGHUP);
    keys.console(R"(Reboot "spine1")");
    EXPECT_TRUE(fabric_is_up());
    EXPECT_THAT(on("h5", {"saquery", "--src-to-dst", lid("h5") + ":" + lid("h4")}),
                ExitsSaying(0, "PathRecord dump"));
    EXPECT_TRUE(holds(master));
}

TEST_F(LostState, AcceptingThePortsKeepsEveryTenant) {
    ASSERT_NO_FATAL_FAILURE(start_on_hold_with_an_empty_database());
    EXPECT_THAT(master.control({"accept", "ports", "--dry-run"}), ExitsWith(0));
    EXPECT_TRUE(holds(master));

    EXPECT_THAT(master.control({"accept", "ports"}), ExitsWith(0));
    EXPECT_TRUE(becomes_healthy(master));
    keys.expect("h1", {red});
    EXPECT_THAT(master.control({"partition", "add", "red", "h1"}), ExitsWith(0));

    master.stop();
    master.start();
    EXPECT_TRUE(becomes_healthy(master));
}

TEST_F(LostState, AcceptingTheFilesAppliesThem) {
    ASSERT_NO_FATAL_FAILURE(start_on_hold_with_an_empty_database());
    EXPECT_THAT(master.control({"accept", "files", "--dry-run"}),
                AllOf(ExitsWith(0), Says("h4"), Says("h8")));
    EXPECT_TRUE(holds(master));

    keys.expect("h4", {red});
    keys.expect("h8", {});
    EXPECT_THAT(master.control({"accept", "files"}), ExitsWith(0));
    EXPECT_THAT(keys.differences(), testing::IsEmpty());
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_THAT(partitions_of(master), Not(Contains("green")));
}

class Backup : public LostState {
protected:
    void lose_the_folder_and_restore() {
        master.stop();
        remove_all(master.state_folder);
        ASSERT_THAT(master.control({"restore", file, "--state-dir", master.state_folder}), ExitsWith(0));
    }

    std::filesystem::path file = elsewhere.path() / "weft.backup";
};

TEST_F(Backup, BringsBackThePolicyPinsHoldsAndAuditTrail) {
    bring_up();
    change_tenants();
    keys.expect("h1", {red});
    EXPECT_THAT(master.control({"partition", "pin", "store", guid("h1")}), ExitsWith(0));
    EXPECT_THAT(master.control({"partition", "add", "red", "store"}), ExitsWith(0));
    EXPECT_THAT(master.control({"link", "drain", "leaf1:5"}), ExitsWith(0));
    const std::string exported = master.control({"partition", "export"}).output;
    const Json link_holds = master.ask({"link", "list"});
    const Words audit_trail = audit_trail_of(master);

    ASSERT_THAT(master.control({"backup", file}), ExitsWith(0));
    ASSERT_NO_FATAL_FAILURE(lose_the_folder_and_restore());
    // Only the pins say which of these two is a member of red.
    keys.console(R"(Rename "h3" away)");
    keys.console(R"(Rename "h7" h3)");

    master.start();
    EXPECT_TRUE(reports_problem(master, "card_left_out"));
    keys.console(R"(Rename "h7" h7)");
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_EQ(master.control({"partition", "export"}).output, exported);
    EXPECT_EQ(master.ask({"link", "list"}), link_holds);
    EXPECT_THAT(audit_trail_of(master), testing::IsSupersetOf(audit_trail));
}

TEST_F(Backup, ThatIsOutOfDateLeadsToAHold) {
    bring_up();
    ASSERT_THAT(master.control({"backup", file}), ExitsWith(0));
    change_tenants();
    ASSERT_NO_FATAL_FAILURE(lose_the_folder_and_restore());

    start_and_expect_hold();
}

}  // namespace
}  // namespace weft::test
