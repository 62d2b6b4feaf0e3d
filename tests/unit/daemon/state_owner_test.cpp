#include "daemon/state_owner.hpp"

#include <cstdlib>

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/listening_socket.hpp"
#include "store/state_folder.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::daemon {
namespace {

class RunAsRoot : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(::geteuid(), 0U) << "only root can become another user";
        permissions(folder.path(), std::filesystem::perms{0755});
    }

    // In another process, since there is no way back. It ends as if it were killed.
    bool runs() const {
        const pid_t child = ::fork();
        if (child == 0) {
            if (!become_state_owner(places, Log{})) std::_Exit(1);
            const auto socket = ListeningSocket::open(places.socket);
            std::_Exit(socket && store::StateFolder::lock(places.state_folder) ? 0 : 1);
        }
        int status = 0;
        return ::waitpid(child, &status, 0) == child && status == 0;
    }

    std::vector<uid_t> owners() const {
        std::vector<uid_t> users;
        for (const auto& path : {places.state_folder, places.state_folder / "lock",
                                 places.socket.parent_path(), places.socket}) {
            struct stat status{};
            EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
            users.push_back(status.st_uid);
        }
        return users;
    }

    static constexpr uid_t nobody = 65534;
    test::ScratchFolder folder;
    StatePlaces places{.state_folder = folder.path() / "lib/weft",
                       .socket = folder.path() / "run/weft/admin.sock",
                       .service_folder = folder.path() / "lib/weft",
                       .service_account = "nobody"};
};

TEST_F(RunAsRoot, LeavesOnlyFilesOfTheFoldersOwner) {
    constexpr uid_t without_account = 54321;
    create_directories(places.state_folder);
    ASSERT_EQ(::chown(places.state_folder.c_str(), without_account, without_account), 0);

    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(without_account));
}

TEST_F(RunAsRoot, MakesTheServicesFolderForTheService) {
    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(nobody));
    EXPECT_EQ(status(places.state_folder).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(RunAsRoot, MakesASimulationsFolderForTheServiceToo) {
    places.state_folder /= "simulated";

    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(nobody));
}

TEST_F(RunAsRoot, TakesOverTheServicesSocketFolderAndNoOther) {
    create_directories(places.socket.parent_path());
    EXPECT_FALSE(runs());

    places.service_socket = places.socket;
    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(nobody));
}

TEST_F(RunAsRoot, StaysRootInANewFolderElsewhere) {
    places.state_folder = folder.path() / "lib/weft-trial";

    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(0U));
    EXPECT_FALSE(exists(places.service_folder));
}

TEST_F(RunAsRoot, StaysRootWhereThereIsNoService) {
    places.service_account = "no-such-account";

    ASSERT_TRUE(runs());
    EXPECT_THAT(owners(), testing::Each(0U));
}

}  // namespace
}  // namespace weft::daemon
