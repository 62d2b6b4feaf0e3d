// The routes of the policy, through a whole manager to the simulated hardware.
#include "api/json.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using api::JsonValue;

// gpu001, where the manager runs, and gpu002 are on leaf01; gpu003 and gpu004 are on leaf02.
class PolicyApi : public ::testing::Test {
protected:
    void SetUp() override {
        rig.site.write_policy("partitions: [{name: a, pkey: 0x10, full: [gpu002], limited: [gpu004]}]");
        rig.bring_up();
        rig.network.reset_mad_counts();
    }

    JsonValue send(api::Request request) {
        request.caller = caller;
        const api::Response response = finish(rig.loop, rig.site.manager().api().handle(std::move(request)));
        return JsonValue::parse(response.body, api::limits::body_depth).value();
    }
    JsonValue get(const std::string& path, const api::NamedValues& query = {}) {
        return send({.method = "GET", .path = path, .query = query});
    }
    JsonValue post(const std::string& path, const std::string& body = "") {
        return send({.method = "POST", .path = path, .body = body});
    }
    JsonValue explain(const std::string& from, const std::string& to) {
        return get("/v1/explain", {{"from", from}, {"to", to}});
    }

    static std::string text(const JsonValue& value) { return value.to_json().text(); }
    static std::vector<std::string> each(const JsonValue& list, std::string_view field) {
        std::vector<std::string> values;
        for (const JsonValue& item : list.items()) values.emplace_back(item[field].text());
        return values;
    }

    Rig rig;
    api::Caller caller{"alice", api::Access::change};
};

TEST_F(PolicyApi, ATenantIsCreatedGrownShrunkAndDeleted) {
    const JsonValue created = post("/v1/partitions", R"({"name": "b", "pkey": "0x20", "full": ["gpu003"]})");
    EXPECT_TRUE(created["written"].is_true()) << text(created);
    EXPECT_THAT(each(created["ports"], "name"), ElementsAre("gpu003 mlx5_0"));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff, 0x8020));

    post("/v1/partitions/0x20/add", R"({"members": ["gpu004"], "membership": "limited"})");
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff, 0x10, 0x20));
    const JsonValue shown = get("/v1/partitions/B");
    EXPECT_THAT(each(shown["ports"], "membership"), ElementsAre("full", "limited"));
    EXPECT_EQ(shown["ports"].items().back()["index"].count(), 2);

    EXPECT_THAT(text(post("/v1/partitions/b/remove", R"({"members": ["gpu003"]})")["ports"]),
                HasSubstr(R"("lost":[{"partition":"b","pkey":"0x8020","membership":"full"}])"));
    send({.method = "DELETE", .path = "/v1/partitions/b"});
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff, 0x10));
    EXPECT_EQ(get("/v1/partitions/b")["error"]["code"].text(), "not_found");
}

TEST_F(PolicyApi, DryRunsAndPlansWriteNothing) {
    const std::string before = text(get("/v1/policy"));
    rig.site.write_policy("partitions: []");
    for (const JsonValue& reply : {
             post("/v1/partitions", R"({"name": "b", "full": ["gpu[003-004]"], "dry_run": true})"),
             post("/v1/partitions/a/add",
                  R"({"members": ["gpu003", "gpu004"], "membership": "full", "dry_run": true})"),
             post("/v1/partitions/a/remove", R"({"members": ["gpu002,gpu004"], "dry_run": true})"),
             send({.method = "DELETE", .path = "/v1/partitions/a", .query = {{"dry_run", ""}}}),
             post("/v1/reload", R"({"dry_run": true})"),
             post("/v1/policy/plan"),
             post("/v1/policy/plan", R"({"policy": "partitions: [{name: a, pkey: 0x10, both: [gpu002]}]"})"),
         }) {
        EXPECT_THAT(text(reply),
                    AllOf(HasSubstr(R"("dry_run":true,"written":false)"), HasSubstr(R"("ports_changed":2)")));
    }
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_EQ(text(get("/v1/policy")), before);
}

