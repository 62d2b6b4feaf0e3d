#include "base/secret_key.hpp"

#include <vector>

#include <fmt/ranges.h>
#include <sodium.h>

#include "base/text.hpp"

namespace weft {
namespace {

using Octets = std::vector<std::uint8_t>;

constexpr std::string_view token_prefix = "weft-";

// Big-endian, so that machines of either byte order agree.
Octets octets_of(SecretKey::Numbers numbers) {
    Octets octets;
    for (const std::uint64_t number : numbers) {
        for (int shift = 56; shift >= 0; shift -= 8)
            octets.push_back(static_cast<std::uint8_t>(number >> shift));
    }
    return octets;
}

std::uint64_t first_number_in(std::span<const std::uint8_t> octets) {
    std::uint64_t number = 0;
    for (const std::uint8_t octet : octets.first(sizeof number)) number = number << 8 | octet;
    return number;
}

std::array<std::uint8_t, 32> blake2b(std::span<const std::uint8_t> key, std::string_view text,
                                     SecretKey::Numbers numbers = {}) {
    // It only chooses the fastest code, and these functions work whatever it returns.
    [[maybe_unused]] static const int initialised = sodium_init();
    Octets input = octets_of({text.size()});
    input.insert(input.end(), text.begin(), text.end());
    const Octets rest = octets_of(numbers);
    input.insert(input.end(), rest.begin(), rest.end());
    std::array<std::uint8_t, 32> hash{};
    crypto_generichash(hash.data(), hash.size(), input.data(), input.size(), key.data(), key.size());
    return hash;
}

}  // namespace

std::uint64_t digest_of(std::string_view text) {
    return first_number_in(blake2b({}, text));
}

SecretKey::SecretKey(std::string_view secret) : bytes_(blake2b({}, secret, {0})) {}

std::uint64_t random_number() {
    std::uint64_t number = 0;
    randombytes_buf(&number, sizeof number);
    return number;
}

SecretKey SecretKey::random() {
    SecretKey key;
    randombytes_buf(key.bytes_.data(), key.bytes_.size());
    return key;
}

std::string SecretKey::to_token() const {
    return fmt::format("{}{:02x}{:08x}", token_prefix, fmt::join(bytes_, ""),
                       derive_number("token checksum", {}) >> 32);
}

Result<SecretKey> SecretKey::from_token(std::string_view token) {
    const std::string word = to_lower(trim(token));
    const std::string digits = word.substr(std::min(word.size(), token_prefix.size()), 2 * sizeof bytes_);
    SecretKey key;
    sodium_hex2bin(key.bytes_.data(), key.bytes_.size(), digits.data(), digits.size(), nullptr, nullptr,
                   nullptr);
    if (key.to_token() == word) return key;
    return fail(ErrorCode::invalid_argument, "that is not a whole token as `weftctl enrol` prints it");
}

SecretKey SecretKey::derive_key(std::string_view purpose, Numbers numbers) const {
    SecretKey derived;
    derived.bytes_ = blake2b(bytes_, purpose, numbers);
    return derived;
}

std::uint64_t SecretKey::derive_number(std::string_view purpose, Numbers numbers) const {
    return first_number_in(blake2b(bytes_, purpose, numbers));
}

SecretKey::Seal SecretKey::encrypt(std::uint64_t nonce, Numbers context, std::span<std::uint8_t> text) const {
    const Octets plain_part = octets_of(context);
    Seal seal{};
    crypto_aead_chacha20poly1305_encrypt_detached(text.data(), seal.data(), nullptr, text.data(), text.size(),
                                                  plain_part.data(), plain_part.size(), nullptr,
                                                  octets_of({nonce}).data(), bytes_.data());
    return seal;
}

bool SecretKey::decrypt(std::uint64_t nonce, Numbers context, std::span<std::uint8_t> text,
                        const Seal& seal) const {
    const Octets plain_part = octets_of(context);
    return crypto_aead_chacha20poly1305_decrypt_detached(text.data(), nullptr, text.data(), text.size(),
                                                         seal.data(), plain_part.data(), plain_part.size(),
                                                         octets_of({nonce}).data(), bytes_.data()) == 0;
}

}  // namespace weft
