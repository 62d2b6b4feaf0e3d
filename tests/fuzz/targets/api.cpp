// Requests to the admin API of a running manager, one to a line: [ROLE] METHOD PATH?NAME=VALUE&NAME BODY
// Without a role it comes from an administrator on the socket.
#include "ufm/api.hpp"

#include "api/json.hpp"
#include "base/text.hpp"
#include "fuzz/subnet.hpp"
#include "fuzz/target.hpp"
#include "support/await.hpp"

namespace weft::fuzz {
namespace {

using api::JsonValue;

constexpr unsigned most_api_requests = 8;
constexpr std::size_t deepest_reply = 32;

// With the policy's first tenant, and none of the second.
std::vector<policy::Token> make_tokens(Subnet& subnet) {
    const policy::KeyRanges first_key = policy::KeyRanges::parse("0x10").value();
    std::vector<policy::Token> tokens{{.name = "tenant", .role = policy::Role::tenant},
                                      {.name = "read", .role = policy::Role::read},
                                      {.name = "confined", .role = policy::Role::admin, .keys = first_key}};
    for (policy::Token& token : tokens) {
        token.hash = policy::hash_of_secret(token.name);
        std::vector<std::string> partitions(token.role == policy::Role::tenant ? 1 : 0, "red");
        token = test::finish(subnet.loop, subnet.master->manager->add_token(token, partitions)).value().token;
    }
    return tokens;
}

api::Request request_in(std::string_view line, const std::vector<policy::Token>& tokens) {
    api::Request request{.method = std::string{take_until(line, ' ')},
                         .caller = {"alice", api::Access::change}};
    if (const auto token = std::ranges::find(tokens, request.method, &policy::Token::name);
        token != tokens.end()) {
        request.caller = api::Caller::with(*token);
        request.method = take_until(line, ' ');
    }
    std::string_view target = take_until(line, ' ');
    request.path = take_until(target, '?');
    while (!target.empty()) {
        std::string_view value = take_until(target, '&');
        const std::string_view name = take_until(value, '=');
        std::ranges::replace(request.query.emplace_back(name, value).second, '+', ' ');
    }
    request.body = line;
    return request;
}

void try_json(std::string_view text) {
    const Result<JsonValue> value = JsonValue::parse(text, api::limits::body_depth);
    if (!value) return;
    const std::string written = value->to_json().text();
    require(JsonValue::parse(written, api::limits::body_depth).has_value(), "JSON can be passed on", written);
}

std::vector<config::Partition> policy_outside(const policy::KeyRanges& keys,
                                              const policy::PolicyInForce& in_force) {
    std::vector<config::Partition> partitions;
    std::ranges::copy_if(in_force.intent.policy.partitions, std::back_inserter(partitions),
                         [&](const config::Partition& partition) { return !keys.contains(partition.pkey); });
    return partitions;
}

void try_api_request(Subnet& subnet, const api::Request& request) {
    try_json(request.body);
    ufm::secrets_in(request.body);
    manager::Manager& manager = *subnet.master->manager;
    const policy::PolicyPtr before = manager.policy();
    const api::Response response = test::finish(subnet.loop, manager.handle(request));
    require(response.status != 500, "no request makes the daemon fail", response.body);
    if (response.content_type != "application/json") return;

    const Result<JsonValue> reply = JsonValue::parse(response.body, deepest_reply);
    require(reply.has_value(), "a reply is JSON", response.body);
    if (response.status >= 400) {
        const JsonValue& error = (*reply)["error"];
        const std::string_view message = (ufm::is_ufm_path(request.path) ? error : error["message"]).text();
        require(!message.empty() && printable(message) == message, "a refusal is safe to print",
                response.body);
    }
    if (request.caller.keys())
        require(policy_outside(*request.caller.keys(), *before) ==
                    policy_outside(*request.caller.keys(), *manager.policy()),
                "a token changes only its own keys", response.body);
    if (request.method == "GET" || request.caller.access != api::Access::change ||
        response.status / 100 == 4 || (*reply)["dry_run"].is_true())
        require(manager.policy()->intent.policy == before->intent.policy, "the policy is untouched",
                response.body);
}

Trial prepare_api() {
    const auto subnet = std::make_shared<Subnet>(Subnet::Managers::one);
    return [subnet, tokens = make_tokens(*subnet)](std::string_view input) {
        for (unsigned count = 0; count < most_api_requests && !input.empty(); ++count)
            try_api_request(*subnet, request_in(take_until(input, '\n'), tokens));
    };
}

}  // namespace

Target api_target() {
    return {"api", prepare_api};
}

}  // namespace weft::fuzz
