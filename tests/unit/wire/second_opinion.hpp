// Holds a codec against libibmad's field tables, which others wrote from the same specification.
#pragma once

#include <random>
#include <vector>

#include <gtest/gtest.h>
#include <infiniband/mad.h>

#include "wire/mad.hpp"

namespace weft::test {

// One of libibmad's fields, and what our struct has for it.
struct FieldValue {
    template <class Value>
    FieldValue(MAD_FIELDS which, Value ours) : field(which) {
        if constexpr (requires { ours.value(); }) {
            value = ours.value();
        } else {
            value = static_cast<std::uint64_t>(ours);
        }
    }

    MAD_FIELDS field;
    std::uint64_t value = 0;
};

using FieldValues = std::vector<FieldValue>;

inline std::uint64_t read_with_libibmad(wire::Mad mad, std::size_t start, MAD_FIELDS field) {
    // libibmad has one call for 64-bit fields and one for the rest, and does not tell a field's width.
    wire::Mad all_ones;
    all_ones.bytes.fill(0xff);
    std::uint64_t widest = 0;
    mad_decode_field(all_ones.bytes.data(), field, &widest);
    std::uint8_t* bytes = &mad.bytes.at(start);
    return widest == UINT64_MAX ? mad_get_field64(bytes, 0, field) : mad_get_field(bytes, 0, field);
}

// Random bytes must decode to what libibmad reads in them, and encode to bytes in which it reads the same.
// `fix` sets the fields that choose a layout.
template <class Struct>
void expect_agreement(FieldValues (*fields_of)(const Struct&), void (*fix)(wire::Mad&) = nullptr) {
    for (unsigned seed = 0; seed < 64; ++seed) {
        std::mt19937 random{seed};
        wire::Mad received;
        for (std::uint8_t& byte : received.bytes) byte = static_cast<std::uint8_t>(random());
        if (fix) fix(received);

        constexpr std::size_t start = std::is_same_v<Struct, wire::Header> ? 0 : wire::payload_offset<Struct>;
        const Struct decoded = wire::Codec<Struct>::decode(std::span{received.bytes}.subspan(start));
        wire::Mad sent;
        wire::Codec<Struct>::encode(decoded, std::span{sent.bytes}.subspan(start));
        for (const auto& [field, value] : fields_of(decoded)) {
            ASSERT_EQ(value, read_with_libibmad(received, start, field))
                << mad_field_name(field) << ", seed " << seed;
            ASSERT_EQ(value, read_with_libibmad(sent, start, field))
                << mad_field_name(field) << ", seed " << seed;
        }
    }
}

}  // namespace weft::test
