#include "daemon/http_server.hpp"

#include <unistd.h>

#include "base/waiting.hpp"
#include "daemon/listening_socket.hpp"
#include "support/matchers.hpp"
#include "support/raw_client.hpp"
#include "support/scratch.hpp"
#include "unit/daemon/real_time.hpp"

namespace weft::daemon {
namespace {

using test::http_request;
using test::RawClient;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

class Http : public testing::Test {
protected:
    void SetUp() override { serve({}); }

    void serve(HttpLimits limits) {
        server.reset();
        const auto identify = [this](const Credentials& peer) {
            return api::Caller{std::to_string(peer.user), access};
        };
        const auto handle = [this](api::Request request) { return answer(std::move(request)); };
        server = HttpServer::start(*loop, socket->descriptor(), identify, handle, limits).value();
    }

    Task<api::Response> answer(api::Request request) {
        requests.push_back(request);
        while (request.path == "/slow" && !slow_may_end) co_await sleep_for(*loop, 1ms);
        ++answered;
        api::Response response{.status = 201, .body = request.path, .headers = {{"Allow", "GET"}}};
        if (request.path == "/large") response.body.assign(large_reply, 'x');
        co_return response;
    }

    RawClient connect(std::string text) const { return RawClient::at_socket(path, std::move(text)); }

    RawClient begin_request(const std::string& method_and_target) {
        RawClient client = connect(http_request(method_and_target));
        client.pump();
        const std::size_t before = requests.size();
        EXPECT_TRUE(run_until(*loop, [&] { return requests.size() > before; }));
        return client;
    }

    std::string finish(RawClient client) const {
        EXPECT_TRUE(run_until(*loop, [&] { return client.pump(); }));
        return client.received;
    }

    std::string fetch(std::string text) const { return finish(connect(std::move(text))); }

