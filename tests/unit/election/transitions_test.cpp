#include "election/transitions.hpp"

#include "election/credentials.hpp"
#include "support/matchers.hpp"

namespace weft::election {
namespace {

using wire::SmState;
using enum Verdict::Action;

class Judging : public testing::Test {
protected:
    Verdict::Action action() {
        credentials.has_tenants = context.has_tenants;
        credentials.has_claim = context.self.has_claim;
        credentials.classify(other);
        return judge(context, {&other, 1}).action;
    }

    Credentials credentials;
    Context context{.self = {.guid = Guid{5}, .priority = 3, .state = SmState::master},
                    .master_sm_lid = Lid{1}};
    SmRecord other{.guid = Guid{2},
                   .priority = 3,
                   .state = SmState::standby,
                   .lid = Lid{2},
                   .sm_key = config::well_known_key,
                   .was_heard = true};
};

TEST_F(Judging, WithoutTenantsTheLowerGuidOfEqualPrioritiesWins) {
    EXPECT_EQ(action(), fail_back);
    other.state = SmState::master;
    EXPECT_EQ(action(), make_way);
    other.priority = 2;
    EXPECT_EQ(action(), await_handover);
}

TEST_F(Judging, WithTenantsOnlyAnEnrolledManagerCounts) {
    context.has_tenants = context.self.has_claim = true;
    other.priority = 15;
    EXPECT_EQ(action(), lead);
    other.state = SmState::master;
    EXPECT_EQ(action(), lead);
    credentials.listed = {other.guid};
    EXPECT_EQ(action(), make_way);
}

TEST_F(Judging, AFabricIsTakenBackFromAStrangerButNeverSeized) {
    context.has_tenants = true;
    context.self.state = SmState::discovering;
    context.master_sm_lid = other.lid;
    other.state = SmState::master;
    EXPECT_EQ(action(), follow);
    context.self.has_claim = true;
    EXPECT_EQ(action(), lead);
}

TEST_F(Judging, ASilentMasterIsFollowedUntilItIsGivenUp) {
    context.self.state = SmState::standby;
    other.state = SmState::master;
    other.presence = Presence::silent;
    EXPECT_EQ(action(), follow);
    other.presence = Presence::given_up;
    EXPECT_EQ(action(), lead);
}

TEST_F(Judging, ABetterStandbyIsWaitedForOnlyAMoment) {
    context.self.state = SmState::standby;
    EXPECT_EQ(action(), follow);
    context.vacancy = 2s;
    EXPECT_EQ(action(), lead);
}

}  // namespace
}  // namespace weft::election
