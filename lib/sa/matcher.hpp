// The one rule by which a request selects records of any type: each component in its mask, held against the
// record's as the type's component table says.
#pragma once

#include <array>
#include <span>

#include "wire/administration.hpp"

namespace weft::sa {

using RecordBytes = std::array<std::uint8_t, wire::longest_record>;

template <wire::Record Record>
RecordBytes bytes_of(const Record& record) {
    RecordBytes bytes{};
    wire::Codec<Record>::encode(record, bytes);
    return bytes;
}

class Matcher {
public:
    Matcher() = default;
    // Bits of the mask for which the type has no component are ignored.
    template <wire::Record Record>
    Matcher(const Record& wanted, wire::ComponentMask mask, std::uint32_t modifier = 0)
        : components_(wire::components_of<Record>()),
          wanted_(bytes_of(wanted)),
          mask_(mask),
          modifier_(modifier) {}

    bool matches(wire::ConstBytes record) const;

private:
    bool agrees(std::size_t index, wire::ConstBytes record) const;
    template <class Code>
    bool is_selected(std::size_t index, std::uint64_t offered) const;

    std::span<const wire::Component> components_;
    RecordBytes wanted_{};
    wire::ComponentMask mask_;
    std::uint32_t modifier_ = 0;
};

}  // namespace weft::sa
