#include "rdma/send_credits.hpp"

#include "support/matchers.hpp"

namespace weft::rdma {
namespace {

using test::FailsWith;

struct SendLedger : testing::Test {
    void post(std::size_t count, Operation operation = Operation::write) {
        const std::vector batch(count, WorkRequest{operation});
        ASSERT_THAT(credits.admit(batch), test::Succeeds());
        credits.note_posted(batch);
    }

    Result<> complete(unsigned number, Status status = Status::success) {
        return credits.note_completion(RequestNumber{number}, status, 0x81);
    }

    Result<> admit_one_with(const std::vector<Segment>& segments) const {
        return credits.admit(std::array{WorkRequest{.segments = segments}});
    }

    SendCredits credits{{.requests = 8, .segments = 2, .buffer_bytes = 100}};
};

TEST_F(SendLedger, OneCompletionReturnsTheCreditOfItsWholeBatch) {
    for (unsigned batch = 0; batch < 10; ++batch) {
        post(5);
        EXPECT_EQ(credits.credit(), 3);
        ASSERT_TRUE(complete(batch * 5 + 4));
        EXPECT_EQ(credits.credit(), 8);
    }
    EXPECT_EQ(credits.succeeded(), 50);
}

TEST_F(SendLedger, RefusesABatchThatDoesNotFit) {
    post(6);
    EXPECT_THAT(credits.admit(std::vector<WorkRequest>(3)),
                FailsWith(ErrorCode::limit_exceeded, "room for 2 requests"));
    post(2);
    EXPECT_EQ(credits.credit(), 0);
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

    EXPECT_THAT(credits.failures(),
                testing::ElementsAre(testing::FieldsAre(Operation::read, Status::remote_access, 0x81)));
    EXPECT_EQ(credits.succeeded(), 9);
    EXPECT_EQ(credits.flushed(), 3);
    EXPECT_EQ(credits.outstanding(), 0);
}

TEST_F(SendLedger, AFlushThatFollowsNoFailureIsOne) {
    post(2);
    ASSERT_TRUE(complete(0, Status::flushed));
    ASSERT_TRUE(complete(1, Status::flushed));
    EXPECT_EQ(credits.failures().size(), 1);
    EXPECT_EQ(credits.flushed(), 1);
}

TEST_F(SendLedger, RefusesACompletionOfWhatIsNotOutstanding) {
    post(2);
    ASSERT_TRUE(complete(0));
    EXPECT_FALSE(complete(0));
    EXPECT_FALSE(complete(2));
    EXPECT_EQ(credits.outstanding(), 1);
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
