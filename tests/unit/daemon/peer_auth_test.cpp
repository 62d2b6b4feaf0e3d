#include "daemon/peer_auth.hpp"

#include "support/matchers.hpp"

namespace weft::daemon {
namespace {

using api::Access;

constexpr uid_t own_user = 61000;
constexpr uid_t other_user = 61001;

TEST(PeerAuth, RootAndTheDaemonsUserMayAlwaysChange) {
    PeerAuth peer_auth{{.read_group = ""}, own_user, Log{}};

    EXPECT_EQ(peer_auth.identify({0}).access, Access::change);
    EXPECT_EQ(peer_auth.identify({0}).name, "root");
    EXPECT_EQ(peer_auth.identify({own_user}).access, Access::change);
    EXPECT_EQ(peer_auth.identify({other_user, {0}}).access, Access::none);
}

TEST(PeerAuth, AnyOfACallersGroupsCounts) {
    PeerAuth peer_auth{{.read_group = "root", .change_group = "4711"}, own_user, Log{}};

    EXPECT_EQ(peer_auth.identify({other_user, {5, 0}}).access, Access::read);
    EXPECT_EQ(peer_auth.identify({other_user, {0, 4711}}).access, Access::change);
    EXPECT_EQ(peer_auth.identify({other_user, {5}}).access, Access::none);
    EXPECT_EQ(peer_auth.identify({other_user, {5}}).name, "uid 61001");
}

TEST(PeerAuth, AGroupThatDoesNotExistAdmitsNobody) {
    PeerAuth peer_auth{{.read_group = "no-such-group", .change_group = "4294967296"}, own_user, Log{}};

    EXPECT_EQ(peer_auth.identify({other_user, {0}}).access, Access::none);
}

}  // namespace
}  // namespace weft::daemon
