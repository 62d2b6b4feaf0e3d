// UFM's calls as its clients make them, judged by the ports' tables.
#include "simulation/token_client.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

class Ufm : public ::testing::Test {
protected:
    void SetUp() override {
        rig.bring_up();
        client.emplace(TokenClient::made_at(rig, rig.site, {"cloud", "--role", "admin"}));
    }

    std::string guid(const std::string& host) const { return rig.guid({host}).substr(2); }
    // Each @gpu002 stands for that host's GUID.
    std::string with_guids(std::string text) const {
        for (std::size_t at = text.find('@'); at != std::string::npos; at = text.find('@'))
            text.replace(at, 7, guid(text.substr(at + 1, 6)));
        return text;
    }
    api::Response call(const std::string& method, const std::string& path,
                       const std::string& body = {}) const {
        return client->send(method + " " + prefix + with_guids(path), with_guids(body));
    }
    void change(const std::string& method, const std::string& path, const std::string& body = {}) const {
        const api::Response reply = call(method, path, body);
        EXPECT_EQ(reply.status, 200) << method << ' ' << path << ' ' << body;
        EXPECT_EQ(reply.body, "{}");
    }
    std::string get(const std::string& path) const {
        const api::Response reply = call("GET", path);
        EXPECT_EQ(reply.status, 200) << path << ' ' << reply.body;
        return reply.body;
    }
    std::vector<std::string> holders_of(unsigned key) const {
        std::vector<std::string> hosts{"gpu002", "gpu003", "gpu004", "gpu005", "gpu006"};
        std::erase_if(
            hosts, [&](const std::string& host) { return std::ranges::count(rig.keys({host}), key) == 0; });
        return hosts;
    }

    Rig rig{sim::fat_tree({.leaves = 3, .spines = 2, .hosts_per_leaf = 2})};
    std::optional<TokenClient> client;
    std::string prefix = "/ufmRest";
};

TEST_F(Ufm, KperfCreatesViewsPatchesAndDeletesANetwork) {
    EXPECT_THAT(get("/app/ufm_version"), HasSubstr(R"("ufm_release_version":")"));
    change(
        "POST", "/resources/pkeys",
        R"({"pkey":"0x12","ip_over_ib":true,"index0":true,"guids":["@gpu002","@gpu003"],"membership":"full"})");
    change("PUT", "/resources/pkeys/qos_conf",
           R"({"pkey":"0x12","service_level":2,"mtu_limit":4,"rate_limit":200})");
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0x8012, 0xffff));
    EXPECT_EQ(get("/resources/pkeys/0x12?guids_data=true&qos_conf=true"),
              with_guids(R"({"partition":"api_pkey_0x12","ip_over_ib":true,)"
                         R"("qos_conf":{"mtu_limit":4,"service_level":2,"rate_limit":200},)"
                         R"("guids":[{"guid":"@gpu002","index0":true,"membership":"full"},)"
                         R"({"guid":"@gpu003","index0":true,"membership":"full"}]})"));
    EXPECT_THAT(get("/resources/ports?sys_type=Computer"),
                AllOf(HasSubstr(with_guids(R"("name":"@gpu002_1")")), Not(HasSubstr("Switch IB Port"))));

    change("POST", "/resources/pkeys",
           R"({"pkey":"0x12","ip_over_ib":true,"index0":false,"guids":["@gpu004"],"membership":"full"})");
    change("POST", "/actions/remove_guids_from_pkey", R"({"pkey":"0x12","guids":["@gpu002"]})");
    EXPECT_THAT(holders_of(0x8012), ElementsAre("gpu003", "gpu004"));
    EXPECT_THAT(rig.keys({"gpu004"}), ElementsAre(0xffff, 0x8012));

    change("DELETE", "/resources/pkeys/0x12");
    EXPECT_THAT(holders_of(0x8012), IsEmpty());
    EXPECT_EQ(get("/resources/pkeys/0x12?guids_data=true&qos_conf=true"), "{}");
}

