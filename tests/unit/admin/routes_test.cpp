#include "unit/admin/fixture.hpp"

namespace weft::admin {
namespace {

using enum history::Counter;
using AdminRoutes = ApiFixture;
using testing::ElementsAre;

std::vector<std::string> link_names(const JsonValue& owner) {
    std::vector<std::string> names;
    for (const JsonValue& link : owner["links"].items()) {
        names.push_back(fmt::format("{} > {}", link["from"]["name"].text(), link["to"]["name"].text()));
    }
    return names;
}

TEST_F(AdminRoutes, OnlyErrorsAndDiscoveryAreUnhealthy) {
    manager.problems = {{"slow_link", "a link is slow", Problem::Severity::warning}};
    JsonValue reply = json_of(get("/v1/status"));
    EXPECT_TRUE(reply["healthy"].is_true());
    EXPECT_EQ(reply["state"].text(), "master");
    EXPECT_EQ(reply["hosts"].count(), 2);
    EXPECT_EQ(reply["switches"].count(), 2);
    EXPECT_EQ(reply["problems"].items().size(), 0);
    EXPECT_EQ(reply["warnings"].items().size(), 1);

    manager.problems.push_back({"silent_node", "a node is silent"});
    reply = json_of(get("/v1/status"));
    EXPECT_FALSE(reply["healthy"].is_true());
    ASSERT_EQ(reply["problems"].items().size(), 1);
    EXPECT_EQ(reply["problems"].items()[0]["code"].text(), "silent_node");

    manager = {};
    EXPECT_FALSE(json_of(get("/v1/status"))["healthy"].is_true());
}

TEST_F(AdminRoutes, ReloadWaitsForTheManagerAndSaysWhoAsked) {
    reload_result = ReloadReport{.policy = {.ports = std::vector<policy::PortChange>(3)},
                                 .needs_restart = {"port.device"}};
    const JsonValue reply = json_of(post("/v1/reload"));
    EXPECT_EQ(reply["ports_changed"].count(), 3);
    EXPECT_EQ(reply["needs_restart"].to_json().text(), R"(["port.device"])");
    EXPECT_THAT(reloaded_by, ElementsAre("alice"));
}

TEST_F(AdminRoutes, AMissingFileIsARefusalAndNotAWrongPath) {
    reload_result = fail(ErrorCode::not_found, "partitions.yaml is missing");
    EXPECT_THAT(post("/v1/reload"), IsRefusal(422, "refused", "partitions.yaml is missing"));
}

TEST_F(AdminRoutes, EventsComeInPagesAndSayWhatWasMissed) {
    for (std::size_t count = 0; count < Events::most_kept + 5; ++count) recorded.record({.kind = "link_up"});
    const auto first_of = [&](const NamedValues& query) {
        return json_of(get("/v1/events", query))["events"].items().front()["sequence"].count();
    };
    EXPECT_EQ(first_of({{"limit", "2"}}), Events::most_kept + 4);
    EXPECT_EQ(first_of({{"after", "100"}}), 101);
    EXPECT_EQ(first_of({{"after", "999999"}}), 6);  // as after a restart
    EXPECT_THAT(get("/v1/events", {{"after", "2"}, {"limit", "10"}}).body,
                testing::HasSubstr(R"("next":15,"missed":3)"));
}

TEST_F(AdminRoutes, NodesComeAsPeopleCountWithSwitchesFirst) {
    const JsonValue reply = json_of(get("/v1/nodes"));
    std::vector<std::string_view> names;
    for (const JsonValue& node : reply["nodes"].items()) names.push_back(node["name"].text());
    EXPECT_THAT(names, ElementsAre("leaf1", "leaf10", "gpu2 mlx5_0", "gpu10 mlx5_0"));
    EXPECT_EQ(json_of(get("/v1/nodes", {{"type", "host"}}))["nodes"].items().size(), 2);
}

TEST_F(AdminRoutes, EachLinkComesOnceOrFromTheNamedEnd) {
    EXPECT_THAT(link_names(json_of(get("/v1/links"))),
                ElementsAre("leaf1:1 > gpu2 mlx5_0", "leaf1:3 > leaf10:3", "leaf10:1 > gpu10 mlx5_0"));
    EXPECT_THAT(link_names(json_of(get("/v1/links", {{"port", "leaf10"}}))),
                ElementsAre("leaf10:1 > gpu10 mlx5_0", "leaf10:3 > leaf1:3"));
    EXPECT_THAT(link_names(json_of(get("/v1/links", {{"port", "12"}}))),
                ElementsAre("gpu2 mlx5_0 > leaf1:1"));
}

TEST_F(AdminRoutes, AListIsOfTheFabricAsItWasWhenAskedFor) {
    std::optional<Response> reply;
    TaskGroup client;
    client.spawn(
        test::store_result(api.handle({.method = "GET", .path = "/v1/links", .caller = caller}), reply));
    EXPECT_FALSE(reply);
    publish(std::make_shared<fabric::Fabric>());
    loop.run_for(1s);
    EXPECT_EQ(link_names(json_of(reply.value())).size(), 3);
}

TEST_F(AdminRoutes, CountersAreTotalsOrDeltasOfAnyImage) {
    EXPECT_THAT(get("/v1/counters", {{"port", "gpu2"}}), IsRefusal(503, "unavailable", ""));
    const std::string first = sweep({{"leaf1:3", symbol_errors, 5}});
    sweep({{"leaf1:3", symbol_errors, 2}});

    const JsonValue live = json_of(get("/v1/counters", {{"port", "leaf1:3"}}));
    EXPECT_EQ(live["counters"]["symbol_errors"].count(), 7);
    EXPECT_DOUBLE_EQ(live["per_second"]["symbol_errors"].number(), 0.2);
    EXPECT_TRUE(live["counters"]["qp1_dropped"].is_null());
    EXPECT_EQ(
        json_of(get("/v1/counters", {{"port", "1:3"}, {"delta", ""}}))["counters"]["symbol_errors"].count(),
        2);

    const JsonValue earlier = json_of(get("/v1/counters", {{"port", "leaf1:3"}, {"image", "-1"}}));
    EXPECT_EQ(earlier["image"].text(), first);
    EXPECT_EQ(earlier["counters"]["symbol_errors"].count(), 5);
}

TEST_F(AdminRoutes, APortIsFoundInTheImagesOwnFabric) {
    sweep({{"gpu10", xmit_bytes, 400}});
    publish(std::make_shared<fabric::Fabric>());
    EXPECT_EQ(json_of(get("/v1/counters", {{"port", "gpu10"}}))["counters"]["xmit_bytes"].count(), 400);
    EXPECT_THAT(get("/v1/counters", {{"port", "gpu11"}}), IsRefusal(404, "not_found", "gpu11"));
}

TEST_F(AdminRoutes, FocusRanksBusyAndBadLinksAndPages) {
    sweep({{"gpu10", xmit_bytes, 900'000}, {"leaf1:3", xmit_bytes, 500'000}, {"leaf10:3", symbol_errors, 4}});
    const JsonValue all = json_of(get("/v1/focus"));
    ASSERT_EQ(all["rankings"].items().size(), 3);
    EXPECT_EQ(link_names(all["rankings"].items()[0]).front(), "gpu10 mlx5_0 > leaf10:1");
    EXPECT_THAT(link_names(all["rankings"].items()[1]), ElementsAre("leaf10:3 > leaf1:3"));

    const JsonValue page =
        json_of(get("/v1/focus", {{"by", "utilization"}, {"offset", "1"}, {"limit", "1"}}));
    ASSERT_EQ(page["rankings"].items().size(), 1);
    EXPECT_THAT(link_names(page["rankings"].items()[0]), ElementsAre("leaf1:3 > leaf10:3"));
    const std::string most = "18446744073709551615";
    EXPECT_EQ(get("/v1/focus", {{"offset", most}, {"limit", most}}).status, 200);
}

TEST_F(AdminRoutes, AFreezeOutlastsTheRingUntilItIsMovedAndReleased) {
    const std::string image = sweep();
    const std::string id{json_of(post("/v1/freezes"))["id"].text()};
    std::string live;
    for (int turn = 0; turn < 6; ++turn) live = sweep();
    EXPECT_EQ(json_of(get("/v1/counters", {{"port", "gpu2"}, {"image", id}}))["image"].text(), image);
    EXPECT_EQ(json_of(post("/v1/freezes/" + id + "/renew"))["expires_in_seconds"].number(), 300);

    const JsonValue moved = json_of(post("/v1/freezes/" + id + "/move", R"({"image": "live"})"));
    EXPECT_EQ(moved["image"].text(), live);
    const api::Request release{.method = "DELETE", .path = fmt::format("/v1/freezes/{}", moved["id"].text())};
    EXPECT_EQ(send(release).status, 200);
    EXPECT_GE(send(release).status, 400);
    EXPECT_EQ(get("/v1/freezes").body, "{\"freezes\":[]}\n");
}

TEST_F(AdminRoutes, AReaderEndsOnlyItsOwnFreezesAndAnAdminAny) {
    sweep();
    const auto freeze_as = [&](const char* name) {
        caller = {name, api::Access::read};
        return fmt::format("/v1/freezes/{}", json_of(post("/v1/freezes"))["id"].text());
    };
    const std::string bobs = freeze_as("bob");
    const std::string carols = freeze_as("carol");

    EXPECT_EQ(send({.method = "DELETE", .path = bobs}).status, 403);
    EXPECT_EQ(post(bobs + "/move", R"({"image": "live"})").status, 403);
    EXPECT_EQ(post(bobs + "/renew").status, 200);
    EXPECT_EQ(send({.method = "DELETE", .path = carols}).status, 200);
    caller = {"alice", api::Access::change};
    EXPECT_EQ(send({.method = "DELETE", .path = bobs}).status, 200);
}

}  // namespace
}  // namespace weft::admin
