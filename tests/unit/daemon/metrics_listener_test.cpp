#include "daemon/metrics_listener.hpp"

#include <array>

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <netdb.h>

#include "unit/daemon/real_time.hpp"

namespace weft::daemon {
namespace {

Task<api::Response> answer_in_pieces(api::Request /*request*/) {
    api::Response response{.body = "own, "};
    response.shared_tail.push_back(std::make_shared<const std::string>("then shared"));
    co_return response;
}

class MetricsListener : public testing::Test {
protected:
    FileDescriptor connect(const char* from_ipv4 = nullptr) const {
        addrinfo* found = nullptr;
        const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
        const std::string port = std::to_string(socket.address.port);
        EXPECT_EQ(::getaddrinfo(socket.address.host.c_str(), port.c_str(), &hints, &found), 0);
        FileDescriptor client{::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
        if (from_ipv4 != nullptr) {
            const sockaddr_in source{.sin_family = AF_INET, .sin_addr = {::inet_addr(from_ipv4)}};
            EXPECT_EQ(::bind(client.get(), reinterpret_cast<const sockaddr*>(&source), sizeof source), 0);
        }
        EXPECT_EQ(::connect(client.get(), found->ai_addr, found->ai_addrlen), 0);
        ::freeaddrinfo(found);
        return client;
    }

    // All that comes until the server closes the connection.
    std::string scrape(const FileDescriptor& client) const {
        constexpr std::string_view request = "GET /metrics HTTP/1.0\r\n\r\n";
        ::send(client.get(), request.data(), request.size(), MSG_NOSIGNAL);
        std::string received;
        EXPECT_TRUE(run_until(*loop, [&] {
            std::array<char, 4096> buffer{};
            const ssize_t count = ::recv(client.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
            if (count > 0) received.append(buffer.data(), count);
            return count == 0 || (count < 0 && errno != EAGAIN);
        }));
        return received;
    }

    std::unique_ptr<SystemLoop> loop = SystemLoop::create().value();
    TcpSocket socket = listen_on({"127.0.0.1", 0}, "metrics.listen").value();
    std::unique_ptr<HttpServer> server = serve_scrapers(*loop, socket, answer_in_pieces).value();
};

TEST_F(MetricsListener, SendsTheSharedTextAfterTheBody) {
    EXPECT_THAT(scrape(connect()), testing::EndsWith("\r\n\r\nown, then shared"));
}

// Some containers have no IPv6, not even on loopback.
TEST_F(MetricsListener, ServesOnIpv6OrSaysThatTheMachineLacksTheAddress) {
    Result<TcpSocket> other = listen_on({"::1", 0}, "metrics.listen");
    if (!other) {
        EXPECT_THAT(other.error().message, testing::HasSubstr("an address that this machine has"));
        EXPECT_THAT(read_text_file("/proc/net/if_inet6", 1U << 20).value_or(""),
                    testing::Not(testing::HasSubstr("00000000000000000000000000000001")));
        return;
    }
    server.reset();
    socket = *std::move(other);
    server = serve_scrapers(*loop, socket, answer_in_pieces).value();
    EXPECT_THAT(scrape(connect()), testing::EndsWith("shared"));
}

TEST_F(MetricsListener, ServesAnotherAddressThoughOneHoldsAllThatItMay) {
    std::vector<FileDescriptor> idlers(most_scrapers);
    for (FileDescriptor& idler : idlers) idler = connect();

    EXPECT_THAT(scrape(connect("127.0.0.2")), testing::EndsWith("shared"));
}

TEST_F(MetricsListener, ARestartGetsThePortBackAtOnce) {
    scrape(connect());
    server.reset();
    socket.descriptor = {};

    EXPECT_TRUE(listen_on(socket.address, "metrics.listen"));
}

}  // namespace
}  // namespace weft::daemon