TEST_F(Ufm, IbKubernetesFindsItsInventedGuidsListedUntilItRemovesThem) {
    change(
        "POST", "/resources/pkeys",
        R"({"pkey": "0x000A", "index0": true, "ip_over_ib": true, "membership": "full", "guids": ["@gpu002","0200000000000001"]})");
    EXPECT_THAT(holders_of(0x800a), ElementsAre("gpu002"));
    rig.site.crash();
    rig.bring_up();
    EXPECT_THAT(get("/resources/pkeys/?guids_data=true"),
                AllOf(HasSubstr(R"("0xa":{)"), HasSubstr(R"("guid":"0200000000000001")")));

    change("POST", "/actions/remove_guids_from_pkey",
           R"({"pkey": "0x000A", "guids": ["@gpu002","0200000000000001"]})");
    EXPECT_THAT(holders_of(0x800a), IsEmpty());
    EXPECT_EQ(get("/resources/pkeys"), R"(["0x7fff"])");
}

TEST_F(Ufm, TheSdksScriptReplacesMembersWithoutDisturbingThoseThatStay) {
    prefix = "/ufmRestV3";
    change(
        "PUT", "/resources/pkeys",
        R"({"guids": ["@gpu002", "@gpu003"], "pkey": "0x20", "index0": false, "ip_over_ib": true, "memberships": ["limited", "full"]})");
    EXPECT_THAT(holders_of(0x0020), ElementsAre("gpu002"));

    rig.network.after_each_set(
        [&](const sim::AppliedSet& /*set*/) { EXPECT_THAT(holders_of(0x8020), Contains("gpu003")); });
    change(
        "PUT", "/resources/pkeys",
        R"({"guids": ["@gpu003", "@gpu004"], "pkey": "0x20", "index0": false, "ip_over_ib": true, "membership": "full"})");
    rig.network.after_each_set(nullptr);
    EXPECT_THAT(holders_of(0x0020), IsEmpty());
    EXPECT_THAT(holders_of(0x8020), ElementsAre("gpu003", "gpu004"));

    change("DELETE", "/resources/pkeys/0x20");
    EXPECT_EQ(call("DELETE", "/resources/pkeys/0x20").status, 404);
}

TEST_F(Ufm, SlurmsPrologAndEpilogGoByHostLists) {
    prefix = "/ufmRestV3";
    change("POST", "/resources/pkeys/hosts",
           R"({"hosts_names": "gpu[002-003,005]", "pkey": "0x30", "ip_over_ib": "True", "index0": "False"})");
    change("POST", "/resources/pkeys/hosts",
           R"({"hosts_names": "gpu004,gpu006", "pkey": "0x30", "ip_over_ib": true, "index0": false})");
    change("DELETE", "/resources/pkeys/0x30/hosts/gpu[002-003,005]");
    EXPECT_THAT(holders_of(0x8030), ElementsAre("gpu004", "gpu006"));

    EXPECT_EQ(call("POST", "/resources/pkeys/hosts", R"({"hosts_names": "all", "pkey": "0x30"})").status,
              400);
}

TEST_F(Ufm, APartitionGoesWithItsLastMemberUnlessItWasMadeEmptyOrByAnAdministrator) {
    ASSERT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"), Succeeds());
    change("POST", "/resources/pkeys/add", R"({"pkey": "0x11"})");
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu003"]})");
    change("DELETE", "/resources/pkeys/0x10/guids/@gpu002");
    change("DELETE", "/resources/pkeys/0x11/guids/@gpu002");
    change("DELETE", "/resources/pkeys/0x12/guids/@gpu003,@gpu004");

    EXPECT_EQ(get("/resources/pkeys"), R"(["0x10","0x11","0x7fff"])");
    EXPECT_THAT(get("/resources/pkeys/0x11?guids_data=True"), HasSubstr(R"("guids":[])"));
    EXPECT_THAT(holders_of(0x8010), IsEmpty());
}

