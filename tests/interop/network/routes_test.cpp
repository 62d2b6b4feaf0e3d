// Every route, called over HTTPS: who is answered, and whether the answer is as described.
#include <set>

#include "base/text.hpp"
#include "interop/network/listener.hpp"
#include "ufm/api.hpp"

namespace weft::test {
namespace {

enum class Least : std::uint8_t { nobody, scheduler, tenant, reader, confined_admin, admin };
using enum Least;

struct Example {
    Least role;  // written here anew, so that a wrong declaration shows
    std::string route;
    std::string query;
    std::string body;
    unsigned status = 200;  // for an admin
};

constexpr const char* dry = R"({"dry_run": true})";
constexpr const char* a_trunk = R"({"port": "leaf01:19", "dry_run": true})";
constexpr const char* a_host = R"({"members": ["gpu003"], "dry_run": true})";

// In an order in which an admin can call them all.
const std::vector<Example> examples{
    {tenant, "GET /v1/"},
    {tenant, "GET /v1/status"},
    {tenant, "GET /v1/caller"},
    {tenant, "GET /v1/map"},
    {tenant, "GET /v1/groups/{group}/series"},
    {tenant, "GET /v1/metrics"},
    {tenant, "GET /metrics"},
    {tenant, "GET /v1/nodes"},
    {tenant, "GET /v1/links"},
    {tenant, "GET /v1/partitions"},
    {tenant, "GET /v1/partitions/{name}"},
    {tenant, "GET /v1/counters", "?port=gpu002"},
    {tenant, "GET /v1/image"},
    {tenant, "GET /v1/focus"},
    {tenant, "GET /v1/groups", "?statistics"},
    {tenant, "GET /v1/groups/{group}", "?hosts=gpu[001-004],absent"},
    {tenant, "GET /v1/groups/{group}/ports"},
    {tenant, "GET /v1/groups/{group}/nodes"},
    {tenant, "GET /v1/groups/{group}/links"},
    {tenant, "GET /v1/virtual-fabrics", "?statistics"},
    {tenant, "GET /v1/virtual-fabrics/{virtual_fabric}"},
    {tenant, "GET /v1/virtual-fabrics/{virtual_fabric}/ports"},
    {tenant, "GET /v1/virtual-fabrics/{virtual_fabric}/counters", "?port=gpu002"},
    {scheduler, "PUT /v1/jobs/{id}", "", R"({"hosts": "gpu[001-012],absent"})"},
    {reader, "GET /v1/jobs"},
    {reader, "GET /v1/jobs/{id}"},
    {scheduler, "DELETE /v1/jobs/{id}"},
    {reader, "GET /v1/jobs/{id}/report"},
    {reader, "GET /v1/evidence"},
    {reader, "GET /v1/topology"},
    {reader, "GET /v1/topology/diff", "?image=-1"},
    {reader, "GET /v1/topology/check"},
    {reader, "GET /v1/cables"},
    {reader, "GET /v1/links/holds"},
    {reader, "GET /v1/policy"},
    {reader, "GET /v1/policy/audit"},
    {reader, "GET /v1/explain", "?from=gpu002&to=gpu020"},
    {reader, "GET /v1/multicast"},
    {reader, "GET /v1/services"},
    {reader, "GET /v1/sa"},
    {reader, "GET /v1/events"},
    {reader, "GET /v1/events/stream", "?after=never", "", 400},
    {reader, "GET /v1/congestion/flows"},
    {reader, "GET /v1/congestion/attributes/{op}", "?port=leaf01"},
    {reader, "GET /v1/history"},
    {reader, "GET /v1/history/series", "?port=gpu002"},
    {reader, "GET /v1/history/export"},
    {reader, "POST /v1/freezes", "", "", 201},
    {reader, "GET /v1/freezes"},
    {reader, "POST /v1/freezes/{id}/renew"},
    {reader, "POST /v1/freezes/{id}/move", "", R"({"image": "live"})"},
    {reader, "DELETE /v1/freezes/{id}"},
    {confined_admin, "POST /v1/partitions", "", R"({"name": "new", "full": ["gpu005"], "dry_run": true})"},
    {confined_admin, "PUT /v1/partitions/{name}", "", dry},
    {confined_admin, "DELETE /v1/partitions/{name}", "?dry_run"},
    {confined_admin, "POST /v1/partitions/{name}/add", "",
     R"({"members": ["gpu009", "absent"], "dry_run": true})"},
    {confined_admin, "POST /v1/partitions/{name}/move", "", a_host},
    {confined_admin, "POST /v1/partitions/{name}/remove", "", a_host},
    {admin, "POST /v1/reload"},
    {admin, "POST /v1/handover", "", dry, 404},
    {admin, "POST /v1/enrol"},
    {admin, "POST /v1/backup"},
    {admin, "POST /v1/capture", "", R"({"for": "100ms"})"},
    {admin, "POST /v1/topology/accept", "", dry},
    {admin, "POST /v1/links/drain", "", a_trunk},
    {admin, "POST /v1/links/disable", "", a_trunk},
    {admin, "POST /v1/links/enable", "", a_trunk},
    {admin, "POST /v1/routes/rebalance", "", dry},
    {admin, "POST /v1/policy/plan"},
    {admin, "POST /v1/policy/undo", "", dry},
    {admin, "POST /v1/policy/reset", "", dry},
    {admin, "POST /v1/policy/accept", "", R"({"what": "ports", "dry_run": true})", 409},
    {admin, "POST /v1/policy/pin", "", R"({"name": "gpu002", "dry_run": true})"},
    {admin, "POST /v1/verify", "", R"({"reach": true})"},
    {admin, "POST /v1/counters/clear", "", R"({"port": "gpu002"})"},
    {admin, "POST /v1/tokens", "", R"({"name": "red", "role": "read", "expires": "1h"})"},
    {admin, "GET /v1/tokens"},
    {admin, "DELETE /v1/tokens/{name}"},
};

class EveryRoute : public testing::Test, public ListeningWeftd {
protected:
    EveryRoute() {
        write_policy(R"(partitions:
  - {name: red, pkey: 0x10, full: ["gpu[001-004]"], exclusive: true, ipoib: true, service_level: 1}
  - {name: blue, pkey: 0x20, full: ["gpu[017-020]"], limited: [storage01]}
)");
        listen({"--set", "congestion_control.enabled=true", "--set", "counters.frozen_images=32", "--set",
                "history.fine_interval=1s"});
        credentials = {{nobody, {}},
                       {tenant, bearer(make_token({"t", "--role", "tenant", "--partition", "red"}))},
                       {scheduler, bearer(make_token({"s", "--role", "job"}))},
                       {reader, bearer(make_token({"r", "--role", "read"}))},
                       {confined_admin, bearer(make_token({"c", "--role", "admin", "--keys", "0x1-0x1f"}))},
                       {admin, bearer(make_token({"a", "--role", "admin"}))}};
        control({"partition", "add", "blue", "gpu021", "--full"});
        control({"link", "drain", "leaf02:17"});
        control({"job", "start", "7", "--hosts", "gpu[001-012]"});
        for (int image = 0; image < 3; ++image) wait_for_next_image();
    }

