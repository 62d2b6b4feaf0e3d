#include "base/secret_key.hpp"

#include <set>
#include <vector>

#include <gtest/gtest.h>

namespace weft {
namespace {

// Ports hold numbers that earlier versions derived. The value is from Python's hashlib.blake2b.
TEST(SecretKey, DerivesTheSameNumberInEveryVersion) {
    EXPECT_EQ(SecretKey{"0123456789abcdef"}.derive_number("purpose", {1, 2}), 0x0a29b7c947f689c3U);
}

TEST(SecretKey, EverySecretPurposeAndNumberGivesAnotherResult) {
    const SecretKey key{"one secret"};
    const std::set<std::uint64_t> numbers{key.derive_number("a", {1}),
                                          key.derive_number("b", {1}),
                                          key.derive_number("a", {2}),
                                          key.derive_number("a", {1, 0}),
                                          key.derive_number({"a\0\0\0\0\0\0\0\1", 9}, {}),
                                          key.derive_key("a").derive_number("a", {1}),
                                          SecretKey{"another secret"}.derive_number("a", {1})};
    EXPECT_EQ(numbers.size(), 7);
}

TEST(SecretKey, OpensOnlyWhatItSealedAsItWasSealed) {
    const SecretKey key{"one secret"};
    const std::vector<std::uint8_t> plain{1, 2, 3, 4, 5, 6, 7, 8};
    std::vector<std::uint8_t> sealed = plain;
    const SecretKey::Seal seal = key.encrypt(7, {9}, sealed);
    EXPECT_NE(sealed, plain);

    const auto opens = [&](const SecretKey& with, std::uint64_t nonce, std::uint64_t context) {
        std::vector<std::uint8_t> text = sealed;
        return with.decrypt(nonce, {context}, text, seal) && text == plain;
    };
    EXPECT_TRUE(opens(key, 7, 9));
    EXPECT_FALSE(opens(key, 8, 9));
    EXPECT_FALSE(opens(key, 7, 10));
    EXPECT_FALSE(opens(SecretKey{"another secret"}, 7, 9));
    sealed.front() ^= 1U;
    EXPECT_FALSE(key.decrypt(7, {9}, sealed, seal));
}

}  // namespace
}  // namespace weft
