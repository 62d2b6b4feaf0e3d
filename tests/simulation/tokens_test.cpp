// Tokens in the log of several managers, and what an administrator's may change.
#include "api/json.hpp"
#include "migration/restore.hpp"
#include "simulation/managers.hpp"
#include "simulation/token_client.hpp"

namespace weft::test {
namespace {

class Tokens : public ThreeSites {
protected:
    Tokens() { share_secret(); }

    TokenClient make(const Site& site, const std::vector<std::string>& words) {
        return TokenClient::made_at(rig, site, words);
    }
};

TEST_F(Tokens, OneWorksAtTheStandbyAndAfterAFailover) {
    start_two();
    const TokenClient client = make(first, {"cloud", "--role", "admin"});
    EXPECT_EQ(client.at(second).send("GET /v1/partitions").status, 200);

    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    EXPECT_EQ(client.at(second).send("POST /v1/partitions/red/remove", R"({"members": ["gpu004"]})").status,
              200);
    EXPECT_FALSE(is_red("gpu004"));
    EXPECT_THAT(ctl(second, {"partition", "audit"}), ::testing::ContainsRegex("token cloud .*gpu004"));
}

TEST_F(Tokens, AStandbyShowsATenantItsOwnHosts) {
    start_two();
    const TokenClient tenant = make(first, {"red", "--role", "tenant"}).at(second);
    for (const char* target : {"GET /v1/nodes", "GET /v1/links", "GET /v1/map"})
        EXPECT_THAT(tenant.send(target).body, ::testing::AllOf(HasSubstr("gpu004"), Not(HasSubstr("gpu005"))))
            << target;
    for (const char* target : {"GET /v1/status", "GET /v1/partitions/red"})
        EXPECT_EQ(tenant.send(target).status, 200) << target;
}

TEST_F(Tokens, AStandbyNamesTheMasterForEveryKindOfChange) {
    start_two();
    const TokenClient client = make(first, {"cloud", "--role", "admin"}).at(second);
    for (const auto& [target, body] : {std::pair{"POST /v1/partitions", R"({"name": "blue"})"},
                                       {"POST /v1/links/drain", R"({"port": "leaf01:3"})"},
                                       {"POST /v1/tokens", R"({"name": "other", "role": "read"})"},
                                       {"DELETE /v1/tokens/cloud", ""}}) {
        const api::Response reply = client.send(target, body);
        EXPECT_EQ(reply.status, 503) << target;
        EXPECT_THAT(std::string{json_in(reply)["error"]["master"].text()}, HasSubstr("gpu001")) << reply.body;
    }
    EXPECT_THAT(client.send("POST /ufmRest/resources/pkeys/add", R"({"pkey": "0x12"})").body,
                HasSubstr("gpu001"));
}

TEST_F(Tokens, ARevokedOneStaysRevokedWhenTheOldMasterReturns) {
    start_two();
    const TokenClient client = make(first, {"cloud", "--role", "read"});
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    ctl(second, {"token", "revoke", "cloud"});
    EXPECT_EQ(client.at(second).send("GET /v1/status").status, 401);

    ASSERT_TRUE(first.becomes(Role::master));
    rig.settle();
    EXPECT_EQ(client.send("GET /v1/status").status, 401);
}

TEST_F(Tokens, ARevocationOnTheLosingSideOfASplitHolds) {
    start_two();
    const TokenClient client = make(first, {"cloud", "--role", "read"});
    split();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    ctl(second, {"partition", "remove", "red", "gpu004"});
    ctl(first, {"token", "revoke", "cloud"});
    heal();
    rig.loop.run_for(1min);

    for (const Site* site : {&first, &second}) EXPECT_EQ(client.at(*site).send("GET /v1/status").status, 401);
}

TEST_F(Tokens, ATenantsDoesNotGetThePartitionToWhichTheOtherSideOfASplitGaveItsKey) {
    start_two();
    make(first, {"red", "--role", "tenant"});
    split();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    for (const auto& [site, name] : {std::pair{&first, "acme"}, {&second, "umbrella"}}) {
        ctl(*site, {"partition", "create", name, "--pkey", "0x20"});
        make(*site, {name, "--role", "tenant"});
    }
    heal();
    rig.loop.run_for(1min);

    for (const Site* site : {&first, &second}) {
        std::vector<std::string> with_a_key;
        for (const auto& [hash, token] : *site->manager().tokens()) {
            if (!token.keys.value().ranges.empty()) with_a_key.push_back(token.name);
        }
        EXPECT_THAT(ctl(*site, {"partition", "list"}), HasSubstr("umbrella"));
        EXPECT_THAT(with_a_key, ::testing::UnorderedElementsAre("red", "umbrella"));
    }
}

TEST_F(Tokens, OneOutlivesARestartButNotItsTime) {
    rig.bring_up();
    const TokenClient brief = make(first, {"brief", "--role", "read", "--expires", "10m"});
    first.crash();
    rig.bring_up();
    EXPECT_EQ(brief.send("GET /v1/status").status, 200);

    rig.loop.run_for(10min);
    EXPECT_EQ(brief.send("GET /v1/status").status, 401);
    EXPECT_THAT(ctl(first, {"token", "list"}), HasSubstr("expired"));
}

TEST_F(Tokens, OneThatExpiresCannotMakeOneThatLastsLonger) {
    rig.bring_up();
    const TokenClient brief = make(first, {"brief", "--role", "admin", "--expires", "1h"});

    const api::Response heir = brief.send("POST /v1/tokens", R"({"name": "heir", "role": "admin"})");
    const api::Response list = brief.send("GET /v1/tokens");
    EXPECT_EQ(json_in(heir)["expires"].to_json().text(),
              json_in(list)["tokens"].items()[0]["expires"].to_json().text());
    EXPECT_FALSE(json_in(heir)["expires"].is_null());
}

TEST_F(Tokens, ARestoreDoesNotUndoARevocation) {
    rig.bring_up();
    const TokenClient kept = make(first, {"kept", "--role", "read"});
    const TokenClient revoked = make(first, {"revoked", "--role", "read"});
    const auto backup = first.files().write("backup", finish(rig.loop, first.manager().backup()).value());
    ctl(first, {"token", "revoke", "revoked"});
    first.stop();
    EXPECT_THAT(migration::restore(backup, first.files().path() / "state").value().tokens,
                ElementsAre("kept"));
    rig.bring_up();

    EXPECT_EQ(kept.send("GET /v1/status").status, 200);
    EXPECT_EQ(revoked.send("GET /v1/status").status, 401);
}

TEST_F(Tokens, AStreamHasNoEventFromAfterItsTokenExpired) {
    rig.bring_up();
    const api::Response start =
        make(first, {"brief", "--role", "read", "--expires", "2s"}).send("GET /v1/events/stream");
    ASSERT_TRUE(start.sequel);
    EXPECT_FALSE(finish(rig.loop, first.manager().handle(*start.sequel)).sequel);
}

TEST_F(Tokens, NoFileHoldsTheSecret) {
    rig.bring_up();
    const TokenClient client = make(first, {"cloud", "--role", "admin"});
    first.stop();

    std::string stored;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{first.files().path()}) {
        if (entry.is_regular_file()) stored += contents_of(entry.path());
    }
    EXPECT_THAT(stored, HasSubstr("cloud"));
    EXPECT_THAT(stored, Not(HasSubstr(client.secret())));
}

TEST_F(Tokens, AConfinedAdminChangesItsOwnKeysAndNoOthers) {
    rig.bring_up();
    ctl(first, {"partition", "create", "blue", "--pkey", "0x20", "--exclusive", "--full", "gpu003",
                "--service-level", "2", "--bandwidth", "30%"});
    ctl(first, {"partition", "add", "red", "gpu002", "--index0"});
    const TokenClient slurm = make(first, {"slurm", "--role", "admin", "--keys", "0x100-0x1ff"});
    EXPECT_EQ(
        slurm.send("POST /v1/partitions", R"({"name": "job", "exclusive": true, "full": ["gpu005"]})").status,
        200);
    EXPECT_THAT(rig.keys({"gpu005"}), Contains(0x8100));

    const config::Policy before = first.manager().policy()->intent.policy;
    for (const auto& [target, body] :
         {std::pair{"POST /v1/partitions", R"({"name": "green", "pkey": "0x200"})"},
          {"POST /v1/partitions/red/add", R"({"members": ["gpu005"]})"},
          {"POST /v1/partitions/default/add", R"({"members": ["gpu005"], "membership": "full"})"},
          {"POST /v1/partitions/job/move", R"({"members": ["gpu003"]})"},
          {"POST /v1/partitions", R"({"name": "bridge", "full": ["gpu003", "gpu005"]})"},
          {"POST /v1/partitions", R"({"name": "bridge", "full": ["hosts"]})"},
          {"POST /v1/partitions", R"({"name": "hog", "service_level": 3, "bandwidth": "60%"})"},
          {"POST /v1/partitions", R"({"name": "guest", "service_level": 2})"},
          {"POST /ufmRest/resources/pkeys/hosts", R"({"pkey": "0x101", "hosts_names": "gpu003"})"},
          {"PUT /v1/partitions/red", "{}"},
          {"DELETE /v1/partitions/blue", ""},
          {"POST /v1/policy/undo", ""},
          {"POST /ufmRest/resources/pkeys/hosts", R"({"pkey": "0x10", "hosts_names": "gpu005"})"},
          {"DELETE /ufmRest/resources/pkeys/0x10", ""}})
        EXPECT_EQ(slurm.send(target, body).status, 403) << target;
    EXPECT_EQ(first.manager().policy()->intent.policy, before);
}

TEST_F(Tokens, AConfinedAdminCannotNameAnotherTenantsHostBeforeItsFirstBoot) {
    rig.network.unplug({"gpu005"});
    rig.bring_up();
    const TokenClient slurm = make(first, {"slurm", "--role", "admin", "--keys", "0x100-0x1ff"});
    const auto add = [&](const std::string& member) {
        return slurm.send("PUT /v1/partitions/job", fmt::format(R"({{"full": ["{}"]}})", member)).status;
    };
    const std::string guid = rig.guid({"gpu005"});
    for (const auto& [theirs, ours] :
         {std::pair<std::string, std::string>{guid, "gpu005"}, {"gpu005", guid}}) {
        ctl(first, {"partition", "create", "blue", "--pkey", "0x20", "--exclusive", "--full", theirs});
        EXPECT_EQ(add(ours), 403) << ours;
        EXPECT_EQ(add("gpu003"), 200);
        EXPECT_EQ(add(rig.guid({"gpu003"})), 200);
        ctl(first, {"partition", "delete", "blue"});
    }
    EXPECT_EQ(add("gpu005"), 200);
}

}  // namespace
}  // namespace weft::test
