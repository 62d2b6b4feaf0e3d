#include "manager/token_service.hpp"

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"

namespace weft::manager {
namespace {

using admin::TokenOutcome;

Result<TokenOutcome> completed(policy::Token token, const std::vector<std::string>& partitions,
                               const state::State& state) {
    for (const auto& [hash, other] : *state.tokens) {
        if (to_lower(other.name) == to_lower(token.name))
            return fail(ErrorCode::conflict, "there is a token {} already; revoke it first", other.name);
        if (hash == token.hash)
            return fail(ErrorCode::conflict, "the token {} has that certificate's name already", other.name);
    }
    if (state.tokens->size() >= policy::most_tokens)
        return fail(ErrorCode::limit_exceeded, "there are {} tokens already; revoke some",
                    policy::most_tokens);
    TokenOutcome outcome{std::move(token)};
    if (outcome.token.role != policy::Role::tenant) return outcome;

    const config::Policy policy = policy::combine(state.revision->base, state.revision->edits, {});
    auto& keys = outcome.token.keys.emplace().ranges;
    for (const std::string& name : partitions.empty() ? std::vector{outcome.token.name} : partitions) {
        const Result<const config::Partition*> partition = partition_called(policy, name);
        if (!partition && !partitions.empty()) return fail(partition.error());
        if (!partition) continue;
        if ((*partition)->pkey == default_partition)
            return fail(ErrorCode::invalid_argument,
                        "every host is in the default partition, so no tenant has it");
        keys.emplace_back((*partition)->pkey, (*partition)->pkey);
    }
    if (keys.empty())
        outcome.notes.emplace_back("it sees nothing, since no partition has its name and none was given");
    return outcome;
}

std::string in_words(const policy::Token& token) {
    return fmt::format("the {} token {}{}", to_string(token.role), token.name,
                       token.keys && !token.keys->ranges.empty() ? " for " + to_string(*token.keys) : "");
}

}  // namespace

Task<Result<TokenOutcome>> TokenService::acknowledge(Commits::Ticket& ticket, TokenOutcome outcome) {
    if (const std::optional<Error>& failure = core_.replica.log.save_failure())
        outcome.notes.push_back("this is in force, but not stored: " + failure->message);
    ticket.log_turn.reset();
    const Result<std::vector<LaggingStandby>> lagging = co_await commits_.acknowledge(ticket);
    if (!lagging) co_return fail(lagging.error());
    for (const LaggingStandby& standby_behind : *lagging) standby_behind.add_to(outcome);
    co_return outcome;
}

Task<Result<TokenOutcome>> TokenService::add_in_turn(policy::Token token,
                                                     std::vector<std::string> partitions) {
    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (!ticket) co_return fail(ticket.error());
    token.logged_at = core_.replica.log.next_position();
    const Result<TokenOutcome> outcome = completed(std::move(token), partitions, core_.state());
    if (!outcome) co_return outcome;
    state::Command command{.tokens = {outcome->token}};
    const state::Audit audit =
        commits_.audit_of(outcome->token.created_by, "make " + in_words(outcome->token));
    const Result<> appended = co_await commits_.append(std::move(command), audit, true);
    if (!appended) co_return fail(appended.error());
    core_.events.record(
        {.kind = "token_created", .message = fmt::format("{} made {}", audit.who, in_words(outcome->token))});
    co_return co_await acknowledge(*ticket, *outcome);
}

// After a merge, several may have the name.
Task<Result<TokenOutcome>> TokenService::revoke_in_turn(std::string name, std::string requested_by) {
    Result<Commits::Ticket> ticket = co_await commits_.admit();
    if (!ticket) co_return fail(ticket.error());
    state::Command command;
    TokenOutcome outcome;
    for (const auto& [hash, token] : *core_.state().tokens) {
        if (to_lower(token.name) != to_lower(name)) continue;
        command.revoked_tokens.push_back(hash);
        outcome.token = token;
    }
    if (command.revoked_tokens.empty())
        co_return fail(ErrorCode::not_found, "there is no token {}", in_quotes(name));
    const state::Audit audit =
        commits_.audit_of(std::move(requested_by), "revoke " + in_words(outcome.token));
    // A full disk must not stand in the way of a revocation.
    const Result<> appended = co_await commits_.append(std::move(command), audit, false);
    if (!appended) co_return fail(appended.error());
    core_.events.record({.kind = "token_revoked",
                         .message = fmt::format("{} revoked {}", audit.who, in_words(outcome.token))});
    co_return co_await acknowledge(*ticket, std::move(outcome));
}

}  // namespace weft::manager
