// Edits of the policy files meet changes that were made through the API.
#include <csignal>

#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class AHostMovedTwice : public Site {
protected:
    void SetUp() override {
        bring_up();
        move_h4_to_blue();
        master.write_policy(
            "partitions:\n"
            "  - {name: red, pkey: 0x10, full: [h3]}\n"
            "  - {name: blue, pkey: 0x20, full: [h5, h6]}\n"
            "  - {name: green, pkey: 0x30, full: [h4]}\n");
    }
};

TEST_F(AHostMovedTwice, IsAConflictUntilTheReloadIsForced) {
    ASSERT_THAT(master.control({"reload"}), AllOf(ExitsWith(1), Says("h4"), Says("blue"), Says("green")));
    EXPECT_THAT(master.control({"reload"}), ExitsWith(1));
    EXPECT_THAT(partitions_of(master), Not(Contains("green")));

    keys.expect("h4", {green});
    EXPECT_THAT(master.control({"reload", "--force"}), ExitsWith(0));
    EXPECT_THAT(keys.differences(), testing::IsEmpty());
    EXPECT_TRUE(becomes_healthy(master));
}

TEST_F(AHostMovedTwice, StaysWhereItIsAtSighup) {
    master.process().signal(SIGHUP);
    EXPECT_TRUE(reports_problem(master, "policy_refused"));
}

TEST_F(AHostMovedTwice, StaysWhereItIsAtARestart) {
    master.stop();
    master.start();
    EXPECT_TRUE(reports_problem(master, "policy_refused"));
    EXPECT_TRUE(fabric_is_up());
}

class FilesAndApi : public Site {};

TEST_F(FilesAndApi, AKeyThatTheApiFreedAndTheFilesReuseIsAConflictUntilTheReloadIsForced) {
    bring_up();
    for (const char* host : {"h5", "h6"}) keys.expect(host, {});
    ASSERT_THAT(master.control({"partition", "delete", "blue"}), ExitsWith(0));
    master.write_policy(
        "partitions:\n"
        "  - {name: red, pkey: 0x10, full: [h3, h4]}\n"
        "  - {name: yellow, pkey: 0x20, full: [h1, h8]}\n");

    ASSERT_THAT(master.control({"reload"}),
                AllOf(ExitsWith(1), Says("0x0*20"), Says("blue"), Says("yellow")));

    for (const char* host : {"h1", "h8"}) keys.expect(host, {"0x8020"});
    EXPECT_THAT(master.control({"reload", "--force"}), ExitsWith(0));
    EXPECT_THAT(partitions_of(master), AllOf(Contains("yellow"), Not(Contains("blue"))));
}

TEST_F(FilesAndApi, AKeyThatBothGiveToANewPartitionIsAConflict) {
    bring_up();
    create_green_with_h8();
    master.write_policy(policy + std::string{"  - {name: yellow, pkey: 0x30, full: [h1]}\n"});

    EXPECT_THAT(master.control({"reload"}),
                AllOf(ExitsWith(1), Says("0x0*30"), Says("green"), Says("yellow")));
}

TEST_F(FilesAndApi, AnEditOfOtherHostsIsAppliedAndAudited) {
    bring_up();
    move_h4_to_blue();
    master.write_policy(
        "partitions:\n"
        "  - {name: red, pkey: 0x10, full: [h1, h3, h4]}\n"
        "  - {name: blue, pkey: 0x20, full: [h5]}\n");

    keys.expect("h1", {red});
    keys.expect("h6", {});
    EXPECT_THAT(master.control({"reload"}), ExitsWith(0));
    EXPECT_THAT(keys.differences(), testing::IsEmpty());
    EXPECT_THAT(audit_trail_of(master).at(0), AllOf(HasSubstr("h1"), HasSubstr("h6"), Not(HasSubstr("h5"))));
}

TEST_F(FilesAndApi, AResetShowsWhatItWouldChangeAndNeedsConfirming) {
    bring_up();
    move_h4_to_blue();
    create_green_with_h8();

    ASSERT_THAT(master.control({"partition", "reset"}),
                AllOf(ExitsWith(1), Says("h4"), Says("red"), Says("green")));

    keys.expect("h4", {red});
    keys.expect("h8", {});
    EXPECT_THAT(master.control({"partition", "reset", "--yes"}), ExitsWith(0));
}

TEST_F(FilesAndApi, AnExportOverTheMainFileReloadsBesideDropIns) {
    master.home().write("partitions.d/grey.yaml", "partitions: [{name: grey, pkey: 0x40, full: [h1, h7]}]");
    bring_up();
    ASSERT_EQ(keys.tenant_keys("h1"), Keys{"0x8040"});
    move_h4_to_blue();
    create_green_with_h8();
    keys.expect("h7", {});
    ASSERT_THAT(master.control({"partition", "remove", "grey", "h7"}), ExitsWith(0));

    master.write_policy(master.control({"partition", "export"}).output);
    ASSERT_THAT(master.control({"reload"}), ExitsWith(0));
    EXPECT_TRUE(becomes_healthy(master));

    master.stop();
    master.start();
    EXPECT_TRUE(becomes_healthy(master));
}

}  // namespace
}  // namespace weft::test
