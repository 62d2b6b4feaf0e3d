#include "daemon/connection_limits.hpp"

#include "support/matchers.hpp"

namespace weft::daemon {
namespace {

using api::Access;
using test::FailsWith;
using test::Succeeds;
using testing::ElementsAre;
using testing::IsEmpty;

class Places : public testing::Test {
protected:
    // Connections are numbered from 1.
    Result<> admit(const std::string& name, Access access = Access::read) {
        now += 1ms;
        return connections.admit(++last, {name, access}, now);
    }
    void admit_several(const std::string& name, int count) {
        for (int each = 0; each < count; ++each) ASSERT_THAT(admit(name), Succeeds());
    }

    static constexpr std::size_t budget = 1U << 20;
    TimePoint now{1h};
    int last = 0;
    std::vector<int> evicted;
    ConnectionLimits connections{{.readers = 8, .held_bytes = budget},
                                 [this](int connection) { evicted.push_back(connection); }};
};

TEST_F(Places, OneCallerCannotTakeThemAll) {
    admit_several("mallory", 7);

    EXPECT_THAT(admit("mallory"), FailsWith(ErrorCode::limit_exceeded, "mallory has 7 connections open"));
    EXPECT_THAT(admit("alice"), Succeeds());
    EXPECT_THAT(admit("bob"), FailsWith(ErrorCode::limit_exceeded, "8 connections"));
    EXPECT_THAT(admit("root", Access::change), Succeeds());
    EXPECT_THAT(evicted, IsEmpty());
}

TEST_F(Places, TheSlowestClientMakesWayButNotOneThatAwaitsItsReply) {
    admit_several("alice", 4);
    admit_several("bob", 4);
    connections.set_awaited_since(1, std::nullopt);
    now += 3s;

    EXPECT_THAT(admit("carol"), Succeeds());
    EXPECT_THAT(evicted, ElementsAre(2));
}

TEST_F(Places, ACallerPastItsShareDisplacesOnlyItself) {
    admit_several("alice", 1);
    admit_several("mallory", 7);
    now += 3s;

    EXPECT_THAT(admit("mallory"), Succeeds());
    EXPECT_THAT(evicted, ElementsAre(2));
}

TEST_F(Places, UnreadRepliesAreLimitedForEachLevel) {
    admit_several("alice", 2);
    ASSERT_THAT(admit("root", Access::change), Succeeds());
    ASSERT_THAT(connections.hold(1, {2 * budget}, now), Succeeds());

    EXPECT_THAT(connections.hold(2, {budget}, now), FailsWith(ErrorCode::limit_exceeded, "2 MiB"));
    EXPECT_THAT(connections.hold(2, {ConnectionLimits::always_affordable}, now), Succeeds());
    EXPECT_THAT(connections.hold(3, {budget}, now), Succeeds());
    EXPECT_THAT(connections.hold(2, {budget}, now + 3s), Succeeds());
    EXPECT_THAT(evicted, ElementsAre(1));
}

TEST_F(Places, SharedTextCountsOnce) {
    const auto text = [] { return api::SharedText{std::make_shared<const std::string>(budget, 'x')}; };
    const api::SharedText image = text();
    admit_several("prometheus", 3);

    EXPECT_THAT(connections.hold(1, {100, image}, now), Succeeds());
    EXPECT_THAT(connections.hold(2, {100, image}, now), Succeeds());
    EXPECT_THAT(connections.hold(3, {100, text()}, now), FailsWith(ErrorCode::limit_exceeded, "try again"));
}

}  // namespace
}  // namespace weft::daemon
