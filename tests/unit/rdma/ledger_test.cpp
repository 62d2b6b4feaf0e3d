#include "rdma/ledger.hpp"

#include "support/matchers.hpp"

namespace weft::rdma {
namespace {

using test::FailsWith;

struct SendLedger : testing::Test {
    void post(std::size_t count, Operation operation = Operation::write) {
        const std::vector batch(count, WorkRequest{operation});
        ASSERT_THAT(ledger.admit(batch), test::Succeeds());
        ledger.note_posted(batch);
    }

    Result<> complete(unsigned number, Status status = Status::success) {
        return ledger.note_completion(RequestNumber{number}, status, 0x81);
    }

    Result<> admit_one_with(const std::vector<Segment>& segments) const {
        return ledger.admit(std::array{WorkRequest{.segments = segments}});
    }

    Ledger ledger{{.requests = 8, .segments = 2, .buffer_bytes = 100}};
};

TEST_F(SendLedger, OneCompletionReturnsTheCreditOfItsWholeBatch) {
    for (unsigned batch = 0; batch < 10; ++batch) {
        post(5);
        EXPECT_EQ(ledger.credit(), 3);
        ASSERT_TRUE(complete(batch * 5 + 4));
        EXPECT_EQ(ledger.credit(), 8);
    }
    EXPECT_EQ(ledger.succeeded(), 50);
}

TEST_F(SendLedger, RefusesABatchThatDoesNotFit) {
    post(6);
    EXPECT_THAT(ledger.admit(std::vector<WorkRequest>(3)),
                FailsWith(ErrorCode::limit_exceeded, "room for 2 requests"));
    post(2);
    EXPECT_EQ(ledger.credit(), 0);
}

TEST_F(SendLedger, RefusesTooManySegmentsAndThoseOutsideTheBuffer) {
    EXPECT_TRUE(admit_one_with({{0, 1}, {99, 1}}));
    EXPECT_THAT(admit_one_with({{0, 1}, {1, 1}, {2, 1}}),
                FailsWith(ErrorCode::invalid_argument, "too many segments"));
    for (const Segment segment : {Segment{99, 2}, Segment{0, 0}, Segment{SIZE_MAX, 2}})
        EXPECT_THAT(admit_one_with({segment}), FailsWith(ErrorCode::invalid_argument, "outside the buffer"));
}

TEST_F(SendLedger, ListsAFailureWithItsOperationAndCountsTheFlushes) {
    post(7);
    ASSERT_TRUE(complete(6));
    post(2);
    post(4, Operation::read);
    ASSERT_TRUE(complete(9, Status::remote_access));
    for (unsigned number = 10; number <= 12; ++number) ASSERT_TRUE(complete(number, Status::flushed));

    EXPECT_THAT(ledger.failures(),
                testing::ElementsAre(testing::FieldsAre(Operation::read, Status::remote_access, 0x81)));
    EXPECT_EQ(ledger.succeeded(), 9);
    EXPECT_EQ(ledger.flushed(), 3);
    EXPECT_EQ(ledger.outstanding(), 0);
}

TEST_F(SendLedger, AFlushThatFollowsNoFailureIsOne) {
    post(2);
    ASSERT_TRUE(complete(0, Status::flushed));
    ASSERT_TRUE(complete(1, Status::flushed));
    EXPECT_EQ(ledger.failures().size(), 1);
    EXPECT_EQ(ledger.flushed(), 1);
}

TEST_F(SendLedger, RefusesACompletionOfWhatIsNotOutstanding) {
    post(2);
    ASSERT_TRUE(complete(0));
    EXPECT_FALSE(complete(0));
    EXPECT_FALSE(complete(2));
    EXPECT_EQ(ledger.outstanding(), 1);
}

TEST(StatusWords, EveryFailureHasANameAndACause) {
    constexpr std::uint32_t last_known = 23;
    for (std::uint32_t code = 1; code <= last_known; ++code) {
        EXPECT_NE(words_for(Status{code}).code, "unknown") << code;
        EXPECT_NE(words_for(Status{code}).likely_cause, "") << code;
    }
    EXPECT_EQ(words_for(Status{1000}).code, "unknown");
}

}  // namespace
}  // namespace weft::rdma
