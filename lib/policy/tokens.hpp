// The tokens that admit callers on the network. Of a secret only its hash is kept. All of this is pure.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/diff.hpp"
#include "policy/key_ranges.hpp"
#include "wire/between_managers.hpp"

namespace weft::policy {

enum class Role : std::uint8_t { job, tenant, read, admin };

std::string_view to_string(Role role);

struct Token {
    std::string hash;
    std::string name;
    Role role = Role::tenant;
    std::optional<KeyRanges> keys;  // a tenant's partitions, or all that a confined admin may change
    std::string certificate_name;   // if a client's certificate stands for the secret
    std::string created_by;
    WallTime created;
    std::optional<WallTime> expires;
    wire::LogPosition logged_at;

    bool has_expired(WallTime now) const { return expires && *expires <= now; }
    bool operator==(const Token&) const = default;
};

using Tokens = std::map<std::string, Token>;  // by hash
using TokensPtr = std::shared_ptr<const Tokens>;

constexpr std::size_t most_tokens = 4096;

std::string new_token_secret();
std::string hash_of_secret(std::string_view secret);
std::string hash_of_certificate_name(std::string_view name);  // never that of a secret

const Token* find_valid(const Tokens& tokens, const std::string& hash, WallTime now);  // or null

// The tenants' tokens that lose a partition. Its key may be given to another tenant next.
std::vector<Token> tokens_narrowed_by(const Diff& changes, const Tokens& tokens);

}  // namespace weft::policy
