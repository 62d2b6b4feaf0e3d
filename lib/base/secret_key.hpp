// Keys that are derived from a secret, and what they are used for. It is all libsodium's BLAKE2b and
// ChaCha20-Poly1305. A key has no formatter, so that none can end up in a log by accident.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace weft {

// For telling whether two texts are the same. It proves nothing about where they came from.
std::uint64_t digest_of(std::string_view text);

std::uint64_t random_number();  // that nobody can foresee

class SecretKey {
public:
    using Numbers = std::initializer_list<std::uint64_t>;
    using Seal = std::array<std::uint8_t, 16>;

    explicit SecretKey(std::string_view secret);
    static SecretKey random();

    // The key itself as one word, with a checksum that catches a slip in copying it.
    std::string to_token() const;
    static Result<SecretKey> from_token(std::string_view token);

    // Each purpose gives an unrelated result, and none reveals this key.
    SecretKey derive_key(std::string_view purpose, Numbers numbers = {}) const;
    std::uint64_t derive_number(std::string_view purpose, Numbers numbers) const;

    // In place. No nonce may be used for two texts under one key. The context is sealed but not encrypted.
    Seal encrypt(std::uint64_t nonce, Numbers context, std::span<std::uint8_t> text) const;
    [[nodiscard]] bool decrypt(std::uint64_t nonce, Numbers context, std::span<std::uint8_t> text,
                               const Seal& seal) const;

    bool operator==(const SecretKey&) const = default;

private:
    SecretKey() = default;

    std::array<std::uint8_t, 32> bytes_{};
};

}  // namespace weft
