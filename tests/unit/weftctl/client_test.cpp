#include "weftctl/client.hpp"

#include <future>
#include <stdexcept>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::ctl {
namespace {

// Listens on a socket of its own, and gives one client a fixed reply.
struct SocketClient : testing::Test {
    SocketClient() {
        sockaddr_un address{.sun_family = AF_UNIX};
        path.copy(address.sun_path, sizeof address.sun_path - 1);
        if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
            listen(listener, 1) != 0) {
            throw std::runtime_error{"cannot listen on " + path};
        }
    }
    ~SocketClient() override { close(listener); }

    // Returns the head of the request.
    std::string serve(std::string_view reply) const {
        const int peer = accept(listener, nullptr, nullptr);
        std::string head;
        for (char byte = 0; !head.ends_with("\r\n\r\n") && read(peer, &byte, 1) == 1;) head += byte;
        send(peer, reply.data(), reply.size(), MSG_NOSIGNAL);
        close(peer);
        return head;
    }

    test::ScratchFolder folder;
    std::string path = folder.path() / "admin.sock";
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    api::Request request{
        .method = "GET", .path = "/v1/counters", .query = {{"port", "a b&c/U1:7"}, {"image", ""}}};
};

TEST_F(SocketClient, EscapesTheQueryAndReturnsAnyStatus) {
    auto head = std::async(std::launch::async,
                           [&] { return serve("HTTP/1.1 404 Not Found\r\nContent-Length: 2\r\n\r\n{}"); });
    const Result<api::Response> response = send_request({path}, request, 1min);
    ASSERT_THAT(response, test::Succeeds());
    EXPECT_EQ(response->status, 404);
    EXPECT_EQ(response->body, "{}");
    EXPECT_THAT(head.get(),
                testing::StartsWith("GET /v1/counters?port=a%20b%26c%2FU1%3A7&image= HTTP/1.1\r\n"));
}

TEST_F(SocketClient, HalfAReplyIsNoReply) {
    const auto head = std::async(std::launch::async,
                                 [&] { return serve("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}"); });
    EXPECT_THAT(send_request({path}, request, 1min),
                test::FailsWith(ErrorCode::unavailable, "no whole reply"));
    head.wait();
}

TEST_F(SocketClient, ASilentDaemonIsGivenUpOn) {
    EXPECT_THAT(send_request({path}, request, 20ms), test::FailsWith(ErrorCode::timeout, "did not answer"));
}

TEST_F(SocketClient, WithNobodyThereTheMessageSaysWhatToDo) {
    EXPECT_THAT(send_request({path + "2"}, request, 1min),
                test::FailsWith(ErrorCode::unavailable, "systemctl start weft"));
    EXPECT_THAT(send_request({path + std::string(200, 'x')}, request, 1min),
                test::FailsWith(ErrorCode::unavailable, "too long"));
}

}  // namespace
}  // namespace weft::ctl