    static constexpr std::size_t large_reply = 4U << 20;
    test::ScratchFolder folder;
    std::filesystem::path path = folder.path() / "admin.sock";
    std::unique_ptr<SystemLoop> loop = SystemLoop::create().value();
    std::unique_ptr<ListeningSocket> socket = ListeningSocket::open(path).value();
    api::Access access = api::Access::change;
    std::vector<api::Request> requests;
    bool slow_may_end = false;
    std::size_t answered = 0;
    std::unique_ptr<HttpServer> server;
};

TEST_F(Http, CarriesARequestAndItsReply) {
    const std::string reply = fetch(http_request("POST /v1/a%20b?port=leaf%3A1&delta", "{}"));

    EXPECT_THAT(reply, StartsWith("HTTP/1.1 201"));
    EXPECT_THAT(reply, HasSubstr("Content-Type: application/json\r\nAllow: GET\r\n"));
    EXPECT_THAT(reply, EndsWith("\r\n\r\n/v1/a b"));
    ASSERT_EQ(requests.size(), 1U);
    EXPECT_EQ(requests[0].method, "POST");
    EXPECT_THAT(requests[0].query, testing::ElementsAre(Pair("port", "leaf:1"), Pair("delta", "")));
    EXPECT_EQ(requests[0].body, "{}");
    EXPECT_EQ(requests[0].caller.name, std::to_string(::geteuid()));
}

TEST_F(Http, OneConnectionCarriesSeveralRequests) {
    const std::string replies = fetch("GET /one HTTP/1.1\r\nHost: weft\r\n\r\n" + http_request("GET /two"));

    EXPECT_THAT(replies, HasSubstr("/one"));
    EXPECT_THAT(replies, EndsWith("/two"));
}

TEST_F(Http, ASlowReplyHoldsUpNobody) {
    RawClient waiting = begin_request("GET /slow");

    EXPECT_THAT(fetch(http_request("GET /quick")), EndsWith("/quick"));
    slow_may_end = true;
    EXPECT_THAT(finish(std::move(waiting)), EndsWith("/slow"));
}

TEST_F(Http, AClientThatDoesNotReadHoldsUpNobody) {
    RawClient idle = begin_request("GET /large");

    EXPECT_THAT(fetch(http_request("GET /quick")), EndsWith("/quick"));
    EXPECT_GT(finish(std::move(idle)).size(), large_reply);
}

TEST_F(Http, ARequestIsCarriedOutAndItsPlaceFreedThoughItsClientLeaves) {
    serve({.changers = 1});
    begin_request("POST /slow");
    slow_may_end = true;

    EXPECT_TRUE(run_until(*loop, [&] { return answered == 1; }));
    int tries = 0;
    while (!fetch(http_request("GET /quick")).ends_with("/quick")) ASSERT_LT(++tries, 1000);
}

TEST_F(Http, StoppingCancelsRequestsUnderWay) {
    RawClient waiting = begin_request("GET /slow");
    server.reset();

    EXPECT_EQ(finish(std::move(waiting)), "");
    EXPECT_EQ(answered, 0U);
}

TEST_F(Http, OfAnOversizedBodyJustEnoughIsKeptToRefuseIt) {
    fetch(http_request("POST /", std::string(2 * api::limits::body_bytes, 'x')));

    ASSERT_EQ(requests.size(), 1U);
    EXPECT_EQ(requests[0].body.size(), api::limits::body_bytes + 1);
}

TEST_F(Http, NonsenseNeverReachesTheHandler) {
    fetch("\x01\x02\r\n\r\n");
    fetch(http_request("GET /" + std::string(100'000, 'x')));
    fetch("POST / HTTP/1.1\r\nHost: weft\r\nContent-Length: many\r\n\r\n");

    EXPECT_TRUE(requests.empty());
    EXPECT_THAT(fetch(http_request("GET /quick")), EndsWith("/quick"));
}

TEST_F(Http, StrangersCannotCrowdOutAnAdministrator) {
    serve({.strangers = 1});
    access = api::Access::none;
    const RawClient squatter = begin_request("GET /slow");
    EXPECT_THAT(fetch(http_request("GET /quick")), StartsWith("HTTP/1.1 429"));

    access = api::Access::change;
    EXPECT_THAT(fetch(http_request("GET /quick")), EndsWith("/quick"));
}

TEST_F(Http, ASilentClientIsToldWhyItIsDropped) {
    serve({.to_ask = 50ms});

    EXPECT_THAT(fetch(""), testing::AllOf(StartsWith("HTTP/1.1 408"), HasSubstr("within 50ms")));
}

TEST_F(Http, AByteNowAndThenDoesNotKeepAConnection) {
    serve({.to_ask = 50ms});
    RawClient slow = connect("GET /" + std::string(10'000, 'x'));

    ASSERT_TRUE(run_until(*loop, [&] {
        slow.send(1);
        return slow.receive();
    }));
    EXPECT_THAT(slow.received, StartsWith("HTTP/1.1 408"));
}

TEST_F(Http, AReplyThatIsNotReadIsGivenUp) {
    serve({.changers = 1, .to_read = 500ms, .grace = 1h});
    RawClient idle = begin_request("GET /large");

    const TimePoint end = loop->now() + 30s;
    while (!fetch(http_request("GET /quick")).ends_with("/quick")) ASSERT_LT(loop->now(), end);
    EXPECT_LT(finish(std::move(idle)).size(), large_reply);
}

TEST_F(Http, ASlowClientMakesWayWhenThereIsNoOtherRoom) {
    serve({.changers = 1, .grace = 0s});
    RawClient idle = begin_request("GET /large");

    EXPECT_THAT(fetch(http_request("GET /quick")), EndsWith("/quick"));
    EXPECT_LT(finish(std::move(idle)).size(), large_reply);
}

TEST_F(Http, PastTheMemoryLimitOnlySmallRequestsAndTheRepliesToChangesGetThrough) {
    serve({.held_bytes = large_reply, .grace = 1h});
    const RawClient idle = begin_request("GET /large");

    EXPECT_THAT(fetch(http_request("GET /large")), StartsWith("HTTP/1.1 429"));
    EXPECT_THAT(fetch(http_request("POST /quick", std::string(500'000, 'x'))), StartsWith("HTTP/1.1 429"));
    EXPECT_THAT(fetch(http_request("POST /quick", "{}")), EndsWith("/quick"));
    EXPECT_GT(fetch(http_request("POST /large")).size(), large_reply);
}

TEST_F(Http, AnOversizedBodyIsRefusedBeforeItIsSentIfItsClientAsksFirst) {
    EXPECT_THAT(
        fetch("POST / HTTP/1.1\r\nHost: weft\r\nExpect: 100-continue\r\nContent-Length: 2000000\r\n\r\n"),
        StartsWith("HTTP/1.1 413"));
    EXPECT_TRUE(requests.empty());
}

TEST_F(Http, ServesTwoHundredClientsAtOnce) {
    std::vector<RawClient> clients(200);
    for (RawClient& client : clients) client = begin_request("GET /slow");
    slow_may_end = true;

    for (RawClient& client : clients) EXPECT_THAT(finish(std::move(client)), EndsWith("/slow"));
}

}  // namespace
}  // namespace weft::daemon
