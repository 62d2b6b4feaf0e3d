// Who may call over the network.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct Token {
    WEFT_FIELDS((std::string, name),
                (Word, role, "`admin`, `read`, `tenant` or `job`"),
                (std::optional<std::string>, keys, "A tenant's, or those to which an admin is confined"),
                (std::optional<std::string>, certificate_name, "If a client's certificate stands for it"),
                (WallTime, created),
                (std::string, created_by),
                (std::optional<WallTime>, expires),
                (bool, expired))
};

struct CallerInfo {
    WEFT_FIELDS((std::string, name, "As the audit trail has it"),
                (Word, role, "`admin`, `confined_admin`, `read` or `tenant`"),
                (std::optional<Token>, token, "Null on the socket"))
};

struct GetCaller {
    static constexpr Endpoint endpoint{"GET", "/v1/caller", Audience::tenants,
                                       "Say who is asking, and in which role"};
    using Reply = CallerInfo;
    WEFT_FIELDS()
};

struct TokenList {
    WEFT_FIELDS((std::vector<Token>, tokens, "By name"))
};

struct ListTokens {
    static constexpr Endpoint endpoint{"GET", "/v1/tokens", Audience::admins, "List the tokens"};
    using Reply = TokenList;
    WEFT_FIELDS()
};

struct TokenChange {
    WEFT_FIELDS((Flat<Token>, about),
                (Omittable<std::string>, token, "The secret of a new one, which is never given again"),
                (Strings, unreplicated, "The live managers that do not have the change"),
                (Strings, notes))
};

inline std::vector<std::string_view> token_roles() {
    return {"admin", "read", "tenant", "job"};
}

struct CreateToken {
    static constexpr Endpoint endpoint{"POST", "/v1/tokens", Audience::admins, "Make a token"};
    using Reply = TokenChange;
    WEFT_FIELDS((std::string, name, "What the audit trail calls it"),
                (OneOf<token_roles>, role, "What it may do"),
                (std::optional<std::string>, keys, "Confines an admin, such as to 0x100-0x1ff"),
                (Strings, partition, "A tenant's partitions; by default the one of the token's name"),
                (std::optional<std::string>, expires, "After how long, such as 30d, or at what time"),
                (std::optional<std::string>, certificate_name, "A DNS name or URI, in place of a secret"))
};

struct RevokeToken {
    static constexpr Endpoint endpoint{"DELETE", "/v1/tokens/{name}", Audience::admins, "Revoke a token"};
    using Reply = TokenChange;
    WEFT_FIELDS((std::string, name, "The token's name"))
};

}  // namespace weft::api
