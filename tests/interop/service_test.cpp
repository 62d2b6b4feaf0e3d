// weftd as a system service: its supervisor, and its socket.
#include <array>
#include <csignal>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

// Stands in for systemd's end of sd_notify.
class Supervisor {
public:
    Supervisor() {
        sockaddr_un address{.sun_family = AF_UNIX};
        path().copy(address.sun_path, sizeof address.sun_path - 1);
        EXPECT_EQ(::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    }

    std::string path() const { return folder_.path() / "notify"; }

    // Reads on from where the last call stopped.
    bool hears(const std::string& words) const {
        return eventually([&] {
            std::array<char, 4096> message{};
            const ssize_t length = ::recv(socket_.get(), message.data(), message.size() - 1, MSG_DONTWAIT);
            return length > 0 && std::string_view{message.data()}.starts_with(words);
        });
    }

private:
    ScratchFolder folder_;
    FileDescriptor socket_{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
};

TEST(Supervision, HearsOfReadinessReloadsAndTheStop) {
    const Supervisor supervisor;
    Weftd weftd{{{"NOTIFY_SOCKET", supervisor.path()}}};
    weftd.launch({"--simulate"});

    ASSERT_TRUE(supervisor.hears("STATUS=master"));
    ASSERT_TRUE(supervisor.hears("READY=1"));
    EXPECT_EQ(weftd.ask({"status"})["state"], "master");

    weftd.process().signal(SIGHUP);
    ASSERT_TRUE(supervisor.hears("RELOADING=1"));
    ASSERT_TRUE(supervisor.hears("READY=1"));

    weftd.process().signal(SIGINT);
    ASSERT_TRUE(supervisor.hears("STOPPING=1"));
    EXPECT_THAT(weftd.process().wait(), ExitsWith(0));
}

TEST(Supervision, TheWatchdogIsFedAgainAndAgain) {
    const Supervisor supervisor;
    Weftd weftd{{{"NOTIFY_SOCKET", supervisor.path()}, {"WATCHDOG_USEC", "200000"}}};
    weftd.launch({"--simulate"});

    for (int feeds = 0; feeds < 3; ++feeds) ASSERT_TRUE(supervisor.hears("WATCHDOG=1"));
}

TEST(Socket, CurlIsAClient) {
    Weftd weftd;
    weftd.start({"--simulate"});

    const Outcome status =
        run({{"curl", "-sS", "--unix-socket", weftd.socket, "http://localhost/v1/status"}, "/"});
    EXPECT_EQ(Json::parse(status.output)["state"], "master");
}

}  // namespace
}  // namespace weft::test
