// weftctl token.
#include "api/tokens.hpp"

#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string show_tokens(const api::TokenList& reply) {
    if (reply.tokens.empty()) return "There is no token. weftctl token create makes one.\n";
    Table table{{{"NAME"}, {"ROLE"}, {"KEYS"}, {"MADE"}, {"BY"}, {"EXPIRES"}, {"CERTIFICATE"}}};
    for (const api::Token& token : reply.tokens) {
        const std::string end = token.expires ? as_time(token.expires) : "never";
        table.add({token.name, token.role, token.keys || token.role == "job" ? as_text(token.keys) : "all",
                   as_time(token.created), token.created_by, token.expired ? "expired" : end,
                   as_text(token.certificate_name)});
    }
    return table.text();
}

std::string notes_of(const api::TokenChange& reply) {
    std::string text;
    for (const std::string& note : reply.notes) text += fmt::format("Note: {}\n", as_text(note));
    return text;
}

// Only the secret goes to the output, so that it can be put into a file or a variable.
Outcome create_token(const Invocation& invocation, const Send& send) {
    const CallRoute<api::CreateToken> route{
        .show = [](const api::TokenChange& reply) { return reply.token ? as_text(reply.token) + '\n' : ""; },
        .patience = patience_for_changes};
    const OrEnd<Answer<api::TokenChange>> answer = route.fetch(invocation, send);
    if (!answer) return answer.error();
    Outcome outcome = route.present(*answer, invocation);
    const api::Token& made = answer->value.about;
    if (!invocation.json)
        outcome.err = fmt::format("Made the {} token {}{}.{}\n{}", as_text(made.role), as_text(made.name),
                                  made.expires ? ", until " + as_time(made.expires) : "",
                                  answer->value.token ? " Its secret is not shown again." : "",
                                  notes_of(answer->value));
    return outcome;
}

std::string show_revocation(const api::TokenChange& reply) {
    return fmt::format("Revoked {}.\n{}", as_text(reply.about.name), notes_of(reply));
}

}  // namespace

Commands token_commands() {
    const Argument name{.name = "NAME", .help = "What the audit trail calls it", .required = true};
    return {
        {.name = "token",
         .summary = "Admit callers on the network",
         .details = "They call on api.listen, over HTTPS."},
        {.name = "token create",
         .summary = "Make a token, and print its secret",
         .details = "Examples:\n  weftctl token create grafana --role read > token\n"
                    "  weftctl token create cloud --role admin --keys 0x100-0x1ff --expires 365d\n"
                    "  weftctl token create acme --role tenant --partition tenant-a",
         .arguments = {name,
                       {.name = "--role",
                        .help = "One of",
                        .value_name = "ROLE",
                        .required = true,
                        .choices = api::token_roles()},
                       {.name = "--keys",
                        .help = "Confine an admin to these keys' partitions",
                        .value_name = "RANGES"},
                       {.name = "--partition",
                        .help = "A tenant's; by default the one called NAME",
                        .value_name = "NAME...",
                        .type = Argument::Type::list},
                       {.name = "--expires", .help = "After how long, or at what time", .value_name = "WHEN"},
                       {.name = "--certificate-name",
                        .help = "No secret: a client's certificate with this\nDNS name or URI stands for it",
                        .value_name = "NAME"}},
         .action = create_token},
        {.name = "token list",
         .summary = "List the tokens",
         .action = CallRoute<api::ListTokens>{show_tokens}},
        {.name = "token revoke",
         .summary = "End a token, on the standbys too",
         .arguments = {name},
         .action = CallRoute<api::RevokeToken>{.show = show_revocation, .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