TEST_F(PolicyApi, ADryRunOfAReloadFindsWhatIsWrongWithTheSettingsToo) {
    rig.site.files().write("weft.yaml", "sm: {priority: 99}");
    EXPECT_THAT(text(post("/v1/reload", R"({"dry_run": true})")), HasSubstr("weft.yaml:1"));
    EXPECT_TRUE(rig.site.manager().status().is_healthy());

    rig.site.files().write("weft.yaml", "api: {listen: \"127.0.0.1:9443\"}");
    EXPECT_THAT(text(post("/v1/reload", R"({"dry_run": true})")),
                HasSubstr(R"("needs_restart":["api.listen"])"));
    EXPECT_FALSE(exists(rig.site.files().path() / "state/api-key.pem"));
}

TEST_F(PolicyApi, TheListTellsTheFilesFromTheEditsAndResetDropsThose) {
    post("/v1/partitions", R"({"name": "b", "pkey": "0x20"})");
    post("/v1/partitions/a/add", R"({"members": ["gpu003"], "membership": "full"})");
    post("/v1/partitions/a/remove", R"({"members": ["gpu004"]})");
    const JsonValue reply = get("/v1/partitions");
    const JsonValue& list = reply["partitions"];
    ASSERT_THAT(each(list, "source"), ElementsAre("files", "api", "implied"));
    EXPECT_THAT(each(list.items()[0]["added"], "member"), ElementsAre("gpu003"));
    EXPECT_THAT(text(list.items()[0]["removed"]), HasSubstr("gpu004"));

    EXPECT_THAT(post("/v1/policy/reset")["error"]["message"].text(),
                AllOf(HasSubstr("delete b"), HasSubstr("add gpu004 (limited) to a")));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0x7fff));
    post("/v1/policy/reset", R"({"confirm": true})");
    EXPECT_THAT(each(get("/v1/partitions")["partitions"], "name"), ElementsAre("a", "default"));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff));
}

TEST_F(PolicyApi, TheExportLoadsAgainWithEveryField) {
    post("/v1/partitions",
         R"({"name": "b", "pkey": "0x8020", "both": ["hosts"], "except": ["gpu001"], "index0": true,
                               "mtu": 4096, "rate": "100Gb/s", "service_level": 1, "bandwidth": "40%"})");
    EXPECT_THAT(
        text(get("/v1/partitions/b")),
        HasSubstr(
            R"("index0":true,"index0_members":[],"ipoib":{"mtu_bytes":4096,"rate_bits_per_second":100000000000},)"
            R"("service_level":1,"bandwidth_percent":40)"));
    const JsonValue exported = get("/v1/policy");
    rig.site.write_policy(exported["policy"].text());
    EXPECT_THAT(text(post("/v1/reload")), HasSubstr(R"("ports_changed":0)"));
    EXPECT_THAT(text(post("/v1/policy/reset")), HasSubstr(R"("ports_changed":0)"));
    EXPECT_EQ(get("/v1/policy")["policy"].text(), exported["policy"].text());
}

TEST_F(PolicyApi, UndoGoesBackAndTheAuditTrailSaysWhoDidWhat) {
    post("/v1/partitions/a/add", R"({"members": ["gpu003"], "membership": "full"})");
    caller.name = "bob";
    post("/v1/policy/undo");
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff));

    const JsonValue trail = get("/v1/policy/audit", {{"limit", "2"}});
    EXPECT_THAT(each(trail["entries"], "who"), ElementsAre("bob", "alice"));
    EXPECT_THAT(each(trail["entries"], "what"), ElementsAre(HasSubstr("undo"), HasSubstr("gpu003")));
}

TEST_F(PolicyApi, PinningANameMovesItsKeysToOtherPorts) {
    post("/v1/policy/pin",
         fmt::format(R"({{"name": "gpu002", "guids": ["{}"], "only": true}})", rig.guid({"gpu003"})));
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x7fff));
    EXPECT_THAT(rig.keys({"gpu003"}), ElementsAre(0x7fff, 0x8010));
}