TEST_F(Ufm, APartitionGoesWithItsLastMemberWhateverTheFilesSayOfItsKey) {
    ASSERT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"), Succeeds());
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu003"]})");
    ASSERT_THAT(rig.site.reload(weftctl(rig, rig.site, {"partition", "export"})), Succeeds());
    change("DELETE", "/resources/pkeys/0x10");
    change("POST", "/resources/pkeys", R"({"pkey": "0x10", "guids": ["@gpu004"]})");

    change("DELETE", "/resources/pkeys/0x10/guids/@gpu004");
    change("DELETE", "/resources/pkeys/0x12/guids/@gpu003");
    EXPECT_EQ(get("/resources/pkeys"), R"(["0x7fff"])");
}

TEST_F(Ufm, RepeatsSucceed) {
    for (int time = 0; time < 2; ++time)
        change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"], "unheard_of": 1})");
    change("POST", "/actions/remove_guids_from_pkey", R"({"pkey": "0x12", "guids": ["@gpu003"]})");
    EXPECT_THAT(holders_of(0x8012), ElementsAre("gpu002"));
    for (int time = 0; time < 2; ++time)
        change("DELETE", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"]})");
    EXPECT_EQ(get("/resources/pkeys/0x12"), "{}");
}

TEST_F(Ufm, APortMovesByGettingItsNewKeyAtIndexZeroFirst) {
    change("POST", "/resources/pkeys",
           R"({"pkey": "0x12", "guids": ["@gpu002", "@gpu003"], "index0": true})");
    change("POST", "/resources/pkeys", R"({"pkey": "0x13", "guids": ["@gpu002"], "index0": true})");
    change("POST", "/actions/remove_guids_from_pkey", R"({"pkey": "0x12", "guids": ["@gpu002"]})");

    EXPECT_EQ(rig.keys({"gpu002"}).at(0), 0x8013);
    EXPECT_EQ(rig.keys({"gpu003"}).at(0), 0x8012);
    EXPECT_THAT(holders_of(0x8012), ElementsAre("gpu003"));
}

TEST_F(Ufm, AnAdministratorsClaimOnIndexZeroStands) {
    ASSERT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002], index0: [gpu002]}]"),
                Succeeds());

    EXPECT_NE(
        call("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"], "index0": true})").status,
        200);
    change("POST", "/resources/pkeys", R"({"pkey": "0x10", "guids": ["@gpu002"], "index0": false})");
    EXPECT_THAT(get("/resources/pkeys/0x10?guids_data=true"), HasSubstr(R"("index0":true)"));
    EXPECT_EQ(rig.keys({"gpu002"}).at(0), 0x8010);
}

TEST_F(Ufm, APortThatIsRemovedFromTheDefaultPartitionStillReachesTheManager) {
    ASSERT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu003]}]"), Succeeds());
    change("POST", "/resources/pkeys", R"({"pkey": "0x7fff", "guids": ["@gpu002"]})");
    EXPECT_THAT(rig.keys({"gpu002"}), ElementsAre(0xffff));

    change("POST", "/actions/remove_guids_from_pkey",
           R"({"pkey": "0x7fff", "guids": ["@gpu002", "@gpu004"]})");
    EXPECT_THAT(holders_of(0x7fff), ::testing::SizeIs(5));
}

TEST_F(Ufm, ANewMemberDoesNotTakeIpoibFromTheOthers) {
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"], "ip_over_ib": false})");
    EXPECT_THAT(get("/resources/pkeys/0x12"), HasSubstr(R"("ip_over_ib":false)"));
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu003"], "ip_over_ib": true})");
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu004"], "ip_over_ib": false})");
    EXPECT_EQ(Host(rig, "gpu003").join_broadcast(PKey{0x8012}).status, Status::ok);
}

TEST_F(Ufm, QosReadsBackAsSetShutsNoSlowPortOutAndEmptiesNothing) {
    rig.network.retrain({"gpu002"}, {wire::Speed::qdr, 4});
    rig.settle();
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"]})");
    EXPECT_THAT(get("/resources/pkeys/0x12?qos_conf=true"),
                HasSubstr(R"({"mtu_limit":2,"service_level":0,"rate_limit":2.5})"));
    change("PUT", "/resources/pkeys",
           R"({"pkey": "0x12", "mtu_limit": 4.0, "service_level": 0, "rate_limit": 200.0})");

    EXPECT_THAT(get("/resources/pkeys/0x12?qos_conf=true"),
                HasSubstr(R"({"mtu_limit":4,"service_level":0,"rate_limit":200})"));
    EXPECT_EQ(Host(rig, "gpu002").join_broadcast(PKey{0x8012}).status, Status::ok);
}

