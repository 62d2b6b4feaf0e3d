#include "daemon/listening_socket.hpp"

#include <sys/stat.h>

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::daemon {
namespace {

class SocketFile : public testing::Test {
protected:
    test::ScratchFolder folder;
    std::filesystem::path path = folder.path() / "admin.sock";
};

TEST_F(SocketFile, ComesWithItsFolderAndGoesWithItsOwner) {
    path = folder.path() / "run/weft/admin.sock";
    auto socket = ListeningSocket::open(path).value();
    EXPECT_TRUE(is_socket(path));

    socket.reset();
    EXPECT_FALSE(exists(path));
}

TEST_F(SocketFile, AStaleOneIsReplaced) {
    ASSERT_EQ(::mknod(path.c_str(), S_IFSOCK | 0600, 0), 0);

    EXPECT_THAT(ListeningSocket::open(path), test::Succeeds());
}

TEST_F(SocketFile, ALiveOneIsLeftAlone) {
    const auto first = ListeningSocket::open(path).value();

    EXPECT_THAT(ListeningSocket::open(path), test::FailsWith(ErrorCode::conflict, "is listening on"));
    EXPECT_TRUE(is_socket(path));
}

TEST_F(SocketFile, AnOrdinaryFileIsLeftAlone) {
    folder.write("admin.sock", "precious");

    EXPECT_THAT(ListeningSocket::open(path), test::FailsWith(ErrorCode::conflict, "is not a socket"));
    EXPECT_EQ(read_text_file(path, 100), "precious");
}

TEST_F(SocketFile, ASuccessorsIsNotRemoved) {
    auto first = ListeningSocket::open(path).value();
    std::filesystem::remove(path);
    const auto second = ListeningSocket::open(path).value();

    first.reset();
    EXPECT_TRUE(is_socket(path));
}

TEST_F(SocketFile, APathThatIsTooLongIsRefused) {
    EXPECT_THAT(ListeningSocket::open(folder.path() / std::string(200, 'x')),
                test::FailsWith(ErrorCode::invalid_argument, "107 bytes"));
}

}  // namespace
}  // namespace weft::daemon
