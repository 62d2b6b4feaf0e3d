// A client on the network, from the point at which the listener has recognised its token.
#pragma once

#include "api/json.hpp"
#include "base/text.hpp"
#include "simulation/host.hpp"

namespace weft::test {

inline api::JsonValue json_in(const api::Response& reply) {
    return api::JsonValue::parse(reply.body, 32).value();
}

class TokenClient {
public:
    // The words are those of weftctl token create.
    static TokenClient made_at(Rig& rig, const Site& site, std::vector<std::string> words) {
        words.insert(words.begin(), {"token", "create", "--json"});
        const std::string secret{json_in({.body = run_weftctl(rig, site, words).out})["token"].text()};
        return {rig, site, secret, site.manager().tokens()->at(policy::hash_of_secret(secret))};
    }

    TokenClient at(const Site& other) const { return {*rig_, other, secret_, token_}; }
    const std::string& secret() const { return secret_; }

    // Such as "GET /v1/counters?port=gpu002&delta".
    api::Response send(std::string_view method_and_target, std::string body = {}) const {
        const std::size_t space = method_and_target.find(' ');
        const std::vector<std::string_view> parts = split(method_and_target.substr(space + 1), '?');
        api::Request request{std::string{method_and_target.substr(0, space)},
                             std::string{parts[0]},
                             {},
                             std::move(body),
                             api::Caller::with(token_)};
        for (const std::string_view pair :
             parts.size() > 1 ? split(parts[1], '&') : std::vector<std::string_view>{}) {
            const std::vector<std::string_view> sides = split(pair, '=');
            request.query.emplace_back(sides[0], sides.size() > 1 ? sides[1] : "");
        }
        api::Response reply = finish(rig_->loop, site_->manager().handle(std::move(request)));
        for (const auto& piece : reply.shared_tail) reply.body += *piece;
        return reply;
    }

private:
    TokenClient(Rig& rig, const Site& site, std::string secret, policy::Token token)
        : rig_(&rig), site_(&site), secret_(std::move(secret)), token_(std::move(token)) {}

    Rig* rig_;
    const Site* site_;
    std::string secret_;
    policy::Token token_;
};

}  // namespace weft::test
