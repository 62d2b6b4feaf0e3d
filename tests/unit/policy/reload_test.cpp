#include "policy/reload.hpp"

#include "policies.hpp"

namespace weft::policy {
namespace {

class Reloading : public testing::Test {
protected:
    // The members afterwards, or the refusal.
    std::string reload(std::string_view partitions, bool files_win = false) const {
        const Result<Revision> next = on_new_base(revision, policy_of(partitions), files_win, hosts);
        return next ? members_in(*next) : next.error().message;
    }

    Revision revision = from_files("{name: a, pkey: 0x10, full: [n1, n2]}, {name: b, pkey: 0x20}");
};

TEST_F(Reloading, KeepsTheEditsOfOtherHosts) {
    take_out(revision, "n1", "a");
    add(revision, "n1", "b");
    EXPECT_EQ(reload("{name: a, pkey: 0x10, full: [n1, n3]}, {name: b, pkey: 0x20}"), "a: n3; b: n1");
}

TEST_F(Reloading, KeepsAHostOutOfAKeywordThatTheApiAdded) {
    const config::Member everyone{config::Keyword::all, config::Membership::full};
    change_members(revision, partition_in(revision, "b"), {&everyone, 1}, {}, hosts);
    take_out(revision, "n1", "b");
    EXPECT_EQ(reload("{name: a, pkey: 0x10, full: [n2]}, {name: b, pkey: 0x20}"), "a: n2; b: n2 n3");
}

TEST_F(Reloading, IsNotNeededToForgetTheGuidsOfPodsThatCameAndWent) {
    take_out(revision, "n1", "a");
    for (unsigned pod = 1000; pod < 2200; ++pod) {
        const config::Member member{Guid{pod}, config::Membership::full};
        change_members(revision, revision.base.partitions[0], {&member, 1}, {}, hosts);
        change_members(revision, revision.base.partitions[0], {}, {&member.ports, 1}, hosts);
    }
    EXPECT_EQ(revision.edits.amended.partitions[0].except.size(), 1025);
    EXPECT_EQ(members_in(revision), "a: n2; b:");
}

TEST_F(Reloading, RefusesToMoveAHostThatTheApiHasMovedElsewhere) {
    take_out(revision, "n1", "a");
    add(revision, "n1", "b");
    const std::string files =
        "{name: a, pkey: 0x10, full: [n2]}, {name: b, pkey: 0x20}, {name: c, pkey: 0x30, full: [n1]}";
    EXPECT_THAT(reload(files),
                testing::HasSubstr("the API added n1 to b, and the files now add n1 (full) to c"));
    EXPECT_EQ(reload(files, true), "a: n2; b:; c: n1");
}

TEST_F(Reloading, ByForceBringsNoHostBackIntoAPartitionThatTheFilesHaveNotChanged) {
    take_out(revision, "n1", "a");
    add(revision, "n1", "b");
    EXPECT_EQ(
        reload(
            "{name: a, pkey: 0x10, full: [n1, n2]}, {name: b, pkey: 0x20}, {name: c, pkey: 0x30, full: [n1]}",
            true),
        "a: n2; b:; c: n1");
}

TEST_F(Reloading, RefusesToGiveTheKeyOfADeletedPartitionToANewOne) {
    delete_partition(revision, partition_in(revision, "a"));
    const std::string files = "{name: c, pkey: 0x10, full: [n3]}, {name: b, pkey: 0x20}";
    EXPECT_THAT(reload(files),
                testing::HasSubstr("the API deleted a (0x0010), and the files now rename a (0x0010) to c"));
    EXPECT_EQ(reload(files, true), "c: n3; b:");
}

TEST_F(Reloading, RefusesToDeleteAPartitionFromWhichTheApiHasRemovedAHost) {
    take_out(revision, "n1", "a");
    EXPECT_THAT(reload("{name: b, pkey: 0x20}"),
                testing::HasSubstr("the API changed the members of a (0x0010), and the files now delete a"));
}

TEST_F(Reloading, RefusesTheKeyOfAPartitionThatTheApiMade) {
    revision.edits.created = policy_of("{name: d, pkey: 0x30, full: [n3]}");
    EXPECT_THAT(reload("{name: a, pkey: 0x10, full: [n1, n2]}, {name: c, pkey: 0x30}"),
                testing::HasSubstr("the API created d (0x0030), and the files now create c (0x0030)"));
}

TEST_F(Reloading, FindsNoConflictInFilesThatSayWhatTheApiDid) {
    take_out(revision, "n1", "a");
    add(revision, "n1", "b");
    const Result<Revision> next = on_new_base(
        revision, policy_of("{name: a, pkey: 0x10, full: [n2]}, {name: b, pkey: 0x20, full: [n1]}"), false,
        hosts);
    EXPECT_TRUE(next.value().edits.empty());
}

}  // namespace
}  // namespace weft::policy
