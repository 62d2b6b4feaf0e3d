#include <random>

#include "admin/routes/families.hpp"
#include "unit/admin/fixture.hpp"

namespace weft::admin {
namespace {

using Requests = ApiFixture;
using testing::ElementsAre;
using testing::Pair;

TEST_F(Requests, TheIndexListsEveryRouteWithItsParameters) {
    const JsonValue index = json_of(get("/v1"));
    const auto routes = index["routes"].items();
    ASSERT_EQ(routes.size(), all_routes().size());
    const auto move =
        std::ranges::find(routes, "/v1/freezes/{id}/move", [](auto& route) { return route["path"].text(); });
    ASSERT_NE(move, routes.end());
    EXPECT_EQ((*move)["parameters"].items()[0]["in"].text(), "path");
    EXPECT_EQ((*move)["parameters"].items()[1]["in"].text(), "body");
}

TEST_F(Requests, AnUnknownPathPointsToTheIndex) {
    EXPECT_THAT(get("/v2/status"), IsRefusal(404, "not_found", "GET /v1/"));
    EXPECT_THAT(get(""), IsRefusal(404, "not_found", "no route"));
}

TEST_F(Requests, AWrongMethodIsToldTheRightOnes) {
    const Response response = send({.method = "PUT", .path = "/v1/freezes"});
    EXPECT_THAT(response, IsRefusal(405, "unsupported", "takes GET or POST"));
    EXPECT_THAT(response.headers, ElementsAre(Pair("Allow", "GET, POST")));
    EXPECT_EQ(send({.method = "HEAD", .path = "/v1/status"}).status, 200);
}

TEST_F(Requests, AStrangerIsRefusedOnEveryRoute) {
    caller = {"mallory", Access::none};
    for (const Route& route : all_routes()) {
        EXPECT_THAT(
            send({.method = std::string{route.endpoint.method}, .path = std::string{route.endpoint.path}}),
            IsRefusal(403, "permission_denied", "mallory may not"));
    }
}

TEST_F(Requests, AReaderMayFreezeButNotReload) {
    sweep();
    caller.access = Access::read;
    EXPECT_EQ(post("/v1/freezes").status, 201);
    EXPECT_THAT(post("/v1/reload"), IsRefusal(403, "permission_denied", "admin.change_group"));
    EXPECT_THAT(reloaded_by, testing::IsEmpty());
}

TEST_F(Requests, BadParametersAreNamed) {
    const auto is_invalid = [](const char* words) { return IsRefusal(400, "invalid_argument", words); };
    EXPECT_THAT(get("/v1/focus", {{"limt", "3"}}), is_invalid("takes by, limit, offset,"));
    EXPECT_THAT(get("/v1/status", {{"all", ""}}), is_invalid("takes none"));
    EXPECT_THAT(get("/v1/focus", {{"limit", "-3"}}), is_invalid("whole number"));
    EXPECT_THAT(get("/v1/focus", {{"limit", "1"}, {"limit", "2"}}), is_invalid("twice"));
    EXPECT_THAT(get("/v1/nodes", {{"type", "ca"}}), is_invalid("one of host, switch, router"));
    EXPECT_THAT(get("/v1/counters", {{"port", "1"}, {"delta", "maybe"}}), is_invalid("true or false"));
    EXPECT_THAT(get("/v1/counters"), is_invalid("lacks \"port\""));
    EXPECT_THAT(send({.method = "POST", .path = "/v1/freezes", .query = {{"image", "-1"}}}),
                is_invalid("belongs in the body"));
}

TEST_F(Requests, BadBodiesChangeNothing) {
    sweep();
    const std::vector<std::pair<std::string, std::string>> bodies{
        {R"({"imgae": "live"})", "unknown field \"imgae\""},
        {R"({"image": -1})", "must be a string"},
        {R"({"image": "live", "image": "-1"})", "twice"},
        {"{\n\"image\" \"live\"}", "line 2"},
        {"[]", "must be an object"},
        {"{} {}", "not usable JSON"},
        {std::string{"{}\0junk", 7}, "NUL"},
        {"{\"image\": \"\xff\"}", "UTF-8"},
        {std::string(500'000, '['), "nested more than 16 deep"},
    };
    for (const auto& [body, words] : bodies) {
        EXPECT_THAT(post("/v1/freezes", body), IsRefusal(400, "invalid_argument", words));
    }
    EXPECT_EQ(get("/v1/freezes").body, "{\"freezes\":[]}\n");
}

TEST_F(Requests, ABodyMayComeFromAnyEditor) {
    sweep();
    EXPECT_EQ(post("/v1/freezes", "\xef\xbb\xbf{\r\n\t\"image\": \"live\"\r\n}\r\n").status, 201);
    EXPECT_EQ(post("/v1/freezes", "\r\n").status, 201);
}

TEST_F(Requests, SizesAreLimited) {
    EXPECT_EQ(post("/v1/reload", std::string(limits::body_bytes, ' ')).status, 200);
    EXPECT_THAT(post("/v1/reload", std::string(limits::body_bytes + 1, ' ')),
                IsRefusal(413, "limit_exceeded", "body"));
    EXPECT_THAT(get("/v1/links", {{"port", std::string(limits::target_bytes, 'a')}}),
                IsRefusal(414, "limit_exceeded", "bytes"));
    EXPECT_THAT(get("/v1/links", NamedValues(limits::query_parameters + 1)),
                IsRefusal(414, "limit_exceeded", "parameters"));
}

TEST_F(Requests, LargeRepliesQueueUpToALimitAndCancelledOnesMakeRoom) {
    {
        std::vector<std::optional<Response>> replies(limits::waiting_replies + 1);
        TaskGroup clients;
        for (auto& reply : replies) {
            clients.spawn(test::store_result(
                api.handle({.method = "GET", .path = "/v1/links", .caller = caller}), reply));
        }
        EXPECT_EQ(clients.size(), limits::waiting_replies);
        EXPECT_THAT(replies.back(), testing::Optional(IsRefusal(429, "limit_exceeded", "try again")));
    }
    EXPECT_EQ(get("/v1/links").status, 200);
}

TEST_F(Requests, WhoeverMayChangeTheFabricWaitsForOnlyOneOfTheReaders) {
    std::vector<std::optional<Response>> read(limits::waiting_replies);
    TaskGroup readers;
    for (auto& reply : read) {
        readers.spawn(test::store_result(
            api.handle({.method = "GET", .path = "/v1/links", .caller = {"bob", Access::read}}), reply));
    }

    EXPECT_EQ(get("/v1/links").status, 200);
    EXPECT_GE(readers.size(), read.size() - 2);
    ASSERT_TRUE(loop.run_until([&] { return readers.size() == 0; }));
    EXPECT_THAT(read, testing::Each(testing::Optional(testing::Field(&Response::status, 200))));
}

TEST_F(Requests, AReaderWhoAsksForMuchDoesNotHoldUpAnother) {
    std::vector<std::optional<Response>> read(limits::waiting_replies - 1);
    TaskGroup bob;
    for (auto& reply : read) {
        bob.spawn(test::store_result(
            api.handle({.method = "GET", .path = "/v1/links", .caller = {"bob", Access::read}}), reply));
    }

    caller = {"carol", Access::read};
    EXPECT_EQ(get("/v1/links").status, 200);
    EXPECT_GE(bob.size(), read.size() - 2);
}

api::Request noisy_request(const Route& route, std::mt19937& random) {
    const auto noise = [&] {
        std::string bytes(random() % 12, '\0');
        for (char& byte : bytes)
            byte = random() % 4 == 0 ? static_cast<char>(random()) : "{}[]\":-/019x"[random() % 12];
        return bytes;
    };
    api::Request request{.method = std::string{route.endpoint.method},
                         .path = std::string{route.endpoint.path}};
    if (random() % 8 == 0) request.path += noise();
    if (random() % 4 == 0) request.body = noise();
    for (const api::Parameter& parameter : route.parameters) {
        if (random() % 2 == 0) request.query.emplace_back(parameter.name, noise());
    }
    return request;
}

TEST_F(Requests, AnyBytesGetAJsonReply) {
    constexpr unsigned seed = 1;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random{seed};
    sweep();
    for (int round = 0; round < 200; ++round) {
        for (const Route& route : all_routes()) {
            const Response response = send(noisy_request(route, random));
            // This manager has no policy and no fabric, and nothing else may be unavailable.
            if (response.status >= 500) {
                ASSERT_THAT(response.body, testing::ContainsRegex("no policy|answers hosts"));
            }
            if (response.status == 200 && !route.endpoint.media_type.empty()) continue;
            ASSERT_EQ(json_of(response)["error"].is_null(), response.status < 400) << response;
        }
    }
}

}  // namespace
}  // namespace weft::admin
