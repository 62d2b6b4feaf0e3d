// Requests to the admin API of a running manager, one to a line: METHOD PATH?NAME=VALUE&NAME BODY
#include "admin/json.hpp"
#include "base/text.hpp"
#include "fuzz/subnet.hpp"
#include "fuzz/target.hpp"
#include "support/await.hpp"

namespace weft::fuzz {
namespace {

using admin::JsonValue;

constexpr unsigned most_api_requests = 8;
constexpr std::size_t deepest_reply = 32;

admin::Request request_in(std::string_view line) {
    admin::Request request{.method = std::string{take_until(line, ' ')},
                           .caller = {"alice", admin::Access::change}};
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
    const Result<JsonValue> value = JsonValue::parse(text, admin::limits::body_depth);
    if (!value) return;
    const std::string written = value->to_json().text();
    require(JsonValue::parse(written, admin::limits::body_depth).has_value(), "JSON can be passed on",
            written);
}

void try_api_request(Subnet& subnet, const admin::Request& request) {
    try_json(request.body);
    manager::Manager& manager = *subnet.master->manager;
    const policy::PolicyPtr before = manager.policy();
    const admin::Response response = test::finish(subnet.loop, manager.api().handle(request));
    require(response.status != 500, "no request makes the daemon fail", response.body);
    if (response.content_type != "application/json") return;

    const Result<JsonValue> reply = JsonValue::parse(response.body, deepest_reply);
    require(reply.has_value(), "a reply is JSON", response.body);
    if (response.status >= 400) {
        const std::string_view message = (*reply)["error"]["message"].text();
        require(!message.empty() && printable(message) == message, "a refusal is safe to print",
                response.body);
    }
    if (request.method == "GET" || response.status / 100 == 4 || (*reply)["dry_run"].is_true())
        require(manager.policy()->intent.policy == before->intent.policy, "the policy is untouched",
                response.body);
}

Trial prepare_api() {
    return [subnet = std::make_shared<Subnet>(Subnet::Managers::one)](std::string_view input) {
        for (unsigned count = 0; count < most_api_requests && !input.empty(); ++count)
            try_api_request(*subnet, request_in(take_until(input, '\n')));
    };
}

}  // namespace

Target api_target() {
    return {"api", prepare_api};
}

}  // namespace weft::fuzz