TEST_F(PolicyApi, BadValuesAreNamedAndChangeNothing) {
    for (const auto& [path, body, words] : std::vector<std::array<const char*, 3>>{
             {"/v1/partitions", R"({"name": "a b"})", "name: "},
             {"/v1/partitions", R"({"name": "b", "pkey": "0x8000"})", "pkey: "},
             {"/v1/partitions", R"({"name": "b", "service_level": 256})", "service_level: "},
             {"/v1/partitions", R"({"name": "b", "mtu": 1500})", "mtu: "},
             {"/v1/partitions/a/add", R"({"members": []})", "lacks"},
             {"/v1/partitions/a/add", R"({"members": [3]})", "a list of strings"},
             {"/v1/partitions/a/add", R"({"members": ["a[1-400]b[1-400]"]})", "at most 100000"},
             {"/v1/policy/pin", R"({"name": "gpu002", "guids": ["card"]})", "card"},
             {"/v1/policy/plan", R"({"policy": "partitions: [{nam: a}]"})", "policy:1:"},
         }) {
        const JsonValue reply = post(path, body);
        EXPECT_EQ(reply["error"]["code"].text(), "invalid_argument") << body;
        EXPECT_THAT(text(reply), HasSubstr(words));
    }
    EXPECT_EQ(rig.network.sets_sent(), 0);
}

TEST_F(PolicyApi, AReaderMayLookButNeitherChangeNorVerify) {
    caller.access = api::Access::read;
    for (const char* path :
         {"/v1/partitions", "/v1/partitions/a", "/v1/policy", "/v1/policy/audit", "/v1/events"}) {
        EXPECT_TRUE(get(path)["error"].is_null()) << path;
    }
    for (const char* path :
         {"/v1/partitions", "/v1/partitions/a/add", "/v1/partitions/a/remove", "/v1/policy/plan",
          "/v1/policy/undo", "/v1/policy/reset", "/v1/policy/pin", "/v1/verify"}) {
        EXPECT_EQ(post(path)["error"]["code"].text(), "permission_denied") << path;
    }
}

TEST_F(PolicyApi, ExplainFollowsTheRouteOrSaysWhatIsInTheWay) {
    const JsonValue partners = explain("gpu002", "gpu004");
    EXPECT_TRUE(partners["can_talk"].is_true()) << text(partners);
    ASSERT_EQ(partners["route"].items().size(), 4);
    EXPECT_EQ(partners["route"].items().back()["to"]["name"].text(), "gpu004 mlx5_0");
    EXPECT_EQ(partners["route_back"].items().back()["to"]["name"].text(), "gpu002 mlx5_0");

    EXPECT_THAT(each(explain("gpu002", "gpu003")["reasons"], "code"), ElementsAre("no_shared_partition"));
    post("/v1/partitions/a/add", R"({"members": ["gpu003"], "membership": "limited"})");
    EXPECT_THAT(each(explain("gpu003", "gpu004")["reasons"], "code"), ElementsAre("both_limited"));
    rig.network.unplug({"gpu004"});
    rig.settle();
    EXPECT_THAT(each(explain("gpu002", "gpu004")["reasons"], "code"), ElementsAre("port_down"));
    EXPECT_EQ(explain("gpu002", "gpu999")["error"]["code"].text(), "not_found");
}

TEST_F(PolicyApi, VerifyPassesASoundFabricAndNotASilentPort) {
    EXPECT_THAT(text(post("/v1/verify")), HasSubstr(R"("verified":true)"));
    rig.network.silence("gpu003");
    const JsonValue reply = post("/v1/verify");
    EXPECT_FALSE(reply["verified"].is_true());
    EXPECT_THAT(text(reply["unread"]), HasSubstr("gpu003"));
}

}  // namespace
}  // namespace weft::test
