#include "policy/merge.hpp"

#include "policies.hpp"

namespace weft::policy {
namespace {

class Merging : public testing::Test {
protected:
    Merged merged() const {
        return merge(winner, loser, diff(in_force(common), in_force(loser), hosts), hosts);
    }

    const Revision common = from_files("{name: a, pkey: 0x10, full: [n1, n2]}, {name: b, pkey: 0x20}");
    Revision winner = common;
    Revision loser = common;
};

TEST_F(Merging, AppliesTheRemovalsOfBothAndTheAdditionsOfTheWinner) {
    take_out(winner, "n1", "a");
    add(winner, "n1", "b");
    take_out(loser, "n2", "a");
    add(loser, "n2", "b");
    EXPECT_EQ(members_in(merged().revision), "a:; b: n1");
    EXPECT_THAT(describe(merged().lost), testing::ElementsAre("add n2 (full) to b"));
}

TEST_F(Merging, AppliesTheLosersDeletionWhateverTheWinnerAdded) {
    add(winner, "n3", "a");
    delete_partition(loser, partition_in(loser, "a"));
    EXPECT_EQ(members_in(merged().revision), "b:");
}

TEST_F(Merging, LosesNothingThatBothDid) {
    for (Revision* side : {&winner, &loser}) add(*side, "n3", "b");
    EXPECT_EQ(members_in(merged().revision), "a: n1 n2; b: n3");
    EXPECT_TRUE(merged().lost.empty());
}

}  // namespace
}  // namespace weft::policy