    std::string freeze_by(Least role) {
        return Json::parse(send({"POST /v1/freezes"}, credentials.at(role)).body).value("id", "");
    }

    HttpReply call(const Example& example, Least role) {
        std::string route = example.route;
        const bool needs_freeze = route.find("freezes/") != std::string::npos;
        const std::string id = needs_freeze ? freeze_by(std::max(role, reader)) : "7";
        for (const auto& [place, value] : {std::pair<std::string, std::string>{"name|virtual_fabric", "red"},
                                           {"group", "all"},
                                           {"op", "CI"},
                                           {"id", id}})
            route = std::regex_replace(route, std::regex{fmt::format(R"(\{{({})\}})", place)}, value);
        return send({route + example.query, example.body}, credentials.at(role));
    }

    std::map<Least, Words> credentials;
};

TEST_F(EveryRoute, AnswersItsRolesAndNoOthers) {
    std::set<std::string> listed;
    std::set<std::string> called;
    for (const Json& route :
         Json::parse(call({tenant, "GET /v1/"}, admin).body)["routes"].get<std::vector<Json>>())
        listed.insert(route.value("method", "") + " " + route.value("path", ""));
    for (const Example& example : examples) {
        called.insert(example.route);
        EXPECT_THAT(call(example, nobody).status, testing::AnyOf(401, 429)) << example.route;
        for (const Least role : {scheduler, tenant, reader, confined_admin, admin}) {
            const HttpReply reply = call(example, role);
            const bool is_admitted =
                example.role == scheduler ? role == scheduler || role == admin : role >= example.role;
            EXPECT_EQ(reply.status, is_admitted ? example.status : 403)
                << example.route << " for role " << static_cast<int>(role) << ": "
                << reply.body.substr(0, 300);
        }
    }
    EXPECT_EQ(called, listed);
}

TEST_F(EveryRoute, OfUfmAnswersItsRolesAndNoOthers) {
    for (const api::Endpoint& endpoint : ufm::endpoints()) {
        const Least least = endpoint.method == "GET" ? reader : confined_admin;
        std::string path{endpoint.path};
        for (const auto& [place, value] :
             {std::pair{R"(\{key\})", "0x11"}, {R"(\{guids\})", "0x2"}, {R"(\{hosts\})", "gpu030"}})
            path = std::regex_replace(path, std::regex{place}, value);
        for (const auto& [role, credential] : credentials) {
            send({"POST /ufmRest/resources/pkeys/add", R"({"pkey": "0x11"})"}, credentials.at(admin));
            const HttpCall call{fmt::format("{} /ufmRestV3{}", endpoint.method, path),
                                R"({"pkey": "0x11", "guids": ["0x1"], "hosts_names": "gpu031"})"};
            const unsigned status = send(call, credential).status;
            if (role == nobody) {
                EXPECT_THAT(status, testing::AnyOf(401, 429)) << call.route;
            } else {
                EXPECT_EQ(status, role >= least ? 200 : 403) << call.route;
            }
        }
    }
}

// As JSON Schema, which has no `nullable`. No field may be undeclared either.
Json as_json_schema(Json schema) {
    if (!schema.is_structured()) return schema;
    for (Json& part : schema) part = as_json_schema(part);
    if (schema.contains("properties")) schema["additionalProperties"] = false;
    return schema.contains("nullable") ? Json{{"anyOf", {schema, {{"type", "null"}}}}} : schema;
}

TEST_F(EveryRoute, RepliesAsTheOpenApiFileSays) {
    const Json described = Json::parse(contents_of(WEFT_OPENAPI));
    Json schema{{"components", described["components"]}};
    Json replies;
    for (const Example& example : examples) {
        const std::size_t space = example.route.find(' ');
        const Json& responses = described["paths"]
                                    .at(example.route.substr(space + 1))
                                    .at(to_lower(example.route.substr(0, space)))["responses"];
        for (const Least role : {tenant, admin}) {
            const HttpReply reply = call(example, role);
            const Json& content =
                (reply.status < 300 ? responses["2XX"]
                                    : described["components"]["responses"]["error"])["content"];
            if (!content.contains("application/json")) continue;
            const std::string name = fmt::format("{} for role {}", example.route, static_cast<int>(role));
            replies[name] = Json::parse(reply.body);
            schema["properties"][name] = content["application/json"]["schema"];
        }
    }
    const auto validate = [&] {
        return run({{"/usr/bin/jsonschema", "--error-format", "{error.json_path}: {error.message:.200}\n",
                     "--instance", home().write("replies.json", replies.dump()),
                     home().write("schema.json", as_json_schema(schema).dump())},
                    home().path()});
    };

    EXPECT_THAT(validate(), ExitsWith(0));
    replies["GET /v1/links for role 5"]["links"][0]["to"]["lid"] = "seven";
    EXPECT_THAT(validate(), ExitsWith(1));
}

}  // namespace
}  // namespace weft::test
