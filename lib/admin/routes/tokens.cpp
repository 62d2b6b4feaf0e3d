// Making, listing and revoking the tokens of callers on the network.
#include "api/tokens.hpp"

#include "admin/routes/families.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/wall_time.hpp"
#include "config/values.hpp"

namespace weft::admin {
namespace {

api::Token describe_token(const policy::Token& token, WallTime now) {
    return {.name = token.name,
            .role = to_string(token.role),
            .keys = if_any(token.keys, [](const policy::KeyRanges& keys) { return to_string(keys); }),
            .certificate_name = unless_empty(token.certificate_name),
            .created = token.created,
            .created_by = token.created_by,
            .expires = token.expires,
            .expired = token.has_expired(now)};
}

api::TokenChange describe_token_change(const TokenOutcome& outcome, WallTime now) {
    return {.about = describe_token(outcome.token, now),
            .unreplicated = outcome.unreplicated,
            .notes = outcome.notes};
}

std::string_view role_of(const api::Caller& caller) {
    if (admits(api::Audience::admins, caller)) return "admin";
    if (admits(api::Audience::key_admins, caller)) return "confined_admin";
    return admits(api::Audience::readers, caller) ? "read" : "tenant";
}

api::CallerInfo get_caller(const Call& call, const api::GetCaller& /*request*/) {
    const auto describe = [&](const policy::Token& token) {
        return describe_token(token, call.loop.wall_now());
    };
    return {call.caller.name, role_of(call.caller), if_any(call.caller.token, describe)};
}

OffLoop<api::TokenList> list_tokens(const Call& call, Control& control, const api::ListTokens& /*request*/) {
    return [tokens = control.tokens(), now = call.loop.wall_now()] {
        api::TokenList list{
            list_of(*tokens, [&](const auto& entry) { return describe_token(entry.second, now); })};
        std::ranges::sort(list.tokens, {}, &api::Token::name);
        return list;
    };
}

Result<WallTime> end_of_life(std::string_view text, WallTime now) {
    constexpr Duration longest = 100 * 365 * 24h;
    if (const Result<Duration> span = parse_duration(text); span && *span > 0s && *span <= longest)
        return now + *span;
    if (const Result<WallTime> time = parse_wall_time(text, now); time && *time > now) return time;
    return fail(ErrorCode::invalid_argument,
                "expires: {} is neither a span of up to 100 years, such as 30d, nor a time to come",
                in_quotes(text));
}

Result<policy::Token> token_asked_for(const Call& call, const api::CreateToken& request,
                                      std::string_view secret) {
    using enum policy::Role;
    constexpr std::size_t longest_certificate_name = 512;
    const auto refuse = [](std::string_view why) { return fail(ErrorCode::invalid_argument, "{}", why); };
    if (!config::is_valid_name(request.name))
        return refuse("a token's name is 1 to 64 letters, digits, '.', '_' and '-'");
    policy::Token token{.hash = policy::hash_of_secret(secret),
                        .name = request.name,
                        .created_by = call.caller.name,
                        .created = call.loop.wall_now()};
    for (const policy::Role role : {job, tenant, read, admin}) {
        if (request.role == to_string(role)) token.role = role;
    }
    if (request.keys && token.role != admin)
        return refuse("only an admin is confined to keys; a tenant has partitions");
    if (!request.partition.empty() && token.role != tenant) return refuse("only a tenant has partitions");
    if (request.partition.size() > policy::KeyRanges::most)
        return refuse("a tenant has at most 1,024 partitions");
    if (request.keys) token.keys = WEFT_TRY(policy::KeyRanges::parse(*request.keys));
    if (request.expires) token.expires = WEFT_TRY(end_of_life(*request.expires, token.created));
    if (const auto& name = request.certificate_name) {
        if (name->empty() || name->size() > longest_certificate_name || printable(*name) != *name)
            return refuse("certificate_name is a DNS name or a URI, of up to 512 bytes");
        token.certificate_name = *name;
        token.hash = policy::hash_of_certificate_name(*name);
    }
    // Or its holder could outlive it.
    if (const auto& maker = call.caller.token; maker && maker->expires)
        token.expires = std::min(token.expires.value_or(*maker->expires), *maker->expires);
    return token;
}

Later<api::TokenChange> create_token(const Call& call, Control& control, const api::CreateToken& request) {
    const std::string secret = policy::new_token_secret();
    const Result<policy::Token> token = token_asked_for(call, request, secret);
    if (!token) co_return fail(token.error());
    const Result<TokenOutcome> outcome = co_await control.add_token(*token, request.partition);
    if (!outcome) co_return fail(outcome.error());
    api::TokenChange change = describe_token_change(*outcome, call.loop.wall_now());
    if (!request.certificate_name) change.token = secret;
    co_return change;
}

Later<api::TokenChange> revoke_token(const Call& call, Control& control, const api::RevokeToken& request) {
    const Result<TokenOutcome> outcome = co_await control.revoke_token(request.name, call.caller.name);
    if (!outcome) co_return fail(outcome.error());
    co_return describe_token_change(*outcome, call.loop.wall_now());
}

}  // namespace

Routes token_routes() {
    return {route<api::GetCaller>(get_caller), route<api::ListTokens>(list_tokens),
            route<api::CreateToken>(create_token), route<api::RevokeToken>(revoke_token)};
}

}  // namespace weft::admin
