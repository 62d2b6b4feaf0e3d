#include "probe/pattern.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include <endian.h>

namespace weft::probe {
namespace {

// SplitMix64's mixing. It is one to one, so no two places or patterns have the same word.
std::uint64_t word_at(std::uint64_t offset, Pattern pattern) {
    std::uint64_t word =
        (pattern.round * 2 + static_cast<std::uint64_t>(pattern.operation) + 1) << 32 | offset;
    word = (word ^ word >> 30) * 0xbf58'476d'1ce4'e5b9;
    word = (word ^ word >> 27) * 0x94d0'49bb'1331'11eb;
    return htole64(word ^ word >> 31);
}

}  // namespace

void fill(std::span<std::uint8_t> bytes, Pattern pattern) {
    constexpr std::size_t width = sizeof(std::uint64_t);
    std::size_t offset = 0;
    for (; offset + width <= bytes.size(); offset += width) {
        const std::uint64_t word = word_at(offset, pattern);
        std::memcpy(&bytes[offset], &word, width);
    }
    const std::uint64_t last = word_at(offset, pattern);
    if (offset < bytes.size()) std::memcpy(&bytes[offset], &last, bytes.size() - offset);
}

Damage compare(std::span<const std::uint8_t> bytes, Pattern pattern) {
    std::vector<std::uint8_t> right(bytes.size());
    fill(right, pattern);
    Damage damage;
    if (std::equal(bytes.data(), bytes.data() + bytes.size(), right.data())) return damage;
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
        if (bytes[offset] != right[offset] && damage.wrong_bytes++ == 0) damage.first_offset = offset;
    }
    return damage;
}

}  // namespace weft::probe
