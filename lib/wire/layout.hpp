// For this module's sources only. A struct's layout is written once, and serves both directions:
//
//     void layout(auto& field, SmInfo& info) { field(0, 64, info.guid); ... }   // bit offset, bit width
//     template struct Codec<SmInfo>;
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "wire/mad.hpp"

namespace weft::wire {

// Records nest these, whose layouts are in other sources.
extern template struct Codec<struct ClassPortInfo>;
extern template struct Codec<struct NodeInfo>;
extern template struct Codec<struct PortInfo>;
extern template struct Codec<struct SwitchInfo>;
extern template struct Codec<struct SmInfo>;
extern template struct Codec<struct PKeyBlock>;
extern template struct Codec<struct Sl2VlTable>;
extern template struct Codec<struct VlArbBlock>;
extern template struct Codec<struct LftBlock>;
extern template struct Codec<struct MftBlock>;

// Fields wider than 56 bits start on a byte boundary, so each fits a 64-bit window.
class BitField {
public:
    constexpr BitField(std::size_t offset, std::size_t width)
        : first_(offset / 8),
          end_((offset + width + 7) / 8),
          shift_(end_ * 8 - offset - width),
          mask_(~std::uint64_t{0} >> (64 - width)) {}

    std::uint64_t read(ConstBytes bytes) const { return window(bytes) >> shift_ & mask_; }

    void write(Bytes bytes, std::uint64_t value) const {
        std::uint64_t bits = (window(bytes) & ~(mask_ << shift_)) | (value & mask_) << shift_;
#pragma GCC unroll 8
        for (std::size_t at = end_; at > first_; --at, bits >>= 8)
            bytes[at - 1] = static_cast<std::uint8_t>(bits);
    }

private:
    std::uint64_t window(ConstBytes bytes) const {
        std::uint64_t bits = 0;
#pragma GCC unroll 8
        for (std::size_t at = first_; at < end_; ++at) bits = bits << 8 | bytes[at];
        return bits;
    }

    std::size_t first_;
    std::size_t end_;
    std::size_t shift_;
    std::uint64_t mask_;
};

struct FieldReader {
    ConstBytes bytes;

    template <class Value>
    void operator()(std::size_t offset, std::size_t width, Value& value) const {
        value = static_cast<Value>(BitField{offset, width}.read(bytes));
    }
    template <class Attribute>
    void nested(std::size_t offset, Attribute& attribute) const {
        attribute = Codec<Attribute>::decode(bytes.subspan(offset / 8));
    }
    void copy(std::size_t offset, void* entries, std::size_t size) const {
        std::memcpy(entries, bytes.subspan(offset / 8, size).data(), size);
    }
};

struct FieldWriter {
    Bytes bytes;

    template <class Value>
    void operator()(std::size_t offset, std::size_t width, Value value) const {
        if constexpr (requires { value.value(); }) {
            BitField{offset, width}.write(bytes, value.value());
        } else {
            BitField{offset, width}.write(bytes, static_cast<std::uint64_t>(value));
        }
    }
    template <class Attribute>
    void nested(std::size_t offset, const Attribute& attribute) const {
        Codec<Attribute>::encode(attribute, bytes.subspan(offset / 8));
    }
    void copy(std::size_t offset, const void* entries, std::size_t size) const {
        std::memcpy(bytes.subspan(offset / 8, size).data(), entries, size);
    }
};

// Entries of one width, back to back.
template <class Entry, std::size_t Count>
void array_layout(auto& field, std::size_t offset, std::size_t width, std::array<Entry, Count>& entries) {
    if constexpr (sizeof(Entry) == 1 && requires { field.copy(offset, entries.data(), Count); }) {
        if (width == 8 && offset % 8 == 0) {
            field.copy(offset, entries.data(), Count);
            return;
        }
    }
    for (std::size_t index = 0; index < Count; ++index) field(offset + index * width, width, entries[index]);
}

// Flattened, so that every offset and width is a constant.
template <class Struct>
[[gnu::flatten]] Struct Codec<Struct>::decode(ConstBytes bytes) {
    Struct value{};
    const FieldReader reader{bytes};
    layout(reader, value);
    return value;
}

template <class Struct>
[[gnu::flatten]] void Codec<Struct>::encode(Struct value, Bytes bytes) {
    const FieldWriter writer{bytes};
    layout(writer, value);
}

}  // namespace weft::wire
