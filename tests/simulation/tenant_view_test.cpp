// What a tenant's token shows, and all that it must not.
#include <ranges>
#include <regex>

#include "admin/routes/families.hpp"
#include "simulation/token_client.hpp"
#include "simulation/watched_fabric.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;

// Both tenants share the leaves, the storage host gpu008, and a service level.
class TenantView : public WatchedFabric {
protected:
    TenantView() {
        rig.site.write_policy(R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [all]}
  - {name: acme, pkey: 0x10, full: [gpu002, gpu004], limited: [gpu008], ipoib: true, exclusive: false}
  - {name: umbrella, pkey: 0x2bad, full: [gpu003, gpu005], limited: [gpu008], ipoib: true}
)");
        rig.bring_up();
        rig.network.traffic().set_background(0.2);
        acme.emplace(TokenClient::made_at(rig, rig.site, {"acme", "--role", "tenant"}));
        rig.loop.run_for(1min);
    }

    // Every route with every value that might make it speak, whether or not it admits tenants.
    std::vector<std::string> questions() const {
        const std::map<std::string_view, std::vector<std::string>> values{
            {"port",
             {"gpu002", "gpu008", "leaf01", "leaf02:1", "leaf02:2", "leaf02:3", "gpu", "4", "nobody"}},
            {"hosts", {"gpu002,gpu004", "gpu008"}},
            {"image", {"-1", "-5"}},
            {"from", {"50s ago"}},
            {"virtual_fabric", {"acme", "default", "nobody"}},
            {"group", {"all", "hosts", "switches", "nobody"}},
            {"name", {"acme", "default", "0x7fff", "nobody"}},
            {"detail", {"full"}},
            {"by", {"utilization", "integrity"}},
            {"limit", {"1000"}}};
        std::vector<std::string> all;
        for (const admin::Route& route : admin::all_routes()) {
            std::vector<std::string> targets{
                fmt::format("{} {}?", route.endpoint.method, route.endpoint.path)};
            for (const api::Parameter& parameter : route.parameters) {
                const auto known = values.find(parameter.name);
                if (known != values.end()) vary(targets, parameter, known->second);
                if (parameter.type == api::Parameter::Type::flag) vary(targets, parameter, {"true"});
            }
            for (std::string& target : targets) target.pop_back();
            all.insert(all.end(), targets.begin(), targets.end());
        }
        return all;
    }

    static void vary(std::vector<std::string>& targets, const api::Parameter& parameter,
                     const std::vector<std::string>& values) {
        constexpr std::size_t most_to_vary = 12;
        const std::vector<std::string> before = parameter.required ? std::exchange(targets, {}) : targets;
        const std::regex place{fmt::format(R"(\{{{}\}})", parameter.name)};
        for (const std::string& target : before | std::views::take(most_to_vary)) {
            for (const std::string& value : values) {
                const std::string filled = std::regex_replace(target, place, value);
                targets.push_back(filled != target ? filled
                                                   : fmt::format("{}{}={}&", target, parameter.name, value));
            }
        }
    }

    void expect_nothing_of(const std::vector<std::string>& hosts) {
        std::vector<std::string> secrets{"umbrella", "0x2bad", "0xabad"};
        for (const std::string& host : hosts) {
            const sim::Hardware& hardware = rig.network.hardware();
            secrets.insert(secrets.end(), {host, rig.guid({host}).substr(2),
                                           to_string(hardware[hardware.node_named(host)].guid).substr(2)});
        }
        std::size_t answered = 0;
        for (const std::string& question : questions()) {
            const api::Response reply = acme->send(question);
            answered += reply.status == 200 ? 1 : 0;
            for (const std::string& secret : secrets)
                ASSERT_THAT(reply.body, Not(HasSubstr(secret))) << question;
        }
        EXPECT_GT(answered, 100);
    }

    std::optional<TokenClient> acme;
};

TEST_F(TenantView, ItHasItsOwnHostsLinksCountersAndMetrics) {
    for (const char* question :
         {"GET /v1/nodes", "GET /v1/links", "GET /v1/partitions/acme", "GET /v1/focus", "GET /metrics"})
        EXPECT_THAT(acme->send(question).body, AllOf(HasSubstr("gpu002"), HasSubstr("gpu004"))) << question;
    const std::string sent = ask({"counters", "gpu002"})["counters"]["xmit_bytes"].to_json().text();
    EXPECT_NE(sent, "0");
    EXPECT_EQ(json_in(acme->send("GET /v1/counters?port=gpu002"))["counters"]["xmit_bytes"].to_json().text(),
              sent);
}

TEST_F(TenantView, TheCountersOfASharedHostAreWithheld) {
    const api::Response reply = acme->send("GET /v1/counters?port=gpu008");
    EXPECT_EQ(reply.status, 403);
    EXPECT_THAT(reply.body, HasSubstr("withheld"));
}

TEST_F(TenantView, NoReplyErrorOrMetricNamesAnotherTenant) {
    spoil({"gpu003"});
    rig.network.retrain({"gpu005"}, {wire::Speed::sdr, 1});
    rig.loop.run_for(2min);
    ASSERT_THAT(ctl({"status"}), HasSubstr("gpu005"));

    expect_nothing_of({"gpu003", "gpu005"});
}

TEST_F(TenantView, AnotherTenantsHostIsRefusedLikeOneThatDoesNotExist) {
    for (const auto& [question, theirs, nobodys] : {std::tuple{"GET /v1/counters?port=", "gpu003", "gpu903"},
                                                    {"GET /v1/links?port=", "gpu003", "gpu903"},
                                                    {"GET /v1/focus?hosts=", "gpu003", "gpu903"},
                                                    {"GET /v1/partitions/", "umbrella", "umbrellb"},
                                                    {"GET /v1/partitions/", "0x2bad", "0x2bae"},
                                                    {"GET /v1/virtual-fabrics/", "umbrella", "umbrellb"}}) {
        const std::string reply = acme->send(std::string{question} + theirs).body;
        EXPECT_EQ(std::regex_replace(reply, std::regex{theirs}, nobodys),
                  acme->send(std::string{question} + nobodys).body);
    }
}

TEST_F(TenantView, AHostThatJoinsBringsNoneOfItsPast) {
    const std::string earlier{ask({"image"})["image"].text()};
    ctl({"partition", "remove", "umbrella", "gpu003"});
    ctl({"partition", "add", "acme", "gpu003", "--full"});
    rig.loop.run_for(30s);

    EXPECT_EQ(acme->send("GET /v1/counters?port=gpu003").status, 200);
    EXPECT_EQ(acme->send("GET /v1/counters?port=gpu003&image=" + earlier).status, 404);
    expect_nothing_of({"gpu005"});
}

TEST_F(TenantView, ItDoesNotFollowItsKeyToTheNextTenant) {
    ctl({"partition", "delete", "acme"});
    ctl({"partition", "create", "next", "--pkey", "0x10", "--full", "gpu006"});
    rig.loop.run_for(30s);
    ASSERT_THAT(rig.keys({"gpu006"}), Contains(0x8010));
    EXPECT_THAT(events_of("token_narrowed"), ElementsAre(HasSubstr("acme")));
    EXPECT_THAT(acme->send("GET /v1/status").body, HasSubstr("no_partition"));

    for (const char* question : {"GET /v1/nodes", "GET /v1/partitions", "GET /v1/status", "GET /metrics"})
        EXPECT_THAT(acme->send(question).body, Not(::testing::ContainsRegex("gpu006|\"next\""))) << question;
}

}  // namespace
}  // namespace weft::test