TEST_F(Ufm, WhatUfmCannotSayIsListedAsTheNearestThatItCan) {
    ASSERT_THAT(
        rig.site.reload(
            "partitions: [{name: red, pkey: 0x10, both: [gpu002], ipoib: {mtu: 1024, rate: 400Gb/s}}]"),
        Succeeds());

    EXPECT_THAT(
        get("/resources/pkeys?guids_data=true&qos_conf=true"),
        HasSubstr(with_guids(
            R"({"mtu_limit":2,"service_level":0,"rate_limit":300},"guids":[{"guid":"@gpu002","index0":false,"membership":"full"}])")));
    EXPECT_THAT(
        get("/resources/pkeys/0x7fff?guids_data=true"),
        AllOf(HasSubstr(R"("partition":"management")"), HasSubstr(R"("guids":[],"membership":"limited")")));
}

TEST_F(Ufm, NoRealKeyLeavesThroughSmconf) {
    rig.site.crash();
    rig.site.write_secrets("sm_key: 0x1122334455667788\nsa_key: 0x2233445566778899\n");
    rig.bring_up();

    EXPECT_EQ(get("/app/smconf"), R"({"subnet_prefix":"0xfe80000000000000","m_key":"0x0000000000000000",)"
                                  R"("sm_key":"hidden","sa_key":"hidden","m_key_per_port":false})");
}

TEST_F(Ufm, ARemovedPortIsListedUntilItHasConfirmed) {
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu004"]})");
    rig.network.silence("leaf02");
    call("POST", "/actions/remove_guids_from_pkey", R"({"pkey": "0x12", "guids": ["@gpu004"]})");
    rig.loop.run_for(1min);
    ASSERT_THAT(holders_of(0x8012), ElementsAre("gpu004"));
    EXPECT_THAT(get("/resources/pkeys/0x12?guids_data=true"), HasSubstr(guid("gpu004")));

    rig.network.silence("leaf02", false);
    rig.loop.run_for(1min);
    EXPECT_THAT(holders_of(0x8012), IsEmpty());
    EXPECT_EQ(get("/resources/pkeys/0x12?guids_data=true"), "{}");
}

TEST_F(Ufm, TheFirstCallLeavesAnOpenFabricOpenAndSaysSo) {
    const std::string before = get("/resources/pkeys/last_updated");
    rig.loop.run_for(5s);
    change("POST", "/resources/pkeys", R"({"pkey": "0x12", "guids": ["@gpu002"]})");

    EXPECT_THAT(holders_of(0xffff), ::testing::SizeIs(5));
    EXPECT_THAT(get("/resources/pkeys/0x7fff"), HasSubstr(R"("membership":"full")"));
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("tenants_not_isolated", "default partition")));
    EXPECT_NE(get("/resources/pkeys/last_updated"), before);
}

TEST_F(Ufm, TheListsHaveEveryPortLinkAndSystem) {
    const auto count = [&](const std::string& path) { return json_in(call("GET", path)).items().size(); };

    EXPECT_EQ(count("/resources/links"), 12);
    EXPECT_EQ(count("/resources/ports"), 24);
    EXPECT_EQ(count("/resources/systems"), 11);
    EXPECT_EQ(json_in(call("GET", "/resources/links?page_number=2&rpp=10"))["data"].items().size(), 2);
}

TEST_F(Ufm, ItsLeniencyStaysOutOfWeftsOwnApi) {
    EXPECT_EQ(client->send("POST /v1/partitions", R"({"name": "red", "unheard_of": 1})").status, 400);
    EXPECT_EQ(client->send("POST /v1/partitions", R"({"name": "red", "ipoib": "True"})").status, 400);
    EXPECT_EQ(client->send("GET /v1/partitions/0x12").status, 404);
}

}  // namespace
}  // namespace weft::test
