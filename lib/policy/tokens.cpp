#include "policy/tokens.hpp"

#include <set>

#include "base/secret_key.hpp"
#include "base/text.hpp"

namespace weft::policy {
namespace {

std::string digits_of(const SecretKey& key, std::string_view purpose) {
    std::string digits;
    for (std::uint64_t part = 0; part < 4; ++part)
        digits += fmt::format("{:016x}", key.derive_number(purpose, {part}));
    return digits;
}

}  // namespace

std::string_view to_string(Role role) {
    switch (role) {
        case Role::job: return "job";
        case Role::tenant: return "tenant";
        case Role::read: return "read";
        case Role::admin: break;
    }
    return "admin";
}

std::string new_token_secret() {
    return "weft_" + digits_of(SecretKey::random(), "token");
}

// A secret is 256 random bits, so it needs neither salt nor a slow hash.
std::string hash_of_secret(std::string_view secret) {
    return digits_of(SecretKey{secret}, "hash of a token");
}

std::string hash_of_certificate_name(std::string_view name) {
    const bool is_uri = name.find(':') != std::string_view::npos;
    return digits_of(SecretKey{is_uri ? std::string{name} : to_lower(name)}, "hash of a certificate's name");
}

const Token* find_valid(const Tokens& tokens, const std::string& hash, WallTime now) {
    const auto found = tokens.find(hash);
    return found != tokens.end() && !found->second.has_expired(now) ? &found->second : nullptr;
}

std::vector<Token> tokens_narrowed_by(const Diff& changes, const Tokens& tokens) {
    std::set<PKey> gone;
    for (const PartitionDiff& change : changes) {
        if (!change.is_creation() && change.name_after != change.name_before) gone.insert(change.pkey);
    }
    std::vector<Token> narrowed;
    if (gone.empty()) return narrowed;
    for (auto [hash, token] : tokens) {
        const auto is_gone = [&](const auto& range) { return gone.contains(range.first); };
        if (token.role == Role::tenant && token.keys && std::erase_if(token.keys->ranges, is_gone) > 0)
            narrowed.push_back(std::move(token));
    }
    return narrowed;
}

}  // namespace weft::policy
